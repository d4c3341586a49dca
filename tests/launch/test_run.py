"""hugealign-run."""

import os
import re
import shutil

import pytest

from support.commands import FIXTURES, HUGE, NO_BUDGET, need, need_root, run, tool
from support.compilers import SOURCE, compile_from_pipe, libllvm
from support.machine import need_method
from support.programs import (
    Report,
    compiled,
    copy_on_small_pages,
    helper,
    link,
    link_library,
    link_unpadded,
    probe,
)
from support.witness import parse_smaps

pytestmark = pytest.mark.tools
RUN = tool("run")
PRELOAD = [RUN, "--code=preload"]


def under_run(options, *more):
    return [*PRELOAD, f"--options={options}", *more, "--"]


@pytest.fixture
def untouched(tmp_path):
    return copy_on_small_pages(
        link(tmp_path / "linked", stub=["--no-stub"]), tmp_path / "untouched"
    )


@pytest.mark.quick
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-Wl,-Ttext-segment=0x400000"])
def test_program(tmp_path, method, kind):
    program = copy_on_small_pages(link(tmp_path / "l", kind, stub=["--no-stub"]), tmp_path / "p")
    report = probe(program, "off", "state", through=under_run(f"{method},log,require"))
    assert report.code.coverage >= 0.99 and "descriptors 0 1 2\n" in report.stdout
    report.assert_log_is_true("/p")


@pytest.mark.quick
def test_child_process(untouched):
    need_method("copy")
    assert probe(
        untouched, None, through=[*under_run("copy"), "sh", "-c", '"$@"; :', "sh"]
    ).code.backings == {"memfd"}


@pytest.mark.quick
def test_dlopen_searches_the_callers_runpath(tmp_path):
    need_method("copy")
    (tmp_path / "plugins").mkdir()
    library = link_library(tmp_path / "plugins/big.so", stub=["--no-stub"])
    run(
        "gcc",
        compiled(FIXTURES / "probe.c"),
        "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins",
        "-o",
        tmp_path / "p",
    )
    for name in ("big.so", "$ORIGIN/plugins/big.so"):
        code = probe(
            tmp_path / "p", None, f"open={name}", through=under_run("copy"), of=library
        ).code
        assert code.coverage >= 0.99 and code.backings == {"memfd"}


def test_built_in_options_are_respected(program):
    run(tool("patch"), "--in-place", "--options=off", program)
    assert "its options say off" in run(tool("check"), program).stdout
    small = copy_on_small_pages(program, program.with_name("p"))
    assert probe(small, None, through=PRELOAD).code.huge == 0


def test_preloading_copies_by_default_where_the_file_will_not_do(tmp_path):
    need_method("copy")
    program = link_unpadded(tmp_path / "p", linker="gold", stub=["--no-stub"])
    report = probe(program, None, through=PRELOAD)
    assert report.code.coverage == 1 and "memfd" in report.code.backings and report.stderr == ""


@pytest.mark.parametrize(
    "flags", [["-ftls-model=initial-exec"], ["-fsanitize=address"], ["-fsanitize=leak"]]
)
def test_programs_that_other_hooks_would_break(tmp_path, flags):
    (tmp_path / "l.c").write_text("__thread char t[1 << 16]; int f(void) { return t[9]; }")
    (tmp_path / "p.c").write_text("int f(void); int main(void) { return f() + 7; }")
    run("gcc", *flags, "-shared", "-fPIC", "l.c", "-o", "l.so", cwd=tmp_path)
    run("gcc", *flags, "p.c", tmp_path / "l.so", "-o", "p", cwd=tmp_path)
    for launcher in ([RUN], PRELOAD):
        run(*launcher, tmp_path / "p", status=7)
        run(*launcher, "sh", "-c", tmp_path / "p", status=7)


def test_each_load_is_treated_once(tmp_path):
    library = link_library(tmp_path / "l.so", stub=["--no-stub"])
    steps = [f"open={library}", "close", f"open={library}", f"open={library}"]
    assert run(*under_run("log"), helper("probe"), *steps).stderr.count("l.so: ") == 2


