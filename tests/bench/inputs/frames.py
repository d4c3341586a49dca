"""frames.py pandas|polars|duckdb ROWS: joins orders with their customers, groups and sorts them."""

import sys

import numpy  # type: ignore[import]

rows = int(sys.argv[2])
rng = numpy.random.default_rng(1)
orders = {"customer": rng.integers(rows // 4, size=rows), "amount": rng.integers(1000, size=rows)}
customers = {"customer": rng.permutation(rows // 4), "town": rng.integers(50_000, size=rows // 4)}


def with_pandas() -> object:
    import pandas  # type: ignore[import]

    joined = pandas.DataFrame(orders).merge(pandas.DataFrame(customers), on="customer")
    totals = joined.groupby(["town", "customer"])["amount"].sum()
    return totals.sort_values().tail(1000).sum()


def with_polars() -> object:
    import polars  # type: ignore[import]

    joined = polars.DataFrame(orders).join(polars.DataFrame(customers), on="customer")
    totals = joined.group_by("town", "customer").agg(polars.col("amount").sum())
    return totals["amount"].sort().tail(1000).sum()


def with_duckdb() -> object:
    import duckdb  # type: ignore[import]

    return duckdb.execute(
        """set threads = 1;
        create table o as from orders;
        create table joined as from o join customers using (customer);
        select sum(total) from (
          select sum(amount) as total from joined group by town, customer order by 1 desc limit 1000
        )"""
    ).fetchone()


print({"pandas": with_pandas, "polars": with_polars, "duckdb": with_duckdb}[sys.argv[1]]())
