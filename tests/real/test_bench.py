"""The benchmark's own logic. Nothing here depends on how long anything takes."""

import json
import os
import sys
from xml.etree import ElementTree

import pytest

from support.commands import INPUTS, TOP, need, need_file, run
from support.machine import need_method
from support.programs import link

BENCH = TOP / "tests/bench"
MEASURE = ["/usr/bin/python3", BENCH / "measure.py"]
ENV = {"PYTHONPATH": TOP / "tests"}

sys.path.append(str(BENCH))
from counter import Counter  # noqa: E402
from results import compare  # noqa: E402
from turns import held, run_in_turns  # noqa: E402
from workload import Sample  # noqa: E402


def measure(directory, *arguments):
    """The rows against small pages, by arm."""
    need_method("file", "copy")
    run(*MEASURE, "--rounds=1", "--json", directory / "json", *arguments, env=ENV)
    rows = json.loads((directory / "json").read_text())["rows"]
    return {row["arm"]: row for row in rows if row["baseline"] == "small"}


def huge_mib(rows):
    """Without the arm from disk, whose pages are the kernel's choice."""
    return {arm: row["huge_mib"] for arm, row in rows.items() if arm != "disk"}


@pytest.mark.parametrize("stub", [["--no-stub"], []], ids=["plain", "with a stub already"])
def test_command_of_ones_own(tmp_path, stub):
    program = link(tmp_path / "my program", stub=stub)
    rows = measure(tmp_path, f"--command='{program}' call", "--rounds=2", "--svg", tmp_path / "svg")
    assert huge_mib(rows) == {"small": 0, "control": 0, "file": 6, "copy": 6, "file+heap": 6}
    assert all(r["low"] <= r["ratio"] <= r["high"] and r["rounds"] == 2 for r in rows.values())
    assert len(ElementTree.parse(tmp_path / "svg").findall("{*}circle")) == 5


def test_peer_is_loaded_into_the_command(tmp_path, program):
    peer = tmp_path / "<peer>.so"
    marker = tmp_path / "marker"
    (tmp_path / "m.c").write_text(
        "#include <errno.h>\n#include <stdio.h>\n"
        "__attribute__((constructor)) void mark(void) {"
        f' fputs(program_invocation_short_name, fopen("{marker}", "w")); }}'
    )
    run("gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", tmp_path / "m.c", "-o", peer)
    svg = tmp_path / "svg"
    assert peer.name in measure(
        tmp_path, f"--command={program}", "--peer-preload", peer, "--svg", svg
    )
    assert marker.read_text() == program.name
    assert peer.name in [text.text for text in ElementTree.parse(svg).findall("{*}text")]


@pytest.mark.parametrize("workload, mib", [("chain", 16), ("syscalls", 16), ("pgbench", 8)])
def test_workload_has_its_pages(tmp_path, workload, mib):
    need_file("postgresql", INPUTS)
    rows = huge_mib(measure(tmp_path, workload))
    assert rows["file"] == rows["copy"] >= mib and rows["small"] == 0


def test_reach_needs_a_huge_page(tmp_path, launch):
    assert set(measure(tmp_path, "reach")) == {"small", "control", "huge", "packed"}
    done = run(*launch("no-thp"), *MEASURE, "reach", env=ENV, status=1)
    assert "the arm huge lacks the pages" in done.stderr


def test_each_part_of_postgresql_is_huge_in_its_own_arm(tmp_path):
    need_file("postgresql/usr/lib/postgresql/15", INPUTS)
    rows = huge_mib(measure(tmp_path, "pgparts"))
    assert (rows["code"], rows["code+rodata"], rows["code+libc"], rows["all"]) == (6, 8, 8, 10)


def test_memory_of_twenty_compilers(tmp_path):
    need("g++")
    rows = measure(tmp_path, "memory")
    assert rows["file"]["value"] <= 1.05 * rows["file"]["huge_mib"]
    assert rows["copy"]["value"] >= 20 * rows["copy"]["huge_mib"]


