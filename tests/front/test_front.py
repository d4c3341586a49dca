"""The dispatcher."""

import re
import shutil

import pytest

from support.commands import BUILD, TOP, run, tool

pytestmark = [pytest.mark.quick, pytest.mark.tools]
FRONT = BUILD / "tools/hugealign"


def listed():
    return re.findall(r"^  ([a-z]+)  ", run(FRONT).stdout, re.M)


def test_it_lists_every_program_by_task():
    built = {path.name for path in (BUILD / "tools").glob("hugealign-*") if path.is_file()}
    assert built <= {f"hugealign-{name}" for name in listed()}
    assert run(FRONT).stdout == run(FRONT, "--help").stdout == run(FRONT, "help").stdout
    assert len(re.findall(r"^\w.*:\n  \w", run(FRONT).stdout, re.M)) == 3


def test_man_page_has_the_same_subcommands():
    page = (TOP / "docs/man/hugealign.1.scd").read_text()
    assert re.findall(r"^\*([a-z]+)\*\n\t", page, re.M) == listed()


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("check", ["--help"]),
        ("status", ["--nonsense"]),
        ("run", ["--options=off", "sh", "-c", 'printf "<%s>" "$@"; exit 7', "", "", "a b", "--"]),
    ],
)
def test_subcommand_is_exactly_its_program(name, arguments):
    direct = run(tool(name), *arguments, status=None)
    done = run(FRONT, name, *arguments, status=direct.returncode)
    assert (done.stdout, done.stderr) == (direct.stdout, direct.stderr) != ("", "")


def test_help_of_a_subcommand():
    assert run(FRONT, "help", "patch").stdout == run(tool("patch"), "--help").stdout


def test_two_dashes_are_short_for_the_launcher(tmp_path):
    shutil.copy(FRONT, tmp_path)
    (tmp_path / "hugealign-run").symlink_to(shutil.which("echo"))
    done = run(tmp_path / "hugealign", "--", "make", "--help")
    assert done.stdout == "-- make --help\n"


def test_it_takes_the_program_beside_it_and_not_one_on_path(tmp_path):
    (tmp_path / "link").symlink_to(FRONT)
    assert run(tmp_path / "link", "check", "--version").stdout.startswith("hugealign-check ")
    alone = shutil.copy(FRONT, tmp_path)
    done = run(alone, "check", status=2, env={"PATH": BUILD / "tools"})
    assert f"{tmp_path}/hugealign-check is not installed" in done.stderr


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("stauts", "status"),
        ("sttus", "status"),
        ("Status", "status"),
        ("doc", "doctor"),
        ("rnu", "run"),
        ("services", "service"),
        ("benchmark", "bench"),
        ("chekc", "check"),
        ("xyz", None),
        ("", None),
        ("../" * 1000, None),
    ],
    ids=lambda word: str(word)[:10],
)
def test_suggestion(typed, meant):
    done = run(FRONT, typed, status=2)
    assert "is not a subcommand" in done.stderr and done.stdout == ""
    assert re.findall(r"Did you mean '(\w+)'", done.stderr) == ([meant] if meant else [])


def test_command_without_the_dashes():
    assert "hugealign -- sleep" in run(FRONT, "sleep", "100", status=2).stderr
