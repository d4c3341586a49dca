"""The launcher's plan: what it promises, the causes that it names, and the advice made from it."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from support.commands import FIXTURES, MIB, need_root, run, tool, tool_json
from support.launching import AS_NOBODY, public_launcher, status_of, untouched
from support.machine import need_method, need_staging
from support.programs import (
    assembly_file,
    compiled,
    copy_on_small_pages,
    helper,
    link,
    link_library,
    probe,
)
from support.witness import parse_smaps

pytestmark = pytest.mark.tools
RUN = tool("run")
STAGED = [RUN, "--tmpfs"]


@pytest.fixture(autouse=True)
def staging_works():
    need_staging()


@pytest.fixture
def big(public):
    return untouched(public / "big", aligned=False)


@pytest.fixture
def narrow(public):
    """2.5 MiB of code between read-only data, with no window of its own, like Debian's Python."""
    text = ".text\n.fill 5 << 19, 1, 0xc3\n.section .rodata\n.fill 3 << 20, 1, 1"
    source = assembly_file(public / "fill.s", text)
    (public / "main.c").write_text("int main(void) { return 0; }")
    run("gcc", "-no-pie", source, public / "main.c", "-o", public / "narrow")
    return public / "narrow"


def plan_of(*arguments, **options):
    return tool_json("run", "--dry-run", *arguments, **options)


def environment_under(*arguments, **options):
    lines = run(RUN, *arguments, "env", **options).stdout.splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line)


def test_dry_run_promises_what_a_run_gets(big):
    plan = plan_of("--tmpfs", "--heap", big, f"system=touch {big}.ran")
    assert not Path(f"{big}.ran").exists()
    assert [plan[part]["delivered"] for part in ("code", "heap", "shared")] == [True, True, False]
    program, *libraries = plan["files"]
    assert (program["path"], program["size"]) == (str(big), big.stat().st_size)
    for words, key in (("", "coverage"), ("widen", "widened_coverage")):
        got = probe(big, words, through=STAGED).code.coverage
        assert program[key] == pytest.approx(got, abs=0.002)
    assert program["chosen"] and program["coverage"] < program["widened_coverage"]
    assert libraries and {(f["chosen"], f["cause"]) for f in libraries} == {(False, "too-small")}


def test_dry_run_as_text(big):
    odd = big.rename(big.with_name("a {detail}\nb"))
    odd.chmod(0o4755)
    text = run(*STAGED, "--dry-run", odd).stdout
    assert "code: no (tmpfs)\n  privileged-file: " in text and "heap: not asked for" in text
    assert re.search(r"MiB +[\d.]+% +100.0% +\S+/a \{detail\}\\x0ab \(left out: it is setuid", text)
    run(*STAGED, "--dry-run", "--options=require", odd, status=125)
    assert run(*STAGED, "--dry-run", "missing-command", status=127).stdout == ""


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["--code=disk"], "none of preload, tmpfs, none"),
        (["--code=none", "--tmpfs"], "only one of none and tmpfs"),
        (["--heap=jemalloc"], "none of all, malloc"),
        (["--format=json"], "is for --dry-run"),
    ],
)
def test_misuse(arguments, words):
    assert words in run(RUN, *arguments, "true", status=125).stderr


def test_none_leaves_the_code_and_its_stub_alone(program, big):
    need_method("copy")
    assert probe(program, "copy", through=[RUN, "--code", " None"]).code.coverage > 0.99
    assert probe(big, "copy", through=[RUN, "--code=none"]).code.huge == 0


@pytest.mark.parametrize(
    "flags", [["--code=none"], ["--options=off"], ["--code=none", "--heap=malloc"]], ids=str
)
def test_nothing_is_preloaded_without_work(flags):
    assert "LD_PRELOAD" not in environment_under(*flags)


