"""hugealign-run --tmpfs on this machine. test_staging.py has other kernels and settings."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.commands import (
    FIXTURES,
    MIB,
    TOP,
    check,
    need_root,
    run,
    running,
    tool,
    tool_json,
)
from support.launching import holders_of, staging_device, untouched, wait_until
from support.machine import need_staging
from support.needrestart import flagged_by_needrestart, watched_directory
from support.programs import (
    LINKERS,
    compiled,
    helper,
    link_library,
    probe,
)
from support.witness import Code, parse_smaps, smaps_of

pytestmark = pytest.mark.tools
STAGED = [tool("run"), "--tmpfs"]


@pytest.fixture(autouse=True)
def staging_works():
    need_staging()


@pytest.fixture
def plain(tmp_path):
    return untouched(tmp_path / "plain", aligned=False)


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-static"])
def test_untouched_program_gets_what_the_checker_predicts(tmp_path, linker, kind):
    program = untouched(tmp_path / "p", kind, linker=linker, aligned=False)
    before = program.read_bytes()
    report = probe(program, "log,require", through=STAGED)
    predicted = check(program, "--min-coverage=0")["aligned_coverage"]
    assert report.code.coverage == pytest.approx(predicted, abs=0.002) and predicted > 0.3
    assert [m.path for m in report.code.mappings] == [str(program)]
    (logged,) = re.findall(r"([\d.]+)% of", report.stderr)
    assert float(logged) == pytest.approx(100 * report.code.coverage, abs=0.2)
    assert "libhugealign" not in report.stdout and program.read_bytes() == before


def test_widen_loads_the_library(plain):
    code = probe(plain, "widen", through=STAGED).code
    assert code.coverage == 1 and code.backings == {"file"}


def test_off_stages_nothing(plain):
    report = probe(plain, "off,require", "system=cat /proc/self/mountinfo", through=STAGED)
    assert report.code.huge == 0 and "tmpfs hugealign" not in report.stdout


@pytest.mark.parametrize("way", ["$ORIGIN", "LD_LIBRARY_PATH", "--with"])
def test_library_as_the_loader_finds_it(tmp_path, way):
    for name in ("right", "wrong"):
        (tmp_path / f"{name} dir").mkdir()
        untouched(tmp_path / f"{name} dir/libbig.so", build=link_library, aligned=False)
    library = tmp_path / "right dir/libbig.so"
    search = "-Wl,-rpath,$ORIGIN/" + ("right dir" if way == "$ORIGIN" else "wrong dir")
    needed = [] if way == "--with" else [search, "-Wl,--no-as-needed", "-lbig"]
    program = tmp_path / "program"
    run("gcc", compiled(FIXTURES / "probe.c"), f"-L{library.parent}", *needed, "-o", program)
    (tmp_path / "right dir/link").symlink_to(program)
    report = probe(
        tmp_path / "right dir/link",
        "require",
        f"open={library}",
        through=[*STAGED, *(["--with", library] if way == "--with" else [])],
        env={"LD_LIBRARY_PATH": library.parent} if way == "LD_LIBRARY_PATH" else None,
        of=library,
    )
    assert report.code.coverage > 0.3 and report.stderr == ""


@pytest.mark.parametrize("line", ["#!{}/plain smaps", "#! /usr/bin/env -S A=b plain smaps"])
@pytest.mark.quick
def test_interpreter_of_a_script(plain, line):
    script = plain.with_name("script")
    script.write_text(line.format(plain.parent) + "\n")
    script.chmod(0o755)
    env = {"PATH": f"{plain.parent}:/usr/bin:/bin"}
    done = run(*STAGED, "script", env=env, status=4)  # the script's name is no step of the probe
    assert Code(done.stdout, plain).coverage > 0.3


@pytest.mark.parametrize(
    "kind, words", [("-no-pie", "is staged as it is"), ("-pie", "is not staged")]
)
def test_file_that_cannot_be_rewritten(tmp_path, kind, words):
    """A PIE would load at a random address, where its copy's huge pages are of no use."""
    program = untouched(tmp_path / "p", kind, aligned=False)
    with open(program, "r+b") as file:
        file.seek(7)
        file.write(b"\x09")  # an OS ABI that the rewriter does not take, and Linux ignores
    report = probe(program, "", through=STAGED)
    assert words in report.stderr and (report.code.coverage > 0.3) == (kind == "-no-pie")


def test_nothing_to_stage():
    assert "--with" in run(*STAGED, "true").stderr
    run(*STAGED, "--options=require", "true", status=125)
    assert "No such file" in run(*STAGED, "--with=/missing", "true").stderr
    run(*STAGED, "missing-command", status=127)
    run(tool("run"), "--with=/bin/sh", "true", status=125)


def test_privileged_file_is_never_staged(plain):
    plain.chmod(0o4755)
    report = probe(plain, "", through=STAGED)
    assert "setuid" in report.stderr and report.code.huge == 0
    run(*STAGED, "--options=require", plain, status=125)


def test_limit_on_the_size_of_files_does_not_stop_the_command(plain, launch):
    report = probe(plain, "", through=[*launch(f"fsize={4 * MIB}"), *STAGED])
    assert "is not staged" in report.stderr and report.code.huge == 0


