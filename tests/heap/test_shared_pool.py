"""Without a tmpfs, shared memory that fills in order is huge from soon after its first touch."""

import re
from pathlib import Path

import pytest

from support.arms import InGuest, beside_control, heap_program
from support.commands import HUGE, MIB, NO_BUDGET, need, run
from support.guest import on_kernels, on_x86

MOST_AHEAD = 8 * MIB
ON_ENTRY = r"/self/status.*\n.*/self/maps.*\n"  # which the sweep does not open in this order


@pytest.fixture
def pool(host):
    """Runs a case of fixtures/heap/shared_pool.c, untouched and with the option shared."""
    setting = Path("/sys/kernel/mm/transparent_hugepage/shmem_enabled").read_text()
    if "[never]" not in setting and "[advise]" not in setting:
        pytest.skip("shmem_enabled decides about all shared memory here")
    return lambda case, arm="linked", **how: beside_control(
        host, arm, "shared_pool", case, options="shared", **how
    )


def in_guest(guest, case, script='"$@"'):
    programs = heap_program("shared_pool"), heap_program("shared_pool", "no-file,shared")
    machine = InGuest(guest, "always", eager=True)
    return [machine.run_script(script, [p.name, *case.split()], [p], False) for p in programs]


def assert_same_pool(control, ours):
    assert control.results and ours.results == control.results
    assert control["ahead"] == control["huge"] == 0 < ours["huge"]
    assert ours["committed"] <= control["committed"] + HUGE


def assert_mostly_ahead(control, ours):
    """A buffer counts as ahead if it needed no page fault of its own."""
    assert_same_pool(control, ours)
    assert ours["ahead"] > 0.5 * ours["taken"] and ours["huge"] >= ours["ahead"] - HUGE


def trace_of(folder, case, words, *options):
    need("strace")
    command = heap_program("shared_pool", "no-file,shared"), case
    strace = "strace", "-fo", folder / "trace", "-etrace=madvise,openat", *options
    log = run(*strace, *command, env={"HUGEALIGN": words}).stderr
    return (folder / "trace").read_text(), log


@pytest.mark.parametrize("kind, arm", [("", "linked"), ("sysv", "linked"), ("sysv", "launched")])
def test_most_page_faults_are_saved(pool, kind, arm):
    assert_mostly_ahead(*pool(f"in_order {kind}", arm))


@pytest.mark.parametrize("users", ["threads", "workers"])
def test_no_write_is_lost_to_a_collapse(pool, users):
    assert_same_pool(*pool(f"in_order {users}"))


@on_x86
def test_on_debians_kernels(guest):
    assert_mostly_ahead(*in_guest(guest, "in_order"))
    assert_same_pool(*in_guest(guest, "in_order workers"))


def test_sparse_part_behind_a_full_one(pool):
    control, ours = pool("large_headers")
    assert 0 < ours["committed"] - control["committed"] <= MOST_AHEAD


@pytest.mark.parametrize("slab", [8, 10, 20])
@pytest.mark.parametrize("users, processes", [("", 1), ("workers", 4)])
def test_slabs_that_are_partly_sparse(pool, slab, users, processes):
    control, ours = pool(f"slabs_of_{slab} {users}")
    assert ours["committed"] <= control["committed"] + 3 * processes * MOST_AHEAD


def test_workers_that_come_and_go(pool):
    control, ours = pool("worker_for_each_slab")
    assert ours["committed"] <= control["committed"] + MOST_AHEAD


@pytest.mark.parametrize("case", ["small_headers", "first_header_is_old", "idle_worker", "punched"])
def test_nothing_more_is_committed(pool, case):
    control, ours = pool(case)
    assert ours["committed"] == control["committed"]


def test_other_mapping_in_its_place_is_left_alone(pool, host):
    if host.setting != "madvise":
        pytest.skip("under enabled=always, the kernel gives huge pages unasked")
    control, ours = pool("replaced sysv")
    assert ours["private"] < control["private"] + HUGE


@on_kernels("x86_64-6.1")
def test_nothing_is_ahead_in_a_small_cgroup(guest):
    group = "/sys/fs/cgroup/test"
    script = f'mkdir {group}; echo 200M >{group}/memory.max; (echo 0 >{group}/cgroup.procs; "$@")'
    _, ours = in_guest(guest, "in_order", f"{script}; rmdir {group}")
    assert ours["ahead"] == 0 < ours["huge"]


@pytest.mark.usefixtures("pool")
def test_backs_off_from_collapses_that_fail(tmp_path):
    def attempts(words):
        # The first madvise only asks whether the kernel knows MADV_COLLAPSE.
        trace, _ = trace_of(tmp_path, "in_order", words, "-einject=madvise:error=ENOMEM:when=2+")
        return len(re.findall(ON_ENTRY + r".*INJECTED", trace))

    assert 0 < attempts("") < attempts(NO_BUDGET) * 2 / 3


@pytest.mark.usefixtures("pool")
def test_collapse_is_tried_again_while_a_page_is_locked(tmp_path):
    trace, _ = trace_of(tmp_path, "in_order", NO_BUDGET, "-einject=madvise:error=EAGAIN:when=2+")
    assert re.search(ON_ENTRY + r"\d+ +(madvise\(\w+,).*INJECTED.*\n\d+ +\1", trace)


@pytest.mark.usefixtures("pool")
def test_pool_that_refuses_huge_pages_does_not_count_as_slow(tmp_path):
    trace, log = trace_of(tmp_path, "refused", "log")
    assert re.search(ON_ENTRY + ".*EINVAL", trace)
    assert "MADV_NOHUGEPAGE" in log and "fewer were asked for" not in log


@pytest.mark.usefixtures("pool")
def test_front_ends_with_the_mapping(tmp_path):
    trace, _ = trace_of(tmp_path, "neighbour", NO_BUDGET)
    assert "/self/maps" in trace and not re.search(ON_ENTRY, trace)
