"""Without a tmpfs, shared memory that fills in order is huge from soon after its first touch."""

import re
from pathlib import Path

import pytest

from support.arms import InGuest, beside_control, heap_program
from support.commands import HUGE, MIB, NO_BUDGET, need, run
from support.guest import on_kernels, on_x86

MOST_AHEAD = 8 * MIB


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


def assert_same_pool(control, ours, ahead_share):
    """A buffer counts as ahead if it needed no page fault of its own."""
    assert control.results and ours.results == control.results
    assert control["ahead"] == control["huge"] == 0
    assert ours["ahead"] > ahead_share * ours["taken"] and ours["huge"] >= ours["ahead"] - HUGE
    assert ours["committed"] <= control["committed"] + HUGE


@pytest.mark.parametrize("kind, arm", [("", "linked"), ("sysv", "linked"), ("sysv", "launched")])
def test_most_page_faults_are_saved(pool, kind, arm):
    assert_same_pool(*pool(f"in_order {kind}", arm), ahead_share=0.6)


@pytest.mark.parametrize("users", ["threads", "workers"])
def test_no_write_is_lost_to_a_collapse(pool, users):
    assert_same_pool(*pool(f"in_order {users}"), ahead_share=0)


@on_x86
@pytest.mark.parametrize("users, ahead_share", [("", 0.6), ("workers", 0)])
def test_on_debians_kernels(guest, users, ahead_share):
    assert_same_pool(*in_guest(guest, f"in_order {users}"), ahead_share)


@pytest.mark.parametrize("users", ["", "threads", "workers"])
def test_sparse_part_behind_a_full_one_wastes_little(pool, users):
    control, ours = pool(f"large_headers {users}")
    assert ours["committed"] <= control["committed"] + MOST_AHEAD


@pytest.mark.parametrize("case", ["small_headers", "headers_after_a_gap", "punched"])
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
    need("strace")

    def attempts(words):
        """On entry, and not by the sweep: only those follow a look at the peak RSS."""
        # The first madvise only asks whether the kernel knows MADV_COLLAPSE.
        failing = "-f", "-etrace=madvise,openat", "-einject=madvise:error=ENOMEM:when=2+"
        command = heap_program("shared_pool", "no-file,shared"), "in_order"
        run("strace", "-o", tmp_path / "trace", *failing, *command, env={"HUGEALIGN": words})
        return len(re.findall(r"/self/status.*\n.*INJECTED", (tmp_path / "trace").read_text()))

    assert 0 < attempts("") < attempts(NO_BUDGET) * 2 / 3
