"""A job that fits in its cgroup, or in the machine, is neither killed nor throttled because of us.

The guest has about 1.4 GiB free. See fixtures/heap/workers.c for the arguments.
"""

import pytest

from support.arms import InGuest, beside_control, both_arms
from support.commands import MIB
from support.guest import on_kernels
from support.heap_promises import table_flags

pytestmark = [on_kernels("x86_64-6.1"), both_arms]
every_start = pytest.mark.parametrize("how", ["fork", "inherit", "exec"])
GROUP = "/sys/fs/cgroup/test"


def limited(limit, mebibytes, joins=True):
    """Throttled workers could take hours, hence the timeout."""
    return f"""
        mkdir {GROUP}; echo {mebibytes}M >{GROUP}/memory.{limit}
        ({f"echo 0 >{GROUP}/cgroup.procs;" * joins} exec timeout 300 "$@") || :
        echo 1 >{GROUP}/cgroup.kill
        sed 's/^/@/' {GROUP}/memory.events
        while grep -q 'populated 1' {GROUP}/cgroup.events; do sleep 0.1; done
    """


def assert_fits(machine, arm, arguments, script):
    for outcome in beside_control(machine, arm, "workers", arguments, script=script):
        assert outcome["oom_kill"] == outcome["max"] == outcome["high"] == 0
        assert outcome["survivors"] == int(arguments.split()[1])


@every_start
@pytest.mark.parametrize("count", [4, 40])
@pytest.mark.parametrize("limit", ["max", "high"])
def test_in_a_cgroup(guest, arm, how, count, limit):
    assert_fits(InGuest(guest, "madvise"), arm, f"{how} {count} 16 0 512", limited(limit, 300))


@pytest.mark.parametrize("setting, tables", [("madvise", 512), ("always", 0)])
@pytest.mark.parametrize("how", ["fork", "exec"])
def test_workers_that_have_earned_credit(guest, arm, setting, tables, how):
    """On their own they take about two thirds of the limit."""
    machine = InGuest(guest, setting, eager=True)
    assert_fits(machine, arm, f"{how} 40 0 6 {tables}", limited("max", 540))


@every_start
@pytest.mark.parametrize("own", [0, 6])
def test_child_that_moves_to_a_smaller_cgroup(guest, arm, how, own):
    arguments = f"{how} 1 64 {own} 512 {GROUP}/cgroup.procs"
    machine = InGuest(guest, "madvise", eager=True)
    assert_fits(machine, arm, arguments, limited("max", 24, joins=False))


@every_start
@pytest.mark.parametrize("count", [4, 40])
def test_without_a_limit(guest, arm, how, count):
    machine = InGuest(guest, "madvise")
    control, ours = beside_control(machine, arm, "workers", f"{how} {count} 16 0 512")
    assert control["survivors"] == ours["survivors"] == count
    # Each may have the loan, 1/32 of what the others have left.
    assert ours["anonymous"] <= control["anonymous"] + min(count * 64, 1024) * MIB


@pytest.mark.parametrize("table", ["mmap", "pieces", "calloc", "bss"])
def test_table_grows_by_the_loan_at_most(guest, arm, table):
    machine, flags = InGuest(guest, "madvise"), table_flags(table)
    control, ours = beside_control(machine, arm, "footprint", f"sparse {table}", flags=flags)
    assert ours["resident"] <= control["resident"] + (1536 / 32 + 32) * MIB
