"""The benchmark's workloads run and have their pages. Nothing here depends on speed."""

import json
from xml.etree import ElementTree

import pytest

from support.commands import INPUTS, TOP, need, need_file, run
from support.machine import need_staging

MEASURE = ["/usr/bin/python3", TOP / "tests/bench/measure.py", "--rounds=1"]
ENV = {"PYTHONPATH": TOP / "tests"}


def huge_mib(directory, *arguments):
    need_staging()
    run(*MEASURE, "--json", directory / "json", *arguments, env=ENV)
    return {r["arm"]: r["huge_mib"] for r in json.loads((directory / "json").read_text())["rows"]}


def test_chain(tmp_path):
    rows = huge_mib(tmp_path, "chain")
    assert min(rows["code"], rows["copy"], rows["handmade"]) >= 12 and rows["small"] == 0


def test_postgresql_with_a_peer_and_a_chart(tmp_path):
    need_file("postgresql", INPUTS)
    peer, svg = tmp_path / "<peer>.so", tmp_path / "svg"
    (tmp_path / "m.c").write_text(
        "#include <stdio.h>\n"
        f'__attribute__((constructor)) void f() {{ fopen("{tmp_path}/mark", "w"); }}'
    )
    run("gcc", "-shared", "-fPIC", tmp_path / "m.c", "-o", peer)
    rows = huge_mib(tmp_path, "pgbench", "--peer-preload", peer, "--svg", svg)
    assert rows["code+shared"] >= 2 and rows["shared"] == 0 and (tmp_path / "mark").exists()
    assert peer.name in [text.text for text in ElementTree.parse(svg).findall("{*}text")]


@pytest.mark.parametrize(
    "argument, cause",
    [("mine", "use hugealign-bench"), ("--json=/no/such/json", "cannot write")],
)
def test_bad_input_is_refused_before_the_first_round(argument, cause):
    assert cause in run(*MEASURE, argument, env=ENV, status=2).stderr


def test_suite_has_each_arm_on_its_pages_and_a_mean(tmp_path):
    need("sqlite3", "php", "time")
    need_file("/usr/lib/*/libjemalloc.so.2")
    need_file("/usr/lib/*/libmimalloc.so.2")
    need_staging()
    outputs = "--json", tmp_path / "json", "--svg", tmp_path / "svg"
    run(*MEASURE, "--program=php", "--program=sqlite", *outputs, env=ENV)
    report = json.loads((tmp_path / "json").read_text())
    rows = {(row["workload"], row["arm"]): row for row in report["rows"]}
    php, sqlite, mean = (rows[name, "code+heap"] for name in ("php", "sqlite", "mean"))
    assert php["huge_mib"] >= 2 and php["peak_mib"] > php["huge_heap_mib"] > 100
    for arm in ("heap", "mimalloc", "jemalloc"):
        assert rows["sqlite", arm]["huge_heap_mib"] > 30
    for key in ("ratio", "peak_mib"):
        assert mean[key] == pytest.approx((php[key] * sqlite[key]) ** 0.5)
    labels = {text.text for text in ElementTree.parse(tmp_path / "svg").findall("{*}text")}
    assert {"php", "mean", "jemalloc"} <= labels
