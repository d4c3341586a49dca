"""The man pages of the stub, the checker and the patcher hold what the source has, and no more."""

import re

import pytest

from support.commands import TOP, run, tool, tool_json
from support.manual import bold_words, keys_of, section_of, terms_in
from support.programs import link

pytestmark = pytest.mark.quick


def in_source(path, pattern):
    return sorted(re.findall(pattern, (TOP / "tools" / path).read_text()))


def test_option_words():
    said = run(tool("flags"), "--options=?", status=2).stderr
    words = set(re.findall(r"[a-z]+", re.search("with commas: (.*)", said)[1]))
    assert sorted(terms_in("hugealign.7", "OPTIONS")) == sorted(words)


def test_kinds_of_window():
    kinds = in_source("lib/elf/predict.c", r'\[WINDOW_\w+\] = "(\w+)"')
    assert sorted(terms_in("hugealign.7", "WINDOWS")) == kinds


def test_causes_of_the_log():
    documented = re.findall(r"^\*(.*)\*\n\t", section_of("hugealign.7", "THE LOG"), re.M)
    assert sorted(documented) == in_source("runtime/stub/outcome.h", r'X\(CAUSE_.*"(.+)"')


@pytest.mark.parametrize("severity, part", [("ERROR", 0), ("WARNING", 1)])
def test_rules(severity, part):
    rules = in_source("programs/check/rules.h", rf'X\(RULE_\w+, "([\w-]+)", {severity}')
    text = section_of("hugealign-check.1", "RULES").split("These are warnings")[part]
    assert sorted(re.findall(r"^\*(.*)\*\n\t", text, re.M)) == rules
    listed = re.findall(r"(?:Errors|Warnings): ([^.]*)", run(tool("check"), "--help").stdout)[part]
    assert sorted(re.findall(r"[\w-]+", listed)) == rules


@pytest.mark.parametrize("name", ["check", "flags", "patch"])
def test_flags(name):
    flags = set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(tool(name), "--help").stdout, re.M))
    documented = {word for word in terms_in(f"hugealign-{name}.1", "OPTIONS") if "--" in word}
    assert documented == flags - {"--help", "--version"}


def test_json_keys(tmp_path):
    (tmp_path / "hot").write_text("step7\n")
    order = f"--order={tmp_path}/hot"
    flags = run(tool("flags"), order, "--", "gcc", cwd=tmp_path).stdout.split()
    path = link(tmp_path / "p", *flags, aligned=False)
    reports = {
        "check": tool_json("check", "--map", "--form=layout", order, path, "no/file", status=2),
        "patch": tool_json("patch", "--dry-run", path),
    }
    for name, report in reports.items():
        assert set(bold_words(section_of(f"hugealign-{name}.1", "JSON"))) == keys_of(report)
