"""Copies of the distribution's large programs, patched and put to work."""

import re
import shutil
from pathlib import Path

import pytest

from support.commands import INPUTS, NO_BUDGET, TOP, need, need_file, run, running
from support.compilers import SOURCE, compile_from_pipe, libllvm
from support.machine import need_method
from support.patching import assert_as_predicted, assert_grew_little, patch
from support.postgres import Postgres
from support.programs import copy_on_small_pages
from support.witness import Code, smaps_of

pytestmark = pytest.mark.large
both_ways = pytest.mark.parametrize("widen", [[], ["--widen"]], ids=["narrow", "widen"])
UNHURRIED = {"HUGEALIGN": NO_BUDGET}


def patched_copy(source, target, widen):
    need_method("copy")
    output, report = patch(source, *widen, output=target.with_name("written"))
    assert_grew_little(source, output)
    return copy_on_small_pages(output, target), report


@both_ways
def test_postgres(widen):
    server = Postgres(need_file("postgresql", INPUTS))
    try:
        program, report = patched_copy(server.bin / "postgres", server.bin / "patched", widen)
        with server.serving("patched", UNHURRIED) as postmaster:
            server.client("pgbench", "-i")
            assert "200/200" in server.client("pgbench", "-c2", "-t100")
            output = server.client(
                "psql",
                "-Atc",
                "create function f(n int) returns int language plpgsql"
                " as 'begin return n * 2; end'",
                "-c",
                "select f(21)",
                "-c",
                "select count(distinct md5(aid::text)) from pgbench_accounts",
                "-c",
                "select pg_read_file('/proc/self/smaps')",
            )
            assert "\n42\n100000\n" in output and "plpgsql.so" in output
            for code in (Code(smaps_of(postmaster), program), Code(output, program)):
                assert_as_predicted(code, report)
                assert code.coverage >= 0.99 or not widen
    finally:
        server.remove()


@both_ways
def test_cc1plus(tmp_path, widen):
    need("g++")
    original = Path(run("g++", "-print-prog-name=cc1plus").stdout.strip())
    program, report = patched_copy(original, tmp_path / "cc1plus", widen)
    source = run("g++", "-E", "-xc++", "-", input=SOURCE).stdout
    arguments = ["-quiet", "-O2", "-fpreprocessed", "-o", "-"]
    assembly, code = compile_from_pipe([program, *arguments], source, program, UNHURRIED)
    assert assembly == compile_from_pipe([original, *arguments], source, original)[0]
    assert_as_predicted(code, report)


@both_ways
def test_clang_on_a_patched_libllvm(tmp_path, widen):
    original, clang = libllvm(), shutil.which("clang++")
    library, report = patched_copy(original.resolve(), tmp_path / original.name, widen)
    command = [clang, "-O2", "-S", "-xc++", "-", "-o", "-"]
    env = {"LD_LIBRARY_PATH": tmp_path, **UNHURRIED}
    assembly, code = compile_from_pipe(command, SOURCE, library, env)
    assert assembly == compile_from_pipe(command, SOURCE, original)[0]
    assert_as_predicted(code, report)


@both_ways
def test_python(tmp_path, widen):
    need_file("/usr/lib/python3.11/test/test_json")
    program, report = patched_copy(Path("/usr/bin/python3.11"), tmp_path / "python3.11", widen)
    env = {"PYTHONHOME": "/usr"}
    slice = [
        "test_json",
        "test_dict",
        "test_struct",
        "test_ctypes",
        "test_fork1",
        "test_exceptions",
    ]
    output = run(
        program, "-m", "test", *(slice if widen else slice[:1]), env=env, cwd=tmp_path
    ).stdout
    assert "Tests result: SUCCESS" in output
    smaps = run(program, "-c", "print(open('/proc/self/smaps').read())", env=env).stdout
    assert_as_predicted(Code(smaps, program), report)


@both_ways
def test_git(tmp_path, widen):
    program, report = patched_copy(need_file("/usr/bin/git"), tmp_path / "git", widen)
    git = [program, "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    shutil.copy(TOP / "LICENSE", tmp_path)
    for command in (["init"], ["add", "LICENSE"], ["commit", "-mfirst"], ["fsck"]):
        run(*git, *command)
    with running(*git, "cat-file", "--batch-check", greeting="HEAD\n") as process:
        assert " commit " in process.first_line
        assert_as_predicted(Code(smaps_of(process.pid), program), report)


def test_sweep_of_a_sample():
    need("eu-elflint")
    summary = run(TOP / "tests/sweep.py", "--every=40").stdout.splitlines()[-1]
    assert re.match(r"[1-9]\d+ patched, 0 broken", summary)
