"""hugealign-collapse on memory of each kind, judged by smaps."""

import os
import pty
import shutil
import subprocess

import pytest

from support.collapsing import holder, need_collapse, total, watching
from support.commands import MIB, run, running, tool, tool_json
from support.launching import AS_NOBODY, status_of, wait_until
from support.machine import need_method
from support.programs import copy_on_small_pages, link
from support.witness import parse_smaps, smaps_of

pytestmark = pytest.mark.tools
MOST = 60 * MIB  # of the 64 that each step of the holder takes


@pytest.fixture(autouse=True)
def may_collapse():
    need_collapse()


def collapse(*arguments, **options):
    return tool_json("collapse", *arguments, **options)["processes"]


def flags_of(pid):
    return [(m.start, m.end, m.flags) for m in parse_smaps(smaps_of(pid))]


@pytest.mark.quick
@pytest.mark.parametrize("steps", ["plain", "gap", "plain thinned", "advised split"])
def test_dense_heap_becomes_huge(steps):
    with running(holder(), *steps.split()) as process:
        pid = process.pid
        before, flags = total(pid, "Anonymous"), flags_of(pid)
        assert total(pid, "AnonHugePages") < MOST
        (report,) = collapse(pid)
        assert report["heap"]["huge_bytes"] == total(pid, "AnonHugePages") >= MOST
        growth = total(pid, "Anonymous") - before
        assert max(growth, report["added_bytes"]) < before * 0.03
        assert growth <= report["added_bytes"] or "advised" in steps  # khugepaged may share that
        assert flags_of(pid) == flags
        assert collapse(pid)[0]["heap"]["collapsed_bytes"] == 0


def test_it_reports_the_memory_that_it_took():
    with running(holder(), "plain", "thinned") as process:
        before = total(process.pid, "Rss")
        (report,) = collapse(process.pid)
        assert report["added_bytes"] == total(process.pid, "Rss") - before > MIB


@pytest.mark.parametrize(
    "steps",
    ["plain purged", "plain lazily-freed", "plain workers", "read", "refused", "stack", "pieces"],
)
def test_what_is_left_alone(steps):
    with running(holder(), *steps.split()) as process:
        before = total(process.pid, "Pss_Dirty")
        assert collapse("--dry-run", process.pid)[0]["heap"]["collapsed_bytes"] == 0
        (report,) = collapse(process.pid)
        assert total(process.pid, "AnonHugePages") == 0
        assert total(process.pid, "Pss_Dirty") <= before
    assert (report["copy_on_write_bytes"] >= MOST) == (steps == "plain workers")


@pytest.mark.parametrize("steps, words", [("disable plain", ""), ("plain", "off")])
def test_process_that_has_opted_out(steps, words):
    with running(holder(), *steps.split(), env={"HUGEALIGN": words}) as process:
        assert collapse(process.pid, status=1)[0]["cause"] == "turned-off"
        assert total(process.pid, "AnonHugePages") == 0


def test_shared_memory_without_the_heap():
    with running(holder(), "plain", "shared-aligned", env={"HUGEALIGN": "no-heap"}) as process:
        (report,) = collapse(process.pid)
        assert report["shared"]["collapsed_bytes"] == total(process.pid, "ShmemPmdMapped") >= MOST
        assert total(process.pid, "AnonHugePages") == 0


def test_code_of_a_file_with_the_layout_alone(tmp_path):
    need_method("collapse")
    linked = link(tmp_path / "plain", main="service.c", stub=("--no-stub",))
    program = copy_on_small_pages(linked, tmp_path / "program")
    with subprocess.Popen([program], env={"NOTIFY_SOCKET": ""}, stderr=subprocess.PIPE) as process:
        try:
            process.stderr.readline()
            assert total(process.pid, "FilePmdMapped") == 0
            (report,) = collapse(process.pid)
            huge = total(process.pid, "FilePmdMapped")
        finally:
            process.kill()
    assert report["code"]["collapsed_bytes"] == huge >= 4 * MIB


def test_dry_run_changes_nothing_and_needs_no_privilege(public):
    program, tester = shutil.copy(tool("collapse"), public), shutil.copy(holder(), public)
    with running(*AS_NOBODY, tester, "plain") as process:
        said = run(*AS_NOBODY, program, "--dry-run", process.pid).stdout
        assert "could become huge" in said and total(process.pid, "AnonHugePages") == 0
        for pid, remedy in ((process.pid, "CAP_SYS_NICE, even"), (os.getpid(), "run as root, or")):
            (line,) = run(*AS_NOBODY, program, pid, status=2).stderr.splitlines()
            assert remedy in line
        run(program, process.pid)
        assert total(process.pid, "AnonHugePages") >= MOST


def test_old_kernel(launch):
    done = run(*launch("no-collapse"), tool("collapse"), os.getpid(), status=2)
    assert done.stderr.count("\n") == 1 and "Linux 6.1" in done.stderr


@pytest.mark.parametrize("watch", [[], ["--watch"]])
def test_process_that_has_gone(watch):
    with running(holder()) as process:
        pass
    assert collapse(*watch, process.pid, status=2)[0]["cause"] == "gone"


@pytest.mark.parametrize(
    "words, message",
    [([], "name a process"), (["redis"], "pidof"), (["--cgroup", "absent"], "is no cgroup")],
)
def test_misuse(words, message):
    assert message in run(tool("collapse"), *words, status=2).stderr


def test_busy_process_is_given_rest_and_a_terminal_shows_progress():
    controller, terminal = pty.openpty()
    with running(holder(), "plain", "busy") as process:
        with subprocess.Popen([tool("collapse"), str(process.pid)], stderr=terminal) as collapser:
            os.close(terminal)
            assert b" tried, of " in os.read(controller, 100)
            collapser.kill()
    os.close(controller)


def test_watcher_waits_for_a_young_child_and_ends_with_the_parent():
    script = 'echo started; read -r _; "$0" plain; :'
    with running("sh", "-c", script, holder()) as parent, watching(
        "--children", parent.pid
    ) as watcher:
        parent.stdin.write("\n")
        parent.stdin.flush()
        parent.stdout.readline()
        child = int(run("pgrep", "-P", parent.pid).stdout)
        causes = {p["pid"]: p["cause"] for p in collapse("--dry-run", "--children", parent.pid)}
        assert causes == {parent.pid: None, child: "too-young"}
        assert watcher.stdout.readline().startswith(f"{child} ")
        assert total(child, "AnonHugePages") >= MOST
        # CAP_DAC_READ_SEARCH, CAP_SYS_PTRACE and CAP_SYS_NICE
        assert int(status_of(watcher.pid)["CapPrm"][0], 16) == 1 << 2 | 1 << 19 | 1 << 23
        parent.communicate()
        wait_until(lambda: watcher.poll() is not None)
        assert watcher.returncode == 0
