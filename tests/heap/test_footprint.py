"""The heap takes little more memory, and the kernel does little more work, than without it."""

import pytest

from support.arms import beside_control, both_arms, both_paces, command_for
from support.commands import HUGE, MIB, NO_BUDGET, need, run
from support.heap_promises import CREDIT, FOOTPRINTS, PURGES, assert_same_footprint, table_flags

pytestmark = both_arms


@pytest.fixture
def on_madvise(host):
    if host.setting != "madvise":
        pytest.skip("under enabled=always, the kernel gives huge pages unasked")


@both_paces
@pytest.mark.parametrize("case", [*FOOTPRINTS, "purge_in_plugin"])
def test_case(host, arm, case):
    assert_same_footprint(host, arm, case)


@pytest.mark.parametrize("kind", PURGES)
def test_no_collapse_refills_what_was_purged(host, arm, kind):
    assert_same_footprint(host, arm, f"purge_and_work {kind}")


@pytest.mark.parametrize("kind", ["blocks", "objects"])
def test_dense_and_sparse_memory_in_turns(host, arm, kind):
    """The credit that a wrong guess may waste is 8 MiB and half of the peak."""
    control, ours = beside_control(host, arm, "footprint", f"alternating {kind}")
    assert ours["resident"] <= 1.5 * control["resident"] + CREDIT


@pytest.mark.parametrize("kind", ["plain", "odd-size", "aligned", "plugin", "unlimited-stack"])
def test_freed_buffer_is_reused_as_before(host, arm, kind):
    """Without a limit on the stack, the kernel puts mappings below the program's break."""
    through = ["prlimit", "--stack=unlimited"] * (kind == "unlimited-stack")
    control, ours = beside_control(host, arm, "footprint", f"reuse {kind}", through=through)
    assert ours["faults"] <= 2 * control["faults"] + 2000


@pytest.mark.parametrize("table", ["mmap", "pieces", "calloc", "bss"])
def test_sparse_table_with_little_to_spare(host, arm, table):
    flags = table_flags(table)
    assert_same_footprint(host, arm, f"sparse {table}", options="spare=256M", flags=flags)


def test_sparse_table_that_says_so(host, arm):
    assert_same_footprint(host, arm, "sparse noreserve")


@pytest.mark.parametrize("where", ["options", "variable"])
@pytest.mark.parametrize("spare, loan", [("0", 0), ("4G", 128 * MIB)])
def test_spare_sets_the_loan(host, on_madvise, arm, where, spare, loan):
    word = f"spare={spare}"
    env = {"HUGEALIGN": f"{NO_BUDGET},{word}"}
    how = {"options": word} if where == "options" else {"env": env}
    control, ours = beside_control(host, arm, "footprint", "sparse pieces", **how)
    assert loan / 2 <= max(0, ours["resident"] - control["resident"]) <= loan + CREDIT


def test_no_heap_is_obeyed(host, on_madvise, arm):
    assert host.run(arm, "results", "threads")["huge_when_warm"]
    assert not host.run(arm, "results", "threads", {"HUGEALIGN": "no-heap"})["huge_when_warm"]


@pytest.mark.parametrize("buffer", ["mmap", "calloc", "purge"])
def test_scratch_buffer_is_not_cleared_in_full(host, arm, buffer):
    control, ours = beside_control(host, arm, "footprint", f"scratch {buffer}")
    assert ours["cleared"] <= 8 * control["cleared"] + 64 * 1024


def test_shared_segment_commits_what_is_used(host, arm):
    control, ours = beside_control(host, arm, "footprint", "segment", options="shared")
    assert ours["committed"] <= control["committed"] + HUGE


def test_realloc_adds_few_system_calls(host, arm, tmp_path):
    need("strace")

    def calls(arm):
        command = command_for(arm, "footprint")
        run("strace", "-o", tmp_path / "trace", *command, "append", env=host.env)
        return len((tmp_path / "trace").read_text().splitlines())

    assert calls(arm) <= calls("control") + 2000  # for 20,000 calls of realloc
