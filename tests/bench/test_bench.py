"""hugealign-bench: what it runs, finds and leaves behind. Nothing here depends on speed."""

import json
import signal
import subprocess
import time

import pytest

from support.commands import MIB, environment, need, run, tool, tool_json
from support.consumers import TOOLS_ON_PATH
from support.machine import need_staging
from support.programs import helper, link, link_library
from support.witness import Code

pytestmark = pytest.mark.tools
BENCH = tool("bench")


@pytest.fixture(autouse=True)
def staging_works():
    need_staging()


def arms_of(report):
    return {arm["name"]: arm for arm in report["arms"]}


def processes_named(path):
    return run("pgrep", "-f", f"^{path}", status=None).stdout.split()


@pytest.mark.parametrize("turns", [[], ["--turns"]], ids=str)
@pytest.mark.quick
def test_child_and_its_late_library_are_found_and_the_baseline_is_small(tmp_path, turns):
    library = link_library(tmp_path / "late lib.so")  # whose own stub would make it huge
    script = f"{helper('probe')} 'open={library}' 'system=sleep 0.1'; true"
    run("sh", "-c", script)
    report = tool_json("bench", "--rounds=2", *turns, "sh", "-c", script)
    arms = arms_of(report)
    assert report["files"] == [str(library)] and report["verdict"] == "noisy"
    assert [arms[name]["huge_code_bytes"] for name in ("small", "control", "code")] == [
        0,
        0,
        6 * MIB,
    ]
    assert arms["code"]["confirmed"] and arms["code"]["rounds"] == 4 and report["command"] is None
    assert all(arm["low"] <= arm["speed"] <= arm["high"] for arm in arms.values())


def test_gain_comes_with_a_command_that_gives_it(tmp_path):
    """The command itself takes its time unless smaps shows it huge, so the verdict is sure."""
    program = link(tmp_path / "it's big", aligned=False)
    slow = "system=sleep 0.02; grep -q '^ShmemPmdMapped: *[1-9]' /proc/$PPID/smaps || sleep 0.4"
    said = run(BENCH, "--rounds=5", "env", program, slow, "smaps").stdout.splitlines()
    assert said[-1].startswith("It pays: ")
    again = run("sh", "-c", said[-1].partition("with: ")[2], env=TOOLS_ON_PATH)
    assert Code(again.stdout, program).huge


def test_server_with_shared_memory_that_leaves_a_daemon(tmp_path):
    sharer = tmp_path / "sharer"
    sharer.write_bytes(helper("sharer").read_bytes())
    sharer.chmod(0o755)
    report = tool_json(
        "bench",
        "--rounds=1",
        f"--server=setsid sh -c 'sleep 600 | {sharer} anonymous 64 >ready' &",
        "--ready=test -s ready && rm ready",
        "--load=true",
        cwd=tmp_path,
    )
    assert [arm["huge_shared_bytes"] for arm in report["arms"]] == [0, 0, 10 * MIB]
    assert not processes_named(sharer)


def test_without_namespaces_it_measures_a_copy(program, launch):
    command = BENCH, "--format=json", "--rounds=1", program, "system=sleep 0.1"
    done = run(*launch("no-unshare"), *command)
    report = json.loads(done.stdout)
    assert "--tmpfs cannot be measured" in done.stderr and not report["staged"]
    assert arms_of(report)["code"]["huge_code_bytes"] == 6 * MIB


def test_nothing_to_try():
    assert "It does not pay here" in run(BENCH, "true").stdout


def test_no_verdict_on_arms_that_got_no_pages(program, launch):
    done = run(*launch("no-thp"), BENCH, program, "system=sleep 0.1")
    assert "It could not be measured" in done.stdout and "left out" in done.stderr


def test_program_that_the_command_builds_is_not_staged(program):
    script = f"rm -f built; cp {program} built && ./built 'system=sleep 0.1'"
    done = run(BENCH, "--rounds=1", "sh", "-c", script, cwd=program.parent)
    assert "built stays as it is in every arm: the command writes it" in done.stderr


