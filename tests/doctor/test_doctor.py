"""hugealign-doctor on this machine. status/test_diagnostics.py sets up each cause in a guest."""

import json
import os

import pytest

from support.commands import HUGE, TOP, run, tool, tool_json
from support.machine import lack, need_method
from support.programs import copy_on_small_pages, link, probe

pytestmark = pytest.mark.tools


@pytest.mark.quick
def test_it_agrees_with_the_probe_and_leaves_the_file_alone(program):
    before = program.read_bytes(), program.stat().st_mtime_ns
    report = tool_json("doctor", program, status=None)
    for method in report["methods"][:2]:
        # Our probe knows only the collapse, and the doctor may find another route.
        assert method["works"] or (lack(method["method"]) and method["causes"])
    assert (report["pages_needed"], report["copy_bytes"]) == (3, 3 * HUGE)
    assert (program.read_bytes(), program.stat().st_mtime_ns) == before
    assert tool_json("doctor", program, "--page-size=1G", status=None)["pages_needed"] == 1


@pytest.mark.quick
@pytest.mark.parametrize("condition", [[], ["no-thp"], ["no-collapse"]], ids=str)
@pytest.mark.parametrize("method", ["file", "copy", "hugetlb"])
def test_it_says_works_exactly_where_a_start_gets_huge_pages(program, launch, condition, method):
    through = launch(*condition)
    examined, started = (copy_on_small_pages(program, program.with_name(n)) for n in "ab")
    done = run(*through, tool("doctor"), "--format=json", examined, status=None)
    verdicts = {m["method"]: m for m in json.loads(done.stdout)["methods"]}
    got_huge_pages = probe(started, method, through=through).code.huge > 0
    assert verdicts[method]["works"] == got_huge_pages
    assert got_huge_pages or verdicts[method]["causes"]
    assert not (got_huge_pages and condition == ["no-thp"] and method != "hugetlb")
    assert done.returncode == (0 if any(m["works"] for m in verdicts.values()) else 1)


@pytest.mark.quick
def test_scratch_file_is_removed(tmp_path):
    need_method("file")
    assert (
        f"file: works on a scratch file in {tmp_path}"
        in run(tool("doctor"), env={"TMPDIR": tmp_path}).stdout
    )
    assert os.listdir(tmp_path) == []


@pytest.mark.quick
def test_warnings_about_the_file(tmp_path):
    report = tool_json("doctor", link(tmp_path / "p", aligned=False), status=None)
    assert {"layout", "no-stub"} <= {w["cause"] for w in report["warnings"]}
    assert "not an ELF file" in run(tool("doctor"), __file__, status=2).stderr


def test_static_builds(tmp_path):
    need_method("copy")
    run("meson", "setup", tmp_path, TOP, "-Dstatic_diagnostics=true", "-Doptimization=0")
    programs = ["tools/hugealign-status", "tools/hugealign-doctor"]
    assert "warning:" not in run("ninja", "-C", tmp_path, *programs).stdout.lower()
    assert "INTERP" not in run("readelf", "-l", *programs, cwd=tmp_path).stdout
    assert "total: code" in run(tmp_path / programs[0], os.getpid()).stdout
    assert "copy: works" in run(tmp_path / programs[1]).stdout
