"""What the launcher's variables do to harnesses, entry scripts and children of other kinds."""

import pytest

from support.commands import need, run, tool, tool_json
from support.launching import public_launcher

pytestmark = pytest.mark.tools
RUN = tool("run")
each_library = pytest.mark.parametrize("flag", ["--heap", "--code=preload"])
UNSET = {"ASAN_OPTIONS": None}


def sanitized(tmp_path, source):
    run("gcc", "-fsanitize=address", "-xc", "-", "-o", tmp_path / "p", input=source)
    return tmp_path / "p"


@each_library
def test_harness_keeps_its_default_for_asan(tmp_path, flag):
    """Meson sets the variable only if it is unset. Status 1 could be one that a test expects."""
    source = "int main(void) { char *volatile p = __builtin_malloc(8); return p[8]; }"
    harness = "sh", "-c", 'ASAN_OPTIONS=${ASAN_OPTIONS:-exitcode=42} "$0"'
    for launcher in ([], [RUN, flag]):
        run(*launcher, *harness, sanitized(tmp_path, source), env=UNSET, status=42)


@each_library
def test_program_with_asan_defaults_of_its_own_starts(tmp_path, flag):
    source = 'char *__asan_default_options(void) { return ""; } int main(void) { return 7; }'
    program = sanitized(tmp_path, source)
    run(RUN, flag, program, env=UNSET, status=7)
    run(RUN, flag, "sh", "-c", program, env={"ASAN_OPTIONS": "verbosity=0"}, status=7)


@pytest.mark.parametrize(
    "lines, loses_one",
    [
        ('[ -n "${LD_PRELOAD+set}" ] || export LD_PRELOAD=libm.so.6', True),
        ('if [ x = "x$LD_PRELOAD" ]; then\n  export LD_PRELOAD=libm.so.6\nfi', True),
        ("export LD_PRELOAD=libm.so.6", True),
        ('export LD_PRELOAD="libm.so.6${LD_PRELOAD:+:$LD_PRELOAD}"', False),
        ('all="libm.so.6 $LD_PRELOAD"\nexport LD_PRELOAD="$all"', False),
    ],
)
def test_entry_script_that_loses_a_library_is_named(tmp_path, lines, loses_one):
    script = tmp_path / "entry"
    script.write_text(f'#!/bin/sh\n{lines}\nexec "$@"\n')
    script.chmod(0o755)
    done = run(RUN, script, "cat", "/proc/self/maps")
    assert ("/libm.so" in done.stdout and "/libhugealign" in done.stdout) != loses_one
    assert ("LD_PRELOAD" in done.stderr) == bool(done.stderr) == loses_one
    assert bool(tool_json("run", "--dry-run", script)["notes"]) == loses_one
    sanitized = {"ASAN_OPTIONS": "verify_asan_link_order=0"}  # as the launcher itself may be
    inside = run(script, RUN, "cat", "/proc/self/maps", env=sanitized).stdout
    assert "/libm.so" in inside and "/libhugealign" in inside


@pytest.fixture
def program_of_32_bits(tmp_path):
    libc = run("gcc", "-m32", "-print-file-name=libc.so.6", status=None).stdout.strip()
    source = "void _exit(int); void _start(void) { _exit(0); }"
    command = "gcc", "-m32", "-nostdlib", "-xc", "-", "-xnone", libc, "-o", tmp_path / "p"
    if run(*command, input=source, status=None).returncode:
        pytest.skip("there is no 32-bit libc")
    if run("sh", "-c", tmp_path / "p", status=None).returncode:
        pytest.skip("this kernel runs no 32-bit programs")
    return tmp_path / "p"


@each_library
def test_child_of_32_bits_is_silent(program_of_32_bits, flag):
    assert run(RUN, flag, "sh", "-c", program_of_32_bits).stderr == ""


def test_copy_of_the_libraries_alone_still_works():
    done = run(public_launcher(), "sh", "-c", "echo $LD_PRELOAD; cat /proc/self/maps")
    assert done.stdout.count("/libhugealign-data.so") > 1 and "PLATFORM" not in done.stdout


@pytest.mark.parametrize("route", ["make", "eval", "musl", "x86_64"])
def test_library_reaches_a_child(tmp_path, route):
    need("make", "musl-gcc")
    (tmp_path / "Makefile").write_text("all:\n\t@cat /proc/self/maps\n")
    source = """#include <stdio.h>
        int main(void) { FILE *maps = fopen("/proc/self/maps", "r");
                         for (int c; (c = getc(maps)) != EOF;) putchar(c); }"""
    run("musl-gcc", "-xc", "-", "-o", tmp_path / "musl", input=source)
    script = {
        "make": "PLATFORM=linux make",
        "eval": 'eval "LD_PRELOAD=$LD_PRELOAD cat /proc/self/maps"',
        "musl": "./musl",
        "x86_64": "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 cat /proc/self/maps",  # not haswell
    }[route]
    done = run(RUN, "--code=preload", "sh", "-c", script, cwd=tmp_path)
    assert "/runtime/libhugealign-run.so" in done.stdout and done.stderr == ""
