"""Options, reports and hugealign.h."""

import re

import pytest

from support.commands import BUILD, FIXTURES, MIB, need, run
from support.machine import need_method
from support.programs import (
    assembly_file,
    compiled,
    copy_on_small_pages,
    helper,
    link,
    link_flags,
    link_library,
    probe,
)

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    need_method("copy")
    return link(tmp_path_factory.mktemp("options") / "linked")


@pytest.fixture
def small(linked, tmp_path):
    return copy_on_small_pages(linked, tmp_path / "small")


@pytest.mark.parametrize(
    "options, backings",
    [
        (None, {"file"}),
        ("copy,file", {"memfd"}),
        ("file,copy,no-file", {"memfd"}),
        ("no-file", set()),
        ("off", set()),
        ("off,require,log,lgo", set()),
        ("off,no-off,copy", {"memfd"}),
        ("hugetlb=1G,copy", {"memfd"}),
        (' "Copy" ,, BUDGET = 0 ms\r\n', {"memfd"}),
    ],
)
def test_words_reach_the_stub(small, options, backings):
    """The grammar itself is tested in test_options.py."""
    if options is None:
        need_method("file")
    report = probe(small, None, env={"HUGEALIGN": options})
    assert (report.code.backings, report.stderr) == (backings, "")


@pytest.mark.parametrize("word", ["lgo", "x" * 5000, "\033[2J%s%n"], ids=len)
def test_unknown_word_gets_one_line_and_is_skipped(small, word):
    report = probe(small, f"{word},copy")
    (line,) = report.stderr.splitlines()
    shown = word.lstrip("\033")[:63]
    assert line.startswith("hugealign: ") and line.endswith(f"{shown}: unknown option, skipped")
    assert report.code.backings == {"memfd"}


def test_log_keeps_a_strange_file_name_on_one_line(small):
    program = small.rename(small.with_name("a\nb%s\033"))
    assert re.fullmatch(
        r"hugealign: .*/a\?b%s\?: 100.0% of 6144 KiB on huge pages \[copy\] in [\d.]+ ms\n",
        run(program, env={"HUGEALIGN": "copy,log"}).stderr,
    )


def test_require_exits_with_the_reason(small, launch):
    done = run(*launch("no-thp"), small, env={"HUGEALIGN": "require"}, status=125)
    (line,) = done.stderr.splitlines()
    assert done.stdout == "" and "require is not met: 0.0%" in line and "THP disabled" in line


def test_require_without_an_eligible_window(tmp_path):
    flags = [flag for flag in link_flags() if "-z," not in flag and "padding" not in flag]
    run("gcc", compiled(FIXTURES / "probe.c"), *flags, "-o", tmp_path / "p")
    done = run(tmp_path / "p", env={"HUGEALIGN": "require"}, status=125)
    assert "no eligible window" in done.stderr


def test_require_never_ends_a_program_from_a_library(tmp_path, launch):
    library = link_library(tmp_path / "l.so")
    report = probe(
        helper("probe"), "require", f"open={library}", of=library, through=launch("no-thp")
    )
    assert report.code.huge == 0


@pytest.mark.parametrize(
    "options, windows",
    [("budget=1", 8), ("budget=0", 12), ("budget=1,no-budget", 12), ("budget=1,require", 12)],
)
def test_budget_ends_after_a_run_of_eight(tmp_path, options, windows):
    need("strace")
    need_method("copy")
    filler = assembly_file(tmp_path / "filler.s", f".text\n.zero {18 * MIB}")
    stalling = ["strace", "-o/dev/null", "-einject=madvise:delay_exit=2000"]
    report = probe(link(tmp_path / "p", filler), f"copy,log,{options}", through=stalling)
    assert report.code.by_backing["memfd"] == windows * 2 * MIB
    assert ("budget spent" in report.stderr) == (windows == 8)


