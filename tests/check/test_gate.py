"""If a gate passes, the program starts and has the form that was asked for."""

import json
import os
import re
import shutil
from xml.etree import ElementTree

import pytest

from support.commands import BUILD, HUGE, TOP, check, need, need_file, run, tool
from support.programs import LINKERS, helper, hugealign_flags, link, link_flags, probe, use_linker
from support.machine import need_method
from support.synthetic import RX, segment, write_elf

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


# Built in, asked for, and whether that passes.
OPTION_CASES = [
    ("file,heap", " Heap , file", True),
    ("file,copy,heap,log", "file,heap", True),
    ("log", "file", True),
    ("heap,no-heap", "heap,no-heap", True),
    ("hugetlb=2M,spare=1G", "spare=1024M,hugetlb", True),
    ("file", "file,heap", False),
    ("file,heap", "file,shared", False),
    ("file,heap", "pack", False),
    ("heap,no-heap", "heap", False),
    ("file,heap,off", "file,heap", False),
    ("copy", "file", False),
    ("file", "file,copy", False),
    ("file,copy", "no-copy", False),
    ("file,copy", "file,no-copy", False),
    ("spare=1G", "spare=0", False),
    ("hugetlb=1G", "hugetlb=2M", False),
    ("budget=5", "budget=50", False),
]


@pytest.mark.quick
@pytest.mark.parametrize("built_in, asked, passes", OPTION_CASES)
def test_asked_options(tmp_path, rules_of, built_in, asked, passes):
    path = link(tmp_path / "p", stub=(f"--options={built_in}",))
    assert rules_of(path, f"--options={asked}") == (set() if passes else {"missing-option"})


def test_asked_options_need_a_stub_and_a_dynamic_program(tmp_path, rules_of):
    path = link(tmp_path / "p", stub=FORMS["layout"])
    assert rules_of(path, "--options=file") == {"no-stub"}
    for kind in ("-static", "-static-pie", "-shared"):
        link(path, kind, stub=("--options=shared",))
        lost = set() if kind == "-shared" else {"missing-option"}
        assert rules_of(path, "--options=shared") == {"idle-heap"} | lost
        assert rules_of(path, "--fatal-warnings") == {"idle-heap"}


@pytest.mark.parametrize("word", ["heap", "shared", "pack"])
def test_option_without_its_code(tmp_path, rules_of, word):
    path = link(tmp_path / "p", stub=("--options=file,copy,log",))
    forged = word.encode().ljust(13, b"\0")
    path.write_bytes(path.read_bytes().replace(b"file,copy,log", forged))
    assert rules_of(path, f"--options={word}") == {"lost-heap"}


@pytest.mark.quick
@pytest.mark.parametrize(
    "arguments",
    [["--options="], ["--options=,"], ["--options=fiel"], ["--options=file", "--form=layout"]],
)
def test_mistake_in_the_asked_options(program, small_gate, arguments):
    for gate in (tool("check"), small_gate):
        run(gate, *arguments, program, status=2)


def test_small_gate_never_passes_an_order(tmp_path, program, small_gate):
    (tmp_path / "hot.txt").write_text("main\n")
    order = f"--order={tmp_path}/hot.txt"
    assert "FAILED: order" in run(small_gate, order, program, status=1).stdout
    flags = run(tool("flags"), order, cwd=tmp_path).stdout.split()
    run(small_gate, order, link(tmp_path / "ordered", *flags, aligned=False), status=77)


@pytest.mark.quick
def test_archives_and_other_platforms_are_named_and_not_judged(tmp_path, program):
    for kind in ("tar", "gztar", "bztar", "xztar", "zip"):
        shutil.make_archive(tmp_path / "release", kind, TOP / "linker-scripts")
    foreign = write_elf(tmp_path / "lib32.so", [segment(RX, 4096, 2 * HUGE)], bits=32, machine=3)
    done = run(tool("check"), "--form=stub", "--format=json", tmp_path)
    skipped = json.loads(done.stdout)["skipped"]
    assert (skipped["archive"], skipped["other_platform"], skipped["not_elf"]) == (5, 1, 0)
    assert done.stderr.count("/release.") == 5 and "lib32.so" in done.stderr
    run(tool("check"), "--form=stub", foreign, status=77)
    run(tool("check"), "--form=stub", foreign, helper("launch"), status=1)


def test_fix_after_bolt_works(tmp_path):
    bolt = need_file("/usr/lib/llvm-*/bin/llvm-bolt")
    source = TOP / "docs/examples/server.c"
    run("cc", "-O1", source, "-Wl,-q", *hugealign_flags(), "-o", tmp_path / "linked")
    run(bolt, "linked", "-o", "bolted", cwd=tmp_path)
    (finding,) = check(tmp_path / "bolted", "--form=stub")["findings"]
    arguments = finding["fix"].rpartition(": ")[2].split()
    assert check(tmp_path / "bolted", "--form=stub", *arguments)["ok"] and int(arguments[1]) > 90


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