@pytest.mark.parametrize(
    "arguments, words, code, heap, shared",
    [
        ("", None, "none", "all", "none"),
        ("--options=log,spare=0,force,require", None, "none", "all", "none"),
        ("--heap=malloc", None, "none", "malloc", "none"),
        ("--shared", None, "none", "none", "all"),
        ("", "shared", "none", "none", "all"),
        ("--tmpfs", None, "tmpfs", "none", "none"),
        ("--tmpfs --options=pack", None, "tmpfs", "all", "none"),
        ("--code=none", "copy", "none", "none", "none"),
        ("--options=copy,heap", None, "preload", "all", "none"),
        ("--heap", "widen", "preload", "all", "none"),
        *(("", word, "preload", "none", "none") for word in ("file", "no-copy", "libs", "hot")),
        ("", "no-heap", "none", "none", "none"),
        ("", "off", "none", "none", "none"),
        ("--heap", "off", "none", "all", "none"),
    ],
)
def test_the_parts_that_are_named_or_else_the_heap(arguments, words, code, heap, shared):
    plan = plan_of(*arguments.split(), "true", env={"HUGEALIGN": words})
    assert [plan[part]["way"] for part in ("code", "heap", "shared")] == [code, heap, shared]


@pytest.mark.parametrize("words", [None, "copy", "shared"])
def test_it_is_the_same_command_as_the_front_door(words):
    short = run(RUN.with_name("hugealign"), "--", "env", env={"HUGEALIGN": words})
    long = run(RUN, "env", env={"HUGEALIGN": words})
    without_ids = [re.sub(r"tmpfs=.*/fd/", "", done.stdout) for done in (short, long)]
    assert without_ids[0] == without_ids[1] and short.stderr == long.stderr == ""


def test_launchers_add_up():
    inner = RUN, "--code=none", "--heap", "--options=log"
    sharer = helper("sharer"), "anonymous", 16
    said = run(RUN, "--code=none", "--shared", *inner, *sharer).stderr
    assert re.search(r"shared memory [1-9]", said)
    words = environment_under("--code=none", "--shared", *inner)["HUGEALIGN_RUN_DATA"].split(",")
    assert {"heap", "shared", "log"} <= set(words)


def told_to_the_library(*arguments, **options):
    return environment_under(*arguments, **options).get("HUGEALIGN_RUN_DATA", "").split(",")


@pytest.mark.parametrize("word", ["heap", "shared", "pack"])
def test_option_words_for_memory_go_to_the_library(word):
    seen = environment_under("--code=none", f"--options=no-{word},{word},log")
    assert word in seen["HUGEALIGN_RUN_DATA"].split(",") and seen["HUGEALIGN"] == "log"
    assert word in told_to_the_library("--code=none", env={"HUGEALIGN": word})


@pytest.mark.parametrize("word, other", [("heap", "shared"), ("shared", "heap")])
def test_variable_overrides_a_flag(word, other):
    told = told_to_the_library("--heap", "--shared", env={"HUGEALIGN": f"no-{word}"})
    assert other in told and word not in told


def test_spare_is_only_ever_the_users():
    def spare(*flags, **options):
        return [w for w in told_to_the_library("--heap", *flags, **options) if "spare" in w]

    assert spare() == []
    assert spare("--options=spare=64M") == [f"spare={64 * MIB}"]
    assert spare(env={"HUGEALIGN_RUN_DATA": "spare=0"}) == ["spare=0"]


def test_seccomp_filters_are_counted(launch):
    if not (own := status_of("self").get("Seccomp_filters")):
        pytest.skip("this kernel does not count seccomp filters")
    assert f"filters={own[0]}" in told_to_the_library("--heap")
    told = run(*launch("no-mount"), RUN, "--heap", "printenv", "HUGEALIGN_RUN_DATA").stdout
    assert f"filters={int(own[0]) + 1}" in told.strip().split(",")