@pytest.mark.parametrize(
    "arguments, words",
    [
        (
            ["sh", "-c", "echo oops >&2; exit 3"],
            "exited with status 3, in the arm small. It wrote:\n  oops",
        ),
        (["--timeout=1", "sleep", "600"], "did not end within 1 s"),
        (["--server=exit 4", "--ready=false", "--load=true"], "the server exited with status 4"),
        (["--timeout=1", "--server=sleep 600", "--ready=false", "--load=true"], "was not ready"),
        (["--server=sleep 600", "--ready=no-such", "--load=true"], "status 127"),
        (["--turns", "setsid", "--wait", "sleep", "0.3"], "a process group of its own"),
        (["--server=true"], "--ready and --load"),
        (["gcc -c a.c"], "Give its words separately"),
        (["A=1", "gcc"], "Set variables in front"),
        (["--rounds=0", "true"], "not a whole number"),
    ],
)
def test_clear_errors(arguments, words):
    assert words in run(BENCH, *arguments, status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_no_process_is_left(tmp_path, number):
    sleeper = tmp_path / "sleep"
    sleeper.write_bytes(open("/bin/sleep", "rb").read())
    sleeper.chmod(0o755)
    script = f"trap '' TERM; setsid {sleeper} 600 & {sleeper} 600 & kill -STOP $!; wait"
    with subprocess.Popen([BENCH, "sh", "-c", script], env=environment()) as bench:
        while not processes_named(sleeper):
            time.sleep(0.02)
        bench.send_signal(number)
    deadline = time.monotonic() + 60 * (number == signal.SIGKILL)
    while processes_named(sleeper):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert bench.returncode == -number


def test_with_takes_a_program_in_the_path():
    assert "--with" not in run(BENCH, "--rounds=1", "--with=sh", "true").stderr


def test_doctor_warns_as_its_probes_say():
    report = tool_json("doctor")
    speeds, causes = report["speeds"], {w["cause"]: w for w in report["warnings"]}
    assert min(speeds.values()) > 0
    assert ("slow-after-syscall" in causes) == (speeds["huge_code_after_call"] < 0.9)
    for name in {"slow-after-syscall", "host-small-pages"} & causes.keys():
        assert causes[name]["command"].startswith("hugealign-bench")


# Its figure is twice as good for each field of smaps that it is given and that shows huge pages.
SELF_JUDGE = """
import re, sys, time
heap = bytes([1]) * (48 << 20)
time.sleep(0.1)
smaps = open("/proc/self/smaps").read()
print("ops", 2 ** sum(bool(re.search(f"{field}: *[1-9]", smaps)) for field in sys.argv[1:]))
"""


@pytest.mark.parametrize(
    "fields, best, flags, remark",
    [
        (["AnonHugePages"], "heap", "--code=none --heap --", None),
        (
            ["AnonHugePages", "ShmemPmdMapped"],
            "widen+heap",
            "--tmpfs --options widen --heap --",
            "read-only data next to the code becomes executable",
        ),
    ],
    ids=["heap", "widen"],
)
def test_simplest_line_that_wins_is_printed_with_its_cost(tmp_path, fields, best, flags, remark):
    (tmp_path / "judge.py").write_text(SELF_JUDGE)
    command = "/usr/bin/python3", "-S", "judge.py", *fields
    report = tool_json("bench", "--rounds=3", "--metric=ops", *command, cwd=tmp_path)
    assert report["best"] == best and "widen" in arms_of(report)
    assert report["command"] == f"hugealign-run {flags} {' '.join(command)}"
    assert remark in report["message"] if remark else "The cost" not in report["message"]
    again = run("sh", "-c", report["command"], env=TOOLS_ON_PATH, cwd=tmp_path)
    assert again.stdout == f"ops {2 ** len(fields)}\n"
    assert arms_of(report)["heap"]["huge_share"] > 0.5


def test_heap_arm_is_dropped_for_a_go_program(tmp_path):
    need("go")
    (tmp_path / "m.go").write_text(
        'package main\nimport "time"\nvar kept [][]byte\nfunc main() { for i := 0; i < 4000; i++ {'
        " b := make([]byte, 4000); b[0] = 1; kept = append(kept, b) }; time.Sleep(2e8) }"
    )
    run("go", "build", "m.go", cwd=tmp_path, env={"CGO_ENABLED": 0, "GOCACHE": tmp_path / "cache"})
    for command in (["./m"], ["sh", "-c", "./m"]):
        assert "heap" not in arms_of(tool_json("bench", "--rounds=1", *command, cwd=tmp_path))


def test_command_that_fails_in_the_namespace_is_measured_without(program):
    script = f"! grep -q ' {program} ' /proc/self/mountinfo && {program} 'system=sleep 0.1'"
    done = run(BENCH, "--format=json", "--rounds=1", "sh", "-c", script)
    report = json.loads(done.stdout)
    assert "fails in its namespace" in done.stderr and not report["staged"]
    assert arms_of(report)["code"]["huge_code_bytes"] == 6 * MIB


def test_added_arm_has_the_stub_preloaded_and_switched_off(tmp_path):
    program = link(tmp_path / "plain", "-no-pie", aligned=False)
    added = "--arm=idle=env", "--arm=copy=HUGEALIGN=copy,budget=0"
    arms = arms_of(tool_json("bench", "--rounds=1", *added, program, "system=sleep 0.3"))
    assert 0 == arms["idle"]["huge_code_bytes"] < arms["copy"]["huge_code_bytes"]


# In hugealign-bench alone, it makes large runs of huge pages slow to get.
SLOW_HOST = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int madvise(void *start, size_t size, int advice) {
  if (size > 20 << 20 && !strcmp(program_invocation_short_name, "hugealign-bench"))
    usleep(300000);
  return syscall(SYS_madvise, start, size, advice);
}"""


def test_gain_names_the_cost_of_memory_that_has_lain_free(tmp_path):
    (tmp_path / "judge.py").write_text(SELF_JUDGE)
    run("gcc", "-xc", "-", "-shared", "-fPIC", "-o", tmp_path / "slow.so", input=SLOW_HOST)
    env = {"LD_PRELOAD": tmp_path / "slow.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    command = "/usr/bin/python3", "-S", "judge.py", "AnonHugePages"
    report = tool_json("bench", "--rounds=3", "--metric=ops", *command, cwd=tmp_path, env=env)
    assert "A run after a pause takes about" in report["message"]
