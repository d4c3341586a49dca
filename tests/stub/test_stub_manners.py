"""By every way in, the stub obeys the user and leaves the process as a loader would."""

import os
import re
import shutil

import pytest

from support.commands import (
    FIXTURES,
    HUGE,
    NO_BUDGET,
    need,
    need_root,
    run,
    running,
    tool,
)
from support.machine import need_method
from support.programs import (
    LINKERS,
    assembly_file,
    compiled,
    copy_on_small_pages,
    helper,
    hugealign_flags,
    link,
    link_library,
    link_packed,
    probe,
)
from support.needrestart import flagged_by_needrestart, watched_directory
from support.witness import parse_smaps, smaps_of

WAYS = ["linked", "patched", "run"]


def arrange(way, path, build=link):
    """Builds PATH, set to copy, and returns the command prefix that this way in needs."""
    build(path, compiled(FIXTURES / "rodata.c"), aligned=way == "linked")
    if way == "run":
        return [tool("run"), "--code=preload", "--"]
    run(tool("patch"), "--in-place", "--options=copy", path)
    return []


@pytest.mark.parametrize("way", WAYS)
def test_child_forked_while_the_stub_works_can_use_the_loader(tmp_path, way):
    need_method("copy")
    through = arrange(way, tmp_path / "lib.so", link_library)
    forker = helper("fork_during_open", "gcc", "-pthread")
    run(*through, forker, tmp_path / "lib.so", env={"HUGEALIGN": "copy"})


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("change", ["title", "clearenv", "drop-root", "title drop-root"])
def test_variable_reaches_a_library_that_is_opened_late(public, way, change):
    need_method("copy")
    if "drop-root" in change:
        need_root()
    library = public / "lib.so"
    through = arrange(way, library, link_library)
    for options in ("copy", "off", "file"):
        steps = *change.split(), f"open={library}"
        report = probe(helper("probe"), options, *steps, through=through, of=library)
        assert ("memfd" in report.code.backings) == (options == "copy")


@pytest.mark.parametrize("way", ["linked", "patched"])
def test_no_copy_where_the_variable_cannot_be_known(tmp_path, way):
    library = tmp_path / "lib.so"
    arrange(way, library, link_library)
    run(tool("patch"), "--in-place", "--options=copy,log", library)
    report = probe(helper("probe"), "off", "title", "clearenv", f"open={library}", of=library)
    assert "memfd" not in report.code.backings
    assert "copy: environment overwritten" in report.stderr


def calls_after_loading(*command):
    """The names of the system calls from when the last program's loader has finished."""
    trace = run("strace", *command, env={"HUGEALIGN": "off"}).stderr
    calls = re.findall(r"^(\w+)\(", trace, re.M)
    return calls[len(calls) - calls[::-1].index("prlimit64") :]


@pytest.mark.parametrize("way", WAYS)
def test_off_makes_no_system_call(tmp_path, way):
    need("strace")
    through = arrange(way, tmp_path / "treated")
    plain = link(tmp_path / "plain", aligned=False)
    assert calls_after_loading(*through, tmp_path / "treated") == calls_after_loading(plain)


@pytest.mark.parametrize("way", ["linked", "patched"])
def test_off_makes_no_system_call_in_a_library(tmp_path, way):
    need("strace")
    arrange(way, tmp_path / "treated.so", link_library)
    link_library(tmp_path / "plain.so", aligned=False)
    treated, plain = (
        set(calls_after_loading(helper("probe"), f"open={tmp_path / name}"))
        for name in ("treated.so", "plain.so")
    )
    assert treated <= plain | {"mprotect"}  # the loader's own, for the gaps of an aligned file


@pytest.mark.parametrize("options", ["libs,copy", "libs,file,log"])
def test_cost_is_linear_in_the_number_of_libraries(tmp_path, options):
    need_method("copy")
    size = 2 * HUGE + 65536
    source = assembly_file(tmp_path / "code.s", f".text\n.fill {size},1,0")
    run("gcc", "-shared", source, "-o", tmp_path / "lib.so")
    for i in range(100):
        run("cp", "--sparse=always", tmp_path / "lib.so", tmp_path / f"lib{i}.so")
    program = helper("many_libraries", "gcc", *hugealign_flags("--manual"))
    few, many = (
        int(run(program, count, f"{options},{NO_BUDGET}", cwd=tmp_path).stdout.split()[0])
        for count in (10, 100)
    )
    assert few < many <= 15 * few


@pytest.mark.parametrize("linker", LINKERS)
def test_touching_mappings_lead_from_the_code_to_the_header(tmp_path, linker):
    """That is how Breakpad finds a module and its build id."""
    need_method("file")
    program = link(tmp_path / "program", linker=linker)
    report = probe(program, "file")
    mappings = parse_smaps(report.stdout)
    at = mappings.index(report.code.mappings[0])
    while mappings[at - 1].end == mappings[at].start and mappings[at - 1].path == str(program):
        at -= 1
    assert mappings[at].offset == 0 and report.code.coverage >= 0.99


def test_widened_code_stays_one_mapping(tmp_path):
    """libunwind 1.6 loses its way in two."""
    need_method("file")
    program = copy_on_small_pages(link_packed(tmp_path / "linked"), tmp_path / "program")
    for _ in ("cold", "warm"):
        code = probe(program, "file,widen").code
        assert code.coverage == 1 and len(code.mappings) == 1


@pytest.mark.parametrize("linker", LINKERS)
def test_needrestart_sees_that_a_copied_library_was_replaced(linker):
    need_method("copy")
    with watched_directory() as home:
        library = link_library(home / "lib.so", linker=linker)
        with running(helper("probe"), f"open={library}", "wait", env={"HUGEALIGN": "copy"}) as p:
            assert "/memfd:hugealign" in smaps_of(p.pid)
            assert not flagged_by_needrestart(p.pid)
            os.rename(shutil.copy(library, home / "new"), library)
            assert flagged_by_needrestart(p.pid)


def test_small_library_gets_no_huge_page(tmp_path):
    need_method("copy")
    source = assembly_file(tmp_path / "code.s", ".text\n.fill 17408,1,0")
    library = tmp_path / "small.so"
    run("gcc", "-shared", source, "-Wl,-z,max-page-size=0x200000", "-o", library)
    opener = helper("probe")
    done = run(tool("run"), "--options=copy", opener, f"open={library}", "smaps")
    assert str(library) in done.stdout and "memfd:hugealign" not in done.stdout


def test_size_of_hugetlb_goes_with_its_list_of_methods(program):
    need_method("copy")
    run(tool("patch"), "--in-place", "--options=hugetlb=64K", program)
    assert probe(program, "copy,require").code.coverage >= 0.99


def test_manual_form_is_known_to_run_and_status(tmp_path):
    program = link(tmp_path / "program", "-static", stub=("--manual",))
    done = run(tool("run"), "--code=preload", "--options=require", program, status=125)
    assert "ignores HUGEALIGN" in done.stderr
    with running(copy_on_small_pages(program, tmp_path / "small"), "wait") as process:
        assert "has the manual form" in run(tool("status"), process.pid).stdout


def test_sanitized_child_that_sets_its_own_options():
    sanitized = helper("probe", "gcc", "-fsanitize=address")
    script = f"ASAN_OPTIONS=detect_leaks=0 exec {sanitized} call"
    assert "checksum" in run(tool("run"), "--code=preload", "sh", "-c", script).stdout
