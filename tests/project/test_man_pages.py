"""Each man page has its program's flags, and no others."""

import re

import pytest

from support.commands import BUILD, TOP, run

pytestmark = [pytest.mark.quick, pytest.mark.tools]
PAGES = {path.name.removesuffix(".1.scd"): path for path in (TOP / "docs/man").glob("*.1.scd")}
# These stand once, in the page of hugealign.
COMMON = {"-h", "--help", "-V", "--version", "--complete"}


def documented_flags(page):
    """Those in the heads of the entries under OPTIONS."""
    (section,) = re.findall(r"^# OPTIONS\n(.*?)^# ", page.read_text(), re.M | re.S)
    heads = "".join(re.findall(r"^\*-.*\n(?=\t)", section, re.M))
    return re.findall(r"\*(--?\w[\w-]*)", heads)


def test_every_program_has_a_page():
    assert {p.name for p in (BUILD / "tools").glob("hugealign*") if p.is_file()} == set(PAGES)


@pytest.mark.parametrize("name", sorted(PAGES))
def test_flags(name):
    table = run(BUILD / "tools" / name, "--complete").stdout
    flags = set(re.findall(r"^-[\w-]+", table, re.M))
    assert flags >= COMMON - {"--complete"}
    expected = COMMON if name == "hugealign" else flags - COMMON
    assert sorted(documented_flags(PAGES[name])) == sorted(expected)


def test_no_line_ends_in_the_name_of_a_cxx_compiler():
    """scdoc reads ++ at the end of a line as a line break, and drops it."""
    for page in (TOP / "docs/man").glob("*.scd"):
        assert not re.findall(r"\b(?:g|clang|[cC])\+\+$", page.read_text(), re.M), page
