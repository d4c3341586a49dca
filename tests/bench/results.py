"""What was measured of each arm, as rows, and as the Markdown tables of docs/benchmarks.md."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

BASELINE = "small"
MEAN = "mean"


@dataclass
class Row:
    workload: str
    arm: str
    ratio: float  # speed against small pages, with its interval if there were enough rounds
    low: float | None
    high: float | None
    seconds: float
    huge_mib: float  # of code
    rounds: int
    peak_mib: float
    huge_heap_mib: float


def print_table(title: str, heads: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    head, *body = (f"| {' | '.join(cells)} |" for cells in (heads, *lines))
    print(f"\n{title}:\n", head, "|---" * len(heads) + "|", *body, sep="\n", flush=True)


def print_by_arm(title: str, rows: list[Row], cell: Callable[[Row, Row], str]) -> None:
    """A line for each workload and a column for each arm. CELL gets a row and its baseline."""
    baselines = {row.workload: row for row in rows if row.arm == BASELINE}
    cells = {(row.workload, row.arm): cell(row, baselines[row.workload]) for row in rows}
    arms = list(dict.fromkeys(row.arm for row in rows))
    lines = [
        [
            "**geometric mean**" if name == MEAN else f"`{name}`",
            *(cells.get((name, arm), "") for arm in arms),
        ]
        for name in baselines
    ]
    print_table(title, ["Program", *arms], lines)


def speed_text(ratio: float, low: float | None, high: float | None, digits: int = 2) -> str:
    return f"{ratio:.{digits}f}" + (f" ({low:.{digits}f}–{high:.{digits}f})" if high else "")


def speed_cell(row: Row, baseline: Row) -> str:
    if row is baseline:
        return f"{row.seconds:.2f} s"
    return speed_text(row.ratio, row.low, row.high, 3 if row.workload == MEAN else 2)


def memory_cell(row: Row, baseline: Row) -> str:
    if row is baseline:
        return f"{row.peak_mib:.0f} MiB"
    return f"{row.peak_mib / baseline.peak_mib - 1:+.0%} ({row.huge_heap_mib:.0f})"
