"""hugealign-status against an independent reading of smaps."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from support.commands import FIXTURES, HUGE, need_root, run, running, tool, tool_json
from support.machine import need_method
from support.programs import (
    CACHE,
    compiled,
    copy_on_small_pages,
    helper,
    link,
    link_library,
    link_packed,
    link_unpadded,
)
from support.witness import Code, smaps_of

pytestmark = [pytest.mark.quick, pytest.mark.tools]


@contextmanager
def started(*command, options="", steps=()):
    """The id of a probe that has taken its steps."""
    with running(*command, *steps, "state", "wait", env={"HUGEALIGN": options}) as process:
        while not process.first_line.startswith("state:"):
            process.first_line = process.stdout.readline()
        yield process.pid


def status_of(pid, path, **options):
    """Status's entry for the file at PATH, which must agree with smaps."""
    (process,) = tool_json("status", pid, **options)["processes"]
    (entry,) = [o for o in process["objects"] if o["path"].removesuffix(" (deleted)") == str(path)]
    code = Code(smaps_of(pid), path)
    assert (entry["code_bytes"], entry["huge_bytes"]) == (code.size, code.huge)
    assert sum(w["code_bytes"] for w in entry["windows"] if w["huge"]) == code.huge
    entry["reasons"] = {w["reason"] for w in entry["windows"] if w["kind"] != "stray"} - {None}
    return entry


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize(
    "options, conditions, shared",
    [("file", [], True), ("copy", [], False), ("copy", ["no-collapse"], False)],
)
def test_every_method(tmp_path, launch, linker, options, conditions, shared):
    need_method(options)
    program = link(tmp_path / "p", linker=linker)
    with started(*launch(*conditions), program, options=options) as pid:
        entry = status_of(pid, program)
    assert (entry["method"], entry["shared"], entry["coverage"]) == (options, shared, 1)
    assert entry["main"] and not entry["reasons"]


def test_library_that_was_copied_whole(tmp_path, launch):
    need_method("copy")
    library = link_library(tmp_path / "l.so", linker="lld")
    with started(
        *launch("no-collapse"), helper("probe"), options="copy", steps=[f"open={library}"]
    ) as pid:
        assert status_of(pid, library)["coverage"] == 1
        run(tool("status"), pid, "--min-coverage=99", "--object=l.s?")
        assert "below 99%" in run(tool("status"), pid, "--min-coverage=99", status=1).stderr
        assert (
            "no object"
            in run(tool("status"), pid, "--min-coverage=99", "--object=x", status=1).stderr
        )


@pytest.mark.parametrize(
    "build, options, conditions, steps, words",
    [
        (lambda path: link(path, stub=["--no-stub"]), "", [], [], "has no stub"),
        (link, "off", [], [], "options say off"),
        (link, "", ["no-thp"], [], "PR_SET_THP_DISABLE"),
        (link_packed, "", [], [], "read-only data, and widen is off"),
        (lambda path: link_unpadded(path, linker="gold"), "file", [], [], "allow the method copy"),
        (
            lambda path: link_unpadded(path, compiled(FIXTURES / "squatter.c")),
            "",
            [],
            [],
            "in the way",
        ),
        (link, "file", [], ["modify=600"], "page is modified"),
        (link, "hugetlb=1G", [], [], "unknown from outside"),
    ],
)
def test_reason(tmp_path, launch, build, options, conditions, steps, words):
    need_method("file", "copy")
    program = copy_on_small_pages(build(tmp_path / "linked"), tmp_path / "p")
    with started(*launch(*conditions), program, options=options, steps=steps) as pid:
        (reason,) = status_of(pid, program)["reasons"]
    assert words in reason


def test_text_and_picture(tmp_path):
    need_method("file")
    program = link_packed(tmp_path / "a\nb")
    with started(copy_on_small_pages(program, tmp_path / "p\n\033[2J")) as pid:
        lines = run(tool("status"), pid).stdout.splitlines()
    assert lines[0] == f"{pid} p"
    assert re.fullmatch(
        r"   36\.\d% of 5\.5 MiB +file +shared +/.*/p\\x0a\\x1b\[2J \[\.F\.\]", lines[1]
    )
    assert lines[2] == "      0x400000, 1 window: shared with read-only data, and widen is off"


def test_it_does_not_disturb(program):
    def code_mappings(pid):
        return Code(smaps_of(pid), program).mappings

    with started(program, options="off") as pid:
        before = code_mappings(pid)
        run(tool("status"), pid)
        assert code_mappings(pid) == before


def test_own_process_without_root_and_deleted_files(launch):
    need_root()
    need_method("copy")
    status, directory = shutil.copy(tool("status"), CACHE), CACHE / "unprivileged"
    directory.mkdir()
    program, library = link(directory / "p"), link_library(directory / "l.so")
    with started(*launch("nobody"), program, options="copy", steps=[f"open={library}"]) as pid:
        shutil.rmtree(directory)
        for name in ("p", "l.so"):
            run(*launch("nobody"), status, pid, f"--object={name}", "--min-coverage=99")
    done = run(*launch("nobody"), status, os.getpid(), status=2)
    assert "permission denied" in done.stderr


def test_other_processes_are_still_shown(program):
    with subprocess.Popen(["true"]) as zombie, started(program) as pid:
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        gone, dead, alive = tool_json("status", f"4194305,{zombie.pid}\n{pid}\n", status=2)[
            "processes"
        ]
    assert gone["error"] == "no such process" and "exited" in dead["error"]
    assert alive["pid"] == pid and alive["objects"]
    assert "$(pidof NAME)" in run(tool("status"), "postgres", status=2).stderr


def test_sixty_thousand_mappings(program):
    """Its speed is in the benchmark."""
    need_method("file")
    with started(program, steps=["scatter=60000"]) as pid:
        assert smaps_of(pid).count("VmFlags") > 60000
        assert status_of(pid, program)["huge_bytes"] == 3 * HUGE