def test_arm_without_the_pages_that_it_claims_stops_the_run(launch, program):
    done = run(*launch("no-thp"), *MEASURE, f"--command={program}", env=ENV, status=1)
    assert "lacks the pages that it claims: smaps shows {}" in done.stderr


@pytest.mark.parametrize(
    "argument, cause",
    [
        ("--command=no-such-program", "there is no program no-such-program"),
        ("--command=true", "nothing to gain"),
        ("--command=clang a.c > log", "no shell reads them"),
        ("--command=clang a.c|wc", "no shell reads them"),
        ("--command=A=1 clang", "set variables in front"),
        ("--command= ", "one program"),
        ("--command=clang 'a.c", "no closing quotation"),
        ("--json=/no/such/directory/json", "cannot write"),
        ("--svg=/", "cannot write"),
    ],
)
def test_bad_input_is_refused_before_the_first_round(argument, cause):
    done = run(*MEASURE, argument, env=ENV, status=None)
    assert done.returncode and cause in done.stderr and "round 1" not in done.stderr


def test_missing_temporary_directory_is_refused():
    done = run(*MEASURE, "reach", env=ENV | {"TMPDIR": "/no/such"}, status=2)
    assert "TMPDIR" in done.stderr


def test_program_with_a_library_beside_it(tmp_path):
    library = tmp_path / "app/libsmall.so"
    library.parent.mkdir()
    run("gcc", "-shared", "-xc", "/dev/null", "-o", library)
    flags = f"-L{library.parent}", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-lsmall"
    (tmp_path / "link").symlink_to(link(tmp_path / "app/p", *flags, aligned=False))
    assert huge_mib(measure(tmp_path, f"--command={tmp_path}/link"))["file"] >= 4
    library.unlink()
    done = run(*MEASURE, f"--command={tmp_path}/link", env=ENV, status=1)
    assert "needs libsmall.so" in done.stderr


def test_failing_command_stops_the_run(program):
    need_method("file", "copy")
    done = run(*MEASURE, f"--command={program} open=/no/such.so", env=ENV, status=1)
    assert "failed" in done.stderr and "exit status" in done.stderr


def test_ratios_are_paired():
    """The machine's speed differs a hundredfold between rounds, and one round is disturbed."""
    rounds = [{"small": Sample(11 * n, 0), "file": Sample(10 * n, 0)} for n in range(1, 101)]
    rounds[7]["file"].value *= 50
    row = compare("w", "ms", rounds, "file", "small")
    assert (row.low, row.ratio, row.high) == pytest.approx((1.1, 1.1, 1.1))


def test_runners_take_turns(tmp_path):
    """Each needs the other to have run before it can end."""
    script = "touch {}; until [ -e {} ]; do :; done; echo met"
    a, b = tmp_path / "a", tmp_path / "b"
    with held(
        ["timeout", "--foreground", "60", "sh", "-c", script.format(a, b)], os.environ
    ) as first:
        with held(["sh", "-c", script.format(b, a)], os.environ) as second:
            assert not a.exists() and not b.exists()
            run_in_turns([first, second])
            assert first.output("") == second.output("") == "met\n"


def test_counter_includes_children():
    """With page faults, since few virtual machines count TLB misses."""
    page_faults = 1, 2
    touch = (
        "import mmap; m = mmap.mmap(-1, 1 << 27); m.madvise(mmap.MADV_NOHUGEPAGE);"
        " m[::4096] = bytes(32768)"
    )
    with held(["sh", "-c", '/usr/bin/python3 -c "$0"; true', touch], os.environ) as runner:
        counter = Counter(runner.process.pid, page_faults)
        if counter.fd < 0:
            pytest.skip("perf events may not be opened here")
        run_in_turns([runner])
        assert 16384 <= counter.finish(repeat=2) < 18000