@pytest.mark.parametrize("flag", ["--heap", "--shared"])
def test_require_and_log_cover_data(public, launch, flag):
    static = link(public / "static", "-static", aligned=False)
    data = RUN, "--code=none", flag
    assert "LD_PRELOAD is set" in run(*data, "--options=require,log", "true").stderr
    assert "is static" in run(*data, static).stderr
    assert run(*data, "--options=require", static, status=125).stdout == ""
    said = run(*launch("no-thp"), *data, "--options=require", "true", status=125).stderr
    assert "disabled transparent huge pages" in said


@pytest.mark.parametrize("flags, tunable", [([], False), (["--heap=malloc"], True)])
def test_tunable_is_set_only_on_request(public, flags, tunable):
    """Its MADV_HUGEPAGE stays for good, so khugepaged refills memory that was given back."""
    static = link(public / "static", "-static", aligned=False)
    assert ("hugetlb=1" in run(RUN, *flags, static, "system=env").stdout) == tunable


@pytest.mark.parametrize("way", ["preload", "tmpfs"])
def test_require_has_one_meaning(public, launch, way):
    """A small program, started through env, whose code is in a library."""
    library = link_library(public / "libbig.so", stub=["--no-stub"])
    run("gcc", compiled(FIXTURES / "probe.c"), "-Wl,--no-as-needed", library, "-o", public / "p")
    required = RUN, f"--code={way}", "--options=require"
    assert probe(public / "p", None, through=required, of=library).code.coverage > 0.9
    run(*required, "true", status=125)
    run(*launch("no-thp"), *required, public / "p", status=125)


def test_require_follows_a_script_through_env(public, launch):
    program = copy_on_small_pages(link(public / "l", stub=["--no-stub"]), public / "p")
    script = public / "script"
    script.write_text(f"#!/usr/bin/env {program}\n")
    script.chmod(0o755)
    run(RUN, "--options=require,copy", script, status=4)  # its name is no step
    run(*launch("no-collapse"), RUN, "--options=require,hugetlb=16G", script, status=125)


def test_folder_does_not_hide_a_program_from_with(big, tmp_path):
    (tmp_path / "big").mkdir()
    env = {"PATH": f"{big.parent}:/usr/bin"}
    through = *STAGED, "--with=big", "env"
    assert probe("big", "require", through=through, env=env, cwd=tmp_path, of=big).code.huge


def test_more_small_libraries_than_descriptors(public, launch):
    run("gcc", "-shared", "-xc", "/dev/null", "-o", public / "empty.so")
    small = [shutil.copy(public / "empty.so", public / f"lib{i}.so") for i in range(100)]
    program = untouched(public / "p", "-Wl,--no-as-needed", *small, aligned=False)
    report = probe(program, "require", through=[*launch("nofile=32"), *STAGED])
    assert report.code.coverage > 0.3


@pytest.mark.parametrize(
    "condition, cause, remedy",
    [
        ("fsize=0", "file-size-limit", "ulimit -f"),
        ("nproc=1", "process-limit", "ulimit -u"),
        ("no-mount", "seccomp", "allow unshare and mount"),
        ("mount-kills", "seccomp", "allow unshare and mount"),
        ("no-unshare", "seccomp", "allow unshare and mount"),
        ("nofile=4", "descriptor-limit", "ulimit -n"),
    ],
)
def test_true_cause_in_one_line_and_the_command_runs(big, launch, condition, cause, remedy):
    need_root()
    user = AS_NOBODY if condition == "nproc=1" else []  # root knows no such limit
    launcher = *user, *launch(condition), public_launcher(), "--tmpfs"
    env = {"ASAN_OPTIONS": "detect_leaks=0"}  # that check takes a process and descriptors
    done = run(*launcher, big, env=env)
    (line,) = done.stderr.splitlines()
    assert remedy in line and "as root" not in line and "checksum" in done.stdout
    assert f"\n  {cause}: " in run(*launcher, "--dry-run", big, env=env).stdout
    run(*launcher, "--options=require", big, env=env, status=125)


@pytest.mark.parametrize("conditions", [["broken-stderr"], ["closed-stderr"], ["fsize=0"]], ids=str)
def test_message_that_cannot_be_written_does_not_end_the_launch(launch, tmp_path, conditions):
    with open(tmp_path / "stderr", "w") as file:
        run(*launch(*conditions), *STAGED, "sh", "-c", "exit 7", stderr=file, status=7)


