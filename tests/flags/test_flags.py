"""hugealign-flags."""

import pytest

from support.commands import check, need, run, tool
from support.programs import ARM_CC, LINKERS, hugealign_flags, link, use_linker

pytestmark = [pytest.mark.quick, pytest.mark.tools]


@pytest.mark.parametrize("linker", LINKERS)
def test_arguments_bear_arriving_twice(tmp_path, linker):
    flags = hugealign_flags("--", "gcc", *use_linker(linker))
    once = link(tmp_path / "once", linker=linker)
    twice = link(tmp_path / "twice", *flags, linker=linker)
    assert check(twice, "--require-stub")["findings"] == []
    assert once.stat().st_size == twice.stat().st_size


def test_no_stub(tmp_path):
    assert check(link(tmp_path / "p", stub=["--no-stub"]), "--require-stub")["rules"] == {"no-stub"}


@pytest.mark.parametrize(
    "env",
    [
        {"CC": "gcc -fuse-ld=gold"},
        {"CC": "", "LDFLAGS": "-L'/a b' -fuse-ld=gold -Wl,-rpath,'$ORIGIN'\r\n"},
        {"CC": "gcc -fuse-ld=bfd", "LDFLAGS": "-fuse-ld=gold"},
    ],
)
def test_default_command(env):
    need("ld.gold")
    (line,) = run(tool("flags"), env=env).stdout.splitlines()
    assert "-Wl,--rosegment" in line.split()


@pytest.mark.parametrize("command", ["clang -Werror -Wl,-z,now", "clang++ -Werror -std=c++17 -O2"])
def test_whole_compiler_flags(command):
    need(command.split()[0], "ld.lld")
    assert "hugealign-lld.ld" in run(tool("flags"), *command.split(), "-fuse-ld=lld").stdout


def test_environment_is_not_run_as_a_command(tmp_path):
    done = run(tool("flags"), env={"LDFLAGS": "$(touch x)"}, cwd=tmp_path, status=2)
    assert "cannot split" in done.stderr and not list(tmp_path.iterdir())


def test_output_file_of_the_command_is_left_alone(tmp_path):
    (tmp_path / "server").write_text("precious")
    assert "max-page-size" in run(tool("flags"), "gcc", "-MD", "-o", "server", cwd=tmp_path).stdout
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    "command, status, words",
    [
        (["gcc", "-m32"], 1, "not 64-bit"),
        (["clang", "--target=x86_64-freebsd"], 1, "not Linux"),
        ([ARM_CC], 1, "was built for x86_64"),
        (["gcc", "-fuse-ld=none"], 2, "-fuse-ld=none"),
    ],
)
def test_unusable_command(command, status, words):
    need(command[0])
    done = run(tool("flags"), "--", *command, status=status)
    assert done.stdout == "" and words in done.stderr


def test_unknown_linker(tmp_path):
    (tmp_path / "ld").write_text("#!/bin/sh\necho another linker\n")
    (tmp_path / "ld").chmod(0o755)
    assert "none of bfd" in run(tool("flags"), "gcc", f"-B{tmp_path}", status=1).stderr
