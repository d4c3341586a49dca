"""hugealign-bench: what it runs, finds and leaves behind. Nothing here depends on speed."""

import json
import signal
import subprocess
import time

import pytest

from support.commands import MIB, environment, run, tool, tool_json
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
    assert said[-1].startswith("It pays: ") and "o" in said[2].partition(")")[2]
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
