"""The benchmark's own logic. Nothing here depends on how long anything takes."""

import json
from xml.etree import ElementTree

from support.commands import TOP, run
from support.machine import need_method
from support.programs import link

MEASURE = ["/usr/bin/python3", TOP / "tests/bench/measure.py", "--rounds=2"]
ENV = {"PYTHONPATH": TOP / "tests"}


def test_command_of_ones_own(tmp_path):
    need_method("file", "copy")
    program = link(tmp_path / "my program", stub=["--no-stub"])
    run(
        *MEASURE,
        f"--command='{program}' call",
        "--json",
        tmp_path / "json",
        "--svg",
        tmp_path / "svg",
        env=ENV,
    )
    rows = json.loads((tmp_path / "json").read_text())["rows"]
    assert {row["arm"]: row["huge_mib"] for row in rows} == {
        "small": 0,
        "control": 0,
        "file": 6,
        "copy": 6,
        "file+heap": 6,
    }
    assert all(row["low"] <= row["ratio"] <= row["high"] and row["rounds"] == 2 for row in rows)
    assert len(ElementTree.parse(tmp_path / "svg").findall("{*}circle")) == 4


def test_arm_without_the_pages_that_it_claims_stops_the_run(launch, program):
    done = run(*launch("no-thp"), *MEASURE, f"--command={program}", env=ENV, status=1)
    assert "but smaps shows {}" in done.stderr
