"""hugealign-doctor, as far as it needs no change to the system. The rest is in guest/."""

import os

import pytest

from support.commands import HUGE, TOP, run, tool, tool_json
from support.machine import lack, need_method
from support.programs import link

pytestmark = pytest.mark.tools


@pytest.mark.quick
def test_it_agrees_with_the_probe_and_leaves_the_file_alone(program):
    before = program.read_bytes(), program.stat().st_mtime_ns
    report = tool_json("doctor", program, status=None)
    for method in report["methods"][:2]:
        assert method["works"] or lack(method["method"])
    assert (report["pages_needed"], report["copy_bytes"]) == (3, 3 * HUGE)
    assert (program.read_bytes(), program.stat().st_mtime_ns) == before
    assert tool_json("doctor", program, "--page-size=1G", status=None)["pages_needed"] == 1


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
    assert "libc.so.6" in run(tmp_path / programs[0], os.getpid()).stdout
    assert "copy: works" in run(tmp_path / programs[1]).stdout
