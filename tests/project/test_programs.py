"""What all programs have in common."""

import re

import pytest

from support.commands import TOP, run, tool

pytestmark = [
    pytest.mark.quick,
    pytest.mark.tools,
    pytest.mark.parametrize(
        "name", "bench check collapse doctor flags order patch run service status".split()
    ),
]


def trouble(name):
    return 125 if name == "run" else 2


def test_version(name):
    version = re.search(r"\bversion: '(.*)'", (TOP / "meson.build").read_text())[1]
    assert run(tool(name), "--version").stdout == f"hugealign-{name} {version}\n"


def test_help_and_man_page_list_the_same_options(name):
    in_help = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(tool(name), "--help").stdout, re.M)
    page = (TOP / f"docs/man/hugealign-{name}.1.scd").read_text()
    assert in_help[:-2] == re.findall(r"^(?:\*-\w\*, )?\*(--[\w-]+)\*", page, re.M)
    assert in_help[-2:] == ["--help", "--version"]


@pytest.mark.parametrize("argument", ["--nonsense", "-Z"])
def test_unknown_option(name, argument):
    done = run(tool(name), argument, status=trouble(name))
    assert done.stdout == "" and done.stderr.startswith(f"hugealign-{name}: {argument}: unknown")


def test_long_option_with_one_dash(name):
    done = run(tool(name), "-help", status=trouble(name))
    assert done.stdout == "" and "-help: a long option takes two dashes" in done.stderr


def test_failed_write_fails_the_run(name):
    with open("/dev/full", "w") as full:
        assert (
            "No space left" in run(tool(name), "--help", stdout=full, status=trouble(name)).stderr
        )