def test_musl_program(tmp_path):
    need_method("copy")
    program = link(tmp_path / "p", stub=["--no-stub"], cc="musl-gcc")
    assert probe(program, None, through=under_run("copy,require")).code.backings == {"memfd"}


@pytest.mark.quick
def test_existing_variables_are_kept(tmp_path):
    (tmp_path / "a.c").write_text("unsigned la_version(unsigned v) { return v; }")
    run("gcc", "-shared", "-nostdlib", "a.c", "-o", "a.so", cwd=tmp_path)
    env = {
        "LD_PRELOAD": "libm.so.6",
        "LD_AUDIT": tmp_path / "a.so",
        "GLIBC_TUNABLES": "glibc.malloc.check=0",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    twice = [*PRELOAD, "--heap=malloc"] * 2
    seen = run(*twice, "printenv", *list(env)[:3], env=env).stdout.splitlines()
    seen[0] = seen[0].replace("/${PLATFORM}", "")
    assert seen == [
        f"libm.so.6:{RUN.parent}/runtime/libhugealign-run.so",
        str(tmp_path / "a.so"),
        "glibc.malloc.check=0:glibc.malloc.hugetlb=1",
    ]


def test_heap_by_the_tunable_alone():
    need_method("copy")
    script = "x = [bytes(1000) for _ in range(30000)]; print(open('/proc/self/smaps').read())"
    smaps = run(RUN, "--heap=malloc", "/usr/bin/python3", "-c", script).stdout
    heap = [m for m in parse_smaps(smaps) if m.path == "[heap]"]
    assert any("hg" in m.flags for m in heap) and sum(m.huge for m in heap) >= 4 * HUGE


@pytest.mark.quick
def test_require_binds_the_command_alone(untouched, launch):
    need_method("copy")
    assert "@system 0" in run(*under_run("require"), untouched, "system=true; /bin/true").stdout
    inherited = run(*under_run("log,require"), untouched, "system=printenv HUGEALIGN").stdout
    assert inherited.count("\nlog\n") == 1
    assert "no file has enough code" in run(*under_run("require"), "true", status=125).stderr
    assert (
        "disabled transparent huge pages"
        in run(*launch("no-thp"), *under_run("require"), untouched, status=125).stderr
    )


@pytest.mark.quick
def test_exit_status_is_that_of_env(tmp_path):
    run(RUN, "sh", "-c", "exit 7", status=7)
    assert "No such file" in run(RUN, "no-such-command", status=127).stderr
    assert "Permission denied" in run(RUN, tmp_path, status=126).stderr
    assert "'lgo' is unknown" in run(RUN, "--options=lgo", "true", status=125).stderr


def test_static_program(tmp_path):
    program = link(tmp_path / "p", "-static", aligned=False)
    assert re.search(
        "is static.*hugealign-run --tmpfs", run(*PRELOAD, "p", env={"PATH": tmp_path}).stderr
    )
    assert run(*under_run("require"), program, status=125).stdout == ""


def test_setuid_program(untouched):
    need_root()
    os.chown(untouched, 65534, -1)
    untouched.chmod(0o4755)
    assert re.search("is setuid.*hugealign-patch", run(*PRELOAD, untouched).stderr)


def test_unaligned_load_address(tmp_path):
    program = link(tmp_path / "p", compiled(FIXTURES / "rodata.c"), aligned=False)
    done = run(*under_run("widen,log"), program, "smaps")
    Report(done.stdout, done.stderr, program).assert_log_is_true("/p")


def test_clang():
    need("clang++")
    need_method("copy")
    command = [shutil.which("clang++"), "-O2", "-c", "-xc++", "-", "-o", "-"]
    object_file, code = compile_from_pipe([*under_run(NO_BUDGET), *command], SOURCE, libllvm())
    assert code.coverage >= 0.95
    assert object_file == compile_from_pipe(command, SOURCE, libllvm())[0]