def test_the_process_is_the_commands_own(plain):
    """The same id, descriptors, signals and capabilities, no child, and its exit status."""
    script = (
        "echo $$; ls /proc/$$/fd; cat /proc/$$/task/$$/children >&2;"
        "grep -E '^(Sig[PBI]|ShdPnd|Cap[PE])' /proc/$$/status; exit 7"
    )

    def observe(*prefix):
        def ignore_and_block():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [*prefix, "bash", "-c", script], preexec_fn=ignore_and_block, **pipes
        ) as p:
            output, children = p.communicate(timeout=120)
        pid, _, rest = output.partition("\n")
        assert (int(pid), p.returncode, len(children.split())) == (p.pid, 7, 1)
        return re.sub(r"SigBlk.*", "", rest)  # the shell changes it around each child

    assert observe(*STAGED, "--with", plain) == observe()


@pytest.mark.quick
def test_copy_is_read_only_and_keeps_owner_mode_and_time(plain):
    need_root()
    os.chown(plain, 12, 34)
    plain.chmod(0o751)
    script = f"stat -c '%u %g %a %y' {plain}"
    inside = run(*STAGED, "--with", plain, "sh", "-c", f"{script}; ! touch {plain}")
    assert inside.stdout == run("sh", "-c", script).stdout and "Read-only" in inside.stderr


def test_user(plain):
    need_root()
    said = run(*STAGED, "--with", plain, "--user=nobody", "sh", "-c", "id; echo $HOME").stdout
    assert said == run("id", "nobody").stdout + os.path.expanduser("~nobody") + "\n"
    assert "no user 'nobdoy'" in run(*STAGED, "--user=nobdoy", "true", status=125).stderr


def test_launcher_below_a_launcher(plain):
    report = probe(
        plain, "log", through=[*STAGED, "--with", plain, *STAGED, "--options=log,require"]
    )
    assert "staged already" in report.stderr and report.code.coverage > 0.3


def test_nothing_is_left_after_kill(plain):
    with subprocess.Popen(
        [*STAGED, plain, "wait"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as p:
        p.stdout.readline()
        device = staging_device(p.pid)
        assert f" {device} " not in Path("/proc/self/mountinfo").read_text()
        assert holders_of(device)
        p.kill()
    wait_until(lambda: not holders_of(device))


@pytest.mark.parametrize("daemon", [False, True], ids=["command", "daemon"])
def test_upgrade_goes_through_and_needrestart_sees_it(plain, daemon):
    with watched_directory() as home:
        program = Path(shutil.copy(plain, home))
        start = ["sh", "-c", f"exec 3<&0; {program} wait call <&3 &"] if daemon else []
        with running(*STAGED, "--with", program, *(start or [program, "wait", "call"])) as p:
            pid = int(run("pgrep", "-f", f"^{program} wait").stdout)
            assert not flagged_by_needrestart(pid)
            os.rename(shutil.copy(helper("launch"), home / "new"), program)
            wait_until(lambda: "(deleted)" in os.readlink(f"/proc/{pid}/exe"))
            assert flagged_by_needrestart(pid)
            assert tool_json("status", pid)["processes"][0]["coverage"] > 0.3
            assert p.communicate(timeout=120)[0] == p.first_line


def test_status_from_outside_and_inside(plain):
    with running(*STAGED, plain, "wait") as process:
        (seen,) = tool_json("status", process.pid, "--object=plain")["processes"][0]["objects"]
        huge = Code(smaps_of(process.pid), plain).huge
    assert (seen["staged"], seen["method"], seen["huge_bytes"]) == (True, "file", huge)
    inside = run(*STAGED, plain, f"system={tool('status')} $PPID").stdout
    assert re.search(r"file +staged +\S+/plain", inside) and "nothing asked" not in inside


def test_twenty_processes_share_one_copy(tmp_path):
    program = untouched(tmp_path / "p")
    script = f"for i in $(seq 20); do (sleep 600 | {program} wait) & done; cat; kill 0"
    with subprocess.Popen(
        [*STAGED, "--with", program, "sh", "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as shell:
        for _ in range(20):
            shell.stdout.readline()
        pids = run("pgrep", "-f", f"^{program} wait").stdout.split()
        code = [m for pid in pids for m in parse_smaps(smaps_of(pid)) if m.huge and "x" in m.access]
        shell.stdin.close()
    assert len(code) == 20 and sum(m.sizes["Pss"] for m in code) <= 1.05 * code[0].huge


def test_go_program(tmp_path, go_env):
    program = tmp_path / "server"
    run("go", "build", "-o", program, TOP / "docs/examples/go/main.go", env=go_env)
    with running(*STAGED, "--options=require", program) as process:
        assert Code(smaps_of(process.pid), program).coverage > 0.4


def test_loader_that_cannot_list_the_libraries(tmp_path, plain):
    library = link_library(tmp_path / "libgone.so", aligned=False)
    plugin = link_library(tmp_path / "plugin.so", "-Wl,--no-as-needed", library, aligned=False)
    library.unlink()
    said = run(*STAGED, "--with", plugin, plain).stderr
    assert f"the libraries of {plugin} are not staged" in said
