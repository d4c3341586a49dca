"""What people hand to hugealign-check: files of the wrong kind, and values as they type them."""

import os

import pytest

from support.commands import MIB, check, need, run, tool, tool_json
from support.programs import halves
from support.synthetic import R, RX, good_layout, segment, write_elf

pytestmark = [pytest.mark.quick, pytest.mark.tools]


def refusal(path):
    done = run(tool("check"), path, status=2)
    assert done.stdout == "" and done.stderr.startswith(f"hugealign-check: {path}: ")
    return done.stderr


@pytest.mark.parametrize(
    "contents, words",
    [
        (None, "No such file"),
        (b"", "is empty"),
        (b"hello", "not an ELF file"),
        (b"#!/bin/sh\n", "is a script"),
        (b"#! /bin/bash\n\n# p - temporary wrapper script for .libs/p\n", "libtool wrapper"),
        (b"!<arch>\n", "static library"),
        (b"\x7fELF\2\1\1", "truncated"),
        (b"\x7fELF\7" + bytes(100), "damaged"),
    ],
)
def test_file_of_another_kind(tmp_path, contents, words):
    if contents is not None:
        (tmp_path / "f").write_bytes(contents)
    assert words in refusal(tmp_path / "f")


def test_object_file():
    assert "object file" in refusal(halves()[0])


@pytest.mark.parametrize(
    "command",
    [["objcopy", "--only-keep-debug", "program", "debug"], ["eu-strip", "-f", "debug", "program"]],
    ids=lambda command: command[0],
)
def test_debug_only_file(program, command):
    need(command[0])
    run(*command, cwd=program.parent)
    assert "only debug information" in refusal(program.parent / "debug")


@pytest.mark.parametrize("size", [100, 4096, 3 * MIB, -1])
def test_truncated_file(program, size):
    os.truncate(program, size % program.stat().st_size)
    assert "truncated" in refusal(program)


@pytest.mark.parametrize(
    "layout, words",
    [
        ([segment(RX, 0, 4096, memsz=1)], "larger in the file"),
        ([segment(RX, 0, 8192), segment(R, 4096, 1)], "starts below"),
        ([segment(RX, 2**64 - 4096, 8192, 0)], "top of the address space"),
        ([segment(R, 0, 4096)], "no executable segment"),
    ],
)
def test_impossible_layout(tmp_path, layout, words):
    assert words in refusal(write_elf(tmp_path / "f", layout))


@pytest.fixture
def good(tmp_path):
    return write_elf(tmp_path / "good", good_layout())


def test_one_bad_file_hides_no_other(good, tmp_path):
    first, second = tool_json("check", tmp_path / "missing", good, status=2)["files"]
    assert not first["ok"] and "No such file" in first["error"] and second["ok"]


@pytest.mark.parametrize(
    "size",
    [
        "4M",
        "4m",
        "4MB",
        "4MiB",
        "4 MiB",
        " 4mib\r",
        "4096kB",
        "4096K",
        "4194304",
        "0x400000",
        "4.0M",
    ],
)
def test_size_spellings(good, size):
    assert "multiple of 0x400000" in check(good, "--page-size", size)["findings"][0]["message"]


@pytest.mark.parametrize(
    "percent, ok",
    [
        ("50", True),
        ("50%", True),
        (" 50 % ", True),
        ("50,5", False),
        ("50.001", False),
        ("0.6%", True),
    ],
)
def test_percent_spellings(tmp_path, percent, ok):
    layout = [segment(R, 0, MIB), segment(RX, MIB, 4 * MIB), segment(R, 5 * MIB, 2 * MIB)]
    assert check(write_elf(tmp_path / "f", layout), "--min-coverage", percent)["ok"] == ok


@pytest.mark.parametrize(
    "argument, words",
    [
        ("--page-size=3M", "not a power of two"),
        ("--page-size=2", "is 2 bytes"),
        ("--page-size=2.048k", "not a size"),
        ("--page-size=-2M", "not a size"),
        ("--page-size=2 0M", "not a size"),
        ("--page-size=18446744073711648768", "not a size"),
        ("--min-coverage=0.99", "write 99% or 0.99%"),
        ("--min-coverage=101", "from 0 to 100"),
        ("--min-coverage=nan", "from 0 to 100"),
        ("--min-coverage=", "from 0 to 100"),
        ("--ignore=text", "none of load-align, text-start"),
        ("--format=xml", "none of text, json"),
        ("--format", "needs a value"),
        ("--map=1", "takes no value"),
    ],
)
def test_bad_value(good, argument, words):
    assert words in run(tool("check"), good, argument, status=2).stderr


def test_rule_lists_and_spellings(good):
    assert check(good, "--page-size=4M", "--ignore", "Load_Align, text-start,text-tail")["ok"]


def test_quiet_prints_failures_alone(good):
    assert run(tool("check"), "-q", good).stdout == ""
    assert "no-stub" in run(tool("check"), "-q", "--require-stub", good, status=1).stdout
