"""The benchmark's workloads run and have their pages. Nothing here depends on speed."""

import json
from xml.etree import ElementTree

import pytest

from support.commands import TOP, need, need_file, need_root, run
from support.machine import need_staging

pytestmark = pytest.mark.large
MEASURE = ["/usr/bin/python3", TOP / "tests/bench/measure.py", "--rounds=1"]
ENV = {"PYTHONPATH": TOP / "tests"}


def measure(directory, *arguments):
    """The rows, and the tables that were printed."""
    tables = run(*MEASURE, "--json", directory / "json", *arguments, env=ENV).stdout
    rows = json.loads((directory / "json").read_text())["rows"]
    return {(row["workload"], row["arm"]): row for row in rows}, tables


def test_chain(tmp_path):
    need_staging()
    rows, _ = measure(tmp_path, "chain")
    assert min(rows["chain", arm]["huge_mib"] for arm in ("code", "copy", "handmade")) >= 12
    assert rows["chain", "small"]["huge_mib"] == 0


def test_a_peer_is_preloaded_and_named_in_the_chart(tmp_path):
    need("xz", "time")
    peer, svg = tmp_path / "<peer>.so", tmp_path / "svg"
    (tmp_path / "m.c").write_text(
        "#include <stdio.h>\n"
        f'__attribute__((constructor)) void f() {{ fopen("{tmp_path}/mark", "w"); }}'
    )
    run("gcc", "-shared", "-fPIC", tmp_path / "m.c", "-o", peer)
    measure(tmp_path, "--program=xz", "--arm=control", "--peer-preload", peer, "--svg", svg)
    assert (tmp_path / "mark").exists()
    assert peer.name in [text.text for text in ElementTree.parse(svg).findall("{*}text")]


@pytest.mark.parametrize(
    "argument, cause",
    [
        ("mine", "use hugealign-bench"),
        ("--json=/no/such/json", "cannot write"),
        ("--arm=heap,mine", "mine is none of"),
        ("--release=/no/such", "there is no /no/such/bin/hugealign"),
    ],
)
def test_bad_input_is_refused_before_the_first_round(argument, cause):
    assert cause in run(*MEASURE, argument, env=ENV, status=2).stderr


def test_suite_has_the_chosen_arms_on_their_pages_and_a_mean(tmp_path):
    need("sqlite3", "php", "time")
    need_file("/usr/lib/*/libjemalloc.so.2")
    need_staging()
    arms = ["code+heap", "limit", "jemalloc"]
    rows, tables = measure(tmp_path, "--program=php,sqlite", f"--arm={','.join(arms)}")
    assert {arm for _, arm in rows} == {"small", *arms}
    php, sqlite, mean = (rows[name, "code+heap"] for name in ("php", "sqlite", "mean"))
    assert php["huge_mib"] >= 2 and rows["php", "limit"]["huge_heap_mib"] > 100
    assert min(rows["sqlite", arm]["huge_heap_mib"] for arm in ("limit", "jemalloc")) > 30
    for key in ("ratio", "peak_mib"):
        assert mean[key] == pytest.approx((php[key] * sqlite[key]) ** 0.5)
    assert f"| {mean['ratio']:.3f} |" in tables


def test_collapsed_servers_are_huge(tmp_path):
    need("go", "node")
    need_root()
    rows, _ = measure(tmp_path, "lookups", "--mib=60")
    assert rows["go", "collapse"]["huge_heap_mib"] > 40
    assert rows["node", "pack+collapse"]["huge_heap_mib"] > 30
