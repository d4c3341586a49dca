"""If a gate passes, the program starts and has the form that was asked for."""

import os
import re
import shutil
from xml.etree import ElementTree

import pytest

from support.commands import BUILD, check, need, run, tool
from support.programs import LINKERS, helper, hugealign_flags, link, link_flags, probe, use_linker
from support.machine import need_method

pytestmark = pytest.mark.tools
FORMS = {"stub": (), "layout": ("--no-stub",), "manual": ("--manual",)}


@pytest.fixture(scope="module")
def small_gate(tmp_path_factory):
    directory = tmp_path_factory.mktemp("gate")
    source = BUILD / "tools/integrations/dropin/hugealign-gate.c"
    run("cc", "-Wall", "-Wextra", "-Werror", source, "-o", directory / "gate")
    return directory / "gate"


@pytest.fixture
def rules_of(small_gate):
    """hugealign-check's rules, with which the small gate must agree."""

    def judge(path, *arguments):
        entry = check(path, *arguments)
        run(small_gate, *arguments, path, status=0 if entry["ok"] else 1)
        return entry["rules"]

    return judge


@pytest.mark.quick
@pytest.mark.parametrize("built", FORMS)
def test_form(tmp_path, rules_of, built):
    path = link(tmp_path / "p", stub=FORMS[built])
    for asked in FORMS:
        wrong = {"no-stub"} if built == "layout" else {"wrong-form"}
        assert rules_of(path, f"--form={asked}") == (set() if asked == built else wrong)


@pytest.mark.parametrize("linker", LINKERS)
def test_archive_left_off(tmp_path, rules_of, linker):
    path = link(tmp_path / "p", linker=linker, without="libhugealign")
    assert "no-stub" in rules_of(path, "--form=stub")
    with pytest.raises(AssertionError, match="hugealign_start"):
        link(path, linker=linker, stub=("--options=file",), without="libhugealign")


@pytest.mark.parametrize("linker", LINKERS)
def test_options_of_one_link(tmp_path, rules_of, linker):
    stub = ("--options", " Copy ,", "--options=log")
    again = link_flags(linker, stub)
    path = link(tmp_path / "p", *again, "-Wl,--gc-sections", linker=linker, stub=stub)
    assert rules_of(path, "--form=stub") == set()
    assert run("readelf", "-nW", path).stdout.count("hugealign") == 4  # the section, and 3 notes
    need_method("copy")
    assert "[copy]" in probe(path, None).stderr
    run(tool("patch"), "--in-place", "--options=off", path)
    assert probe(path, None).stderr == ""


def test_misspelt_option(tmp_path, rules_of):
    flags = [flag.replace("=file", "=fiel") for flag in hugealign_flags("--options=file")]
    assert rules_of(link(tmp_path / "p", *flags, aligned=False)) == {"bad-options"}


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-no-pie", "-static", "-pie"])
def test_page_size_above_the_usual_address(tmp_path, rules_of, linker, kind):
    command = "gcc", *use_linker(linker), kind
    flags = hugealign_flags("--page-size=32M", "--", *command)
    path = link(tmp_path / "p", kind, *flags, linker=linker, aligned=False)
    assert rules_of(path, "--page-size=32M") == {"small-text"}
    assert ("DYN" in run("readelf", "-h", path).stdout) == (kind == "-pie")
    run(path)


def test_address_zero(tmp_path, rules_of):
    path = link(tmp_path / "p", "-no-pie", *hugealign_flags("--page-size=32M"), aligned=False)
    assert "address-zero" in rules_of(path, "--page-size=32M")
    assert "address-zero" in check(path, "--min-coverage=0")["rules"]


def test_code_that_patchelf_left_unexecutable(tmp_path, rules_of):
    need("patchelf")
    path = link(tmp_path / "p", linker="gold")
    run("patchelf", "--set-rpath", "/long" * 200, path)
    if run(path, status=None).returncode == 0:
        pytest.skip("this patchelf does not have the fault of 0.14")
    assert "entry" in rules_of(path, "--form=stub")
    assert "error entry" in run(tool("check"), tmp_path, status=1).stdout


@pytest.mark.quick
def test_small_helper_in_a_directory(tmp_path, program):
    shutil.copy(helper("launch"), tmp_path / "innocent")
    shutil.copy(helper("launch", "gcc", *hugealign_flags()), tmp_path / "helper")
    said = run(tool("check"), "--form=stub", tmp_path).stdout
    assert re.findall(r"/(\w+): ok.*\n  warning (\S+):", said) == [("helper", "small-text")]
    assert "error small-text" in run(tool("check"), "--fatal-warnings", tmp_path, status=1).stdout
    program.unlink()
    assert "no file to judge" in run(tool("check"), tmp_path, status=2).stderr


@pytest.mark.quick
def test_each_named_hard_link_is_judged(tmp_path, program):
    os.link(program, tmp_path / "twin")
    assert run(tool("check"), program, tmp_path / "twin", program).stdout.count(": ok") == 2
    assert run(tool("check"), tmp_path).stdout.count(": ok") == 1


@pytest.mark.quick
def test_failure_with_full_coverage_says_why(tmp_path):
    path = link(tmp_path / "p", stub=FORMS["layout"])
    first = run(tool("check"), "--form=stub", path, status=1).stdout.splitlines()[0]
    assert "FAILED: it breaks no-stub, although 100.0%" in first


@pytest.mark.quick
def test_ci_formats_hide_nothing(tmp_path):
    names = [f"p{i}" for i in range(12)]
    for name in names:
        shutil.copy(helper("launch"), tmp_path / name)
    lines = run(tool("check"), "--format=github", *names, cwd=tmp_path, status=1).stdout.split("\n")
    assert lines[0].startswith("::error ") and all(f"%0A{name}: " in lines[0] for name in names)
    report = run(tool("check"), "--format=junit", "missing", cwd=tmp_path, status=2).stdout
    assert "No such file" in ElementTree.fromstring(report).find(".//error").text