def test_size_that_cannot_be_had_is_reported_with_the_need(small):
    report = probe(small, "hugetlb=1G,copy,log")
    assert "hugetlb: no eligible window, needs 1 x 1048576 KiB" in report.stderr
    report = probe(small, "hugetlb=512K,copy,log")
    assert re.search(
        r"hugetlb: no huge page at \w+ \(errno 22\), needs 12 x 512 KiB", report.stderr
    )
    assert report.code.coverage >= 0.99
    report.assert_log_is_true()


def test_libs_treats_libraries_that_have_no_stub(tmp_path):
    need_method("copy")
    library = link_library(tmp_path / "libbig.so", stub=["--no-stub"])
    run(
        "gcc",
        compiled(FIXTURES / "probe.c"),
        *link_flags(),
        "-Wl,--no-as-needed",
        library,
        "-o",
        tmp_path / "p",
    )
    assert "memfd" not in probe(tmp_path / "p", "copy", of=library).code.backings
    report = probe(tmp_path / "p", "copy,libs,log", of=library)
    assert report.code.coverage >= 0.99 and report.code.backings == {"memfd"}
    report.assert_log_is_true("libbig.so")


def test_library_under_dlopen_and_dlclose(tmp_path, method):
    library = link_library(tmp_path / "l.so", without="padding")
    cycles = [f"open={library}", "close"] * 20
    before, after = (
        run(helper("probe"), *steps, "state", "smaps", env={"HUGEALIGN": method}).stdout
        for steps in (cycles[:2], cycles)
    )
    assert "l.so" not in after
    assert before.count("VmFlags") == after.count("VmFlags")
    assert "descriptors 0 1 2\n" in after
    assert probe(helper("probe"), method, *cycles[:-1], of=library).code.coverage >= 0.99


@pytest.mark.parametrize("second", ["file", "copy"])
def test_second_run_changes_nothing(tmp_path, second):
    need("strace")
    need_method("copy")
    program = link(tmp_path / "p", stub=["--manual"], without="padding")
    once = probe(program, None, "apply=copy", through=["strace"])
    twice = probe(program, None, "apply=copy", f"apply={second},require", through=["strace"])
    for call in ("memfd_create(", "MREMAP_FIXED"):
        assert twice.stderr.count(call) == once.stderr.count(call) > 0
    assert twice.result["status"] == 0 and twice.code.coverage == 1
    twice.assert_result_is_true()


def test_manual_form_waits_for_the_call_and_ignores_the_environment(tmp_path, launch):
    need_method("copy")
    program = copy_on_small_pages(link(tmp_path / "l", stub=["--manual"]), tmp_path / "p")
    idle = probe(program, "copy", "query")
    assert (idle.result["status"], idle.code.huge) == (-1, 0)
    applied = probe(program, "off", "apply=copy")
    assert applied.code.coverage >= 0.99 and applied.stderr == ""
    applied.assert_result_is_true()
    refused = probe(program, None, "apply=require", through=launch("no-thp"))
    assert refused.result["status"] == -1 and "THP disabled" in refused.stdout
    refused.assert_result_is_true()


def test_environment_has_the_last_word_in_the_automatic_form(small):
    assert probe(small, "off", "apply=no-off,copy").code.huge == 0


def test_only_our_names_are_visible(tmp_path):
    names = run(
        "nm", "-gj", "--defined-only", BUILD / "tools/runtime/libhugealign.a"
    ).stdout.split()
    assert "hugealign_apply" in names
    assert all(name.startswith("hugealign_") for name in names if not name.endswith(":"))
    assert "hugealign" not in run("nm", "-Dj", link_library(tmp_path / "l.so")).stdout


def test_result_keeps_its_layout():
    source = """#include <hugealign.h>
    #include <stddef.h>
    typedef struct hugealign_result r;
    int fixed[sizeof(r) == 640 && offsetof(r, verified) == 64
              && offsetof(r, message) == 128 ? 1 : -1];
    """
    for language in (["-xc", "-std=c89"], ["-xc++", "-std=c++98"]):
        run(
            "gcc",
            *language,
            "-pedantic-errors",
            "-fsyntax-only",
            "-",
            input=source,
            env={"CPATH": FIXTURES / "../../tools/runtime/include"},
        )