@pytest.mark.parametrize("folder, words", [("a b", "a colon or a space"), ("bare", "is missing")])
def test_library_that_cannot_be_preloaded(tmp_path, folder, words):
    tools = shutil.copytree(public_launcher().parent, tmp_path / folder / "tools")
    if folder == "bare":
        shutil.rmtree(tools / "runtime")
    assert words in run(tools / "hugealign-run", "sh", "-c", "exit 7", status=7).stderr
    run(tools / "hugealign-run", "--code=none", "--shared", "--options=require", "true", status=125)


def test_widen_is_named_with_what_it_gives(narrow):
    (line,) = run(*STAGED, narrow).stderr.splitlines()
    assert "--options widen" in line and "100.0%" in line and "--with" not in line
    assert plan_of("--tmpfs", narrow)["code"]["cause"] == "needs-widen"
    assert run(*STAGED, "--options=widen,require", narrow).returncode == 0
    (diagnosis,) = tool_json("doctor", narrow)["tmpfs"]["causes"]
    assert diagnosis["cause"] == "needs-widen"


@pytest.mark.parametrize("tail", [b"payload" * 1000, bytes(3 * MIB)], ids=["payload", "padding"])
@pytest.mark.parametrize("kind", ["-pie", "-static-pie", "-no-pie"])
def test_advice_works_for_a_file_with_a_tail(public, kind, tail):
    program = untouched(public / "p", kind, linker="lld", aligned=False)
    with open(program, "ab") as file:
        file.write(tail)
    said = run(RUN, "--code=preload", program).stderr
    said += run(tool("patch"), "-o", public / "out", program, status=None).stderr
    said += run(tool("doctor"), program).stdout.replace("hugealign-run --tmpfs: ", "")
    for flags in set(re.findall(r"hugealign-run (--(?:tmpfs|code=\w+)(?: --options \w+)?)", said)):
        report = probe(program, "", through=[RUN, *shlex.split(flags)])
        assert report.code.huge, (flags, said)
    assert "hugealign-run --" in said or kind != "-pie"


def test_staged_file_differs_and_that_is_said(big):
    inside = run(*STAGED, "--options=log", "--with", big, "stat", "-c%d:%i", big)
    assert inside.stdout != run("stat", "-c%d:%i", big).stdout and "ccache" in inside.stderr


def test_doctor_reads_the_plan_and_finds_a_program_in_path(public, launch):
    static = link(public / "static", "-static", aligned=False)
    report = tool_json("doctor", "static", env={"PATH": public})
    assert report["path"] == str(static) and report["tmpfs"]["works"]
    for part in ("heap", "shared"):
        assert [d["cause"] for d in report[part]["causes"]] == ["static"]
        assert tool_json("doctor")[part] == {"works": True, "causes": []}
    text = run(*launch("no-thp"), tool("doctor"), status=None).stdout
    assert "--heap: does not work\n  thp-disabled" in text


def test_doctor_in_a_container_gives_remedies_that_apply_there(big):
    need_root()
    run(tool("patch"), "--in-place", big)
    script = 'mount -o remount,bind,ro /sys && exec setpriv --bounding-set=-sys_admin "$@"'
    text = run("unshare", "--mount", "sh", "-c", script, "sh", tool("doctor"), big).stdout
    assert "is the host's" in text and "widen" in text
    assert not re.search("> /sys|mount -t|patch", text)


def test_heap_is_huge_without_a_copy_of_code():
    script = "x = bytearray(64 << 20); print(open('/proc/self/smaps').read())"
    smaps = parse_smaps(run(RUN, "--code=none", "--heap", "/usr/bin/python3", "-c", script).stdout)
    assert sum(m.huge for m in smaps if "w" in m.access) >= 32 * MIB
    assert not any("libhugealign-run" in m.path for m in smaps)
