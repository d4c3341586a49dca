"""The heap changes no result on Debian's kernels, under either setting."""

import pytest

from support.arms import InGuest, beside_control, both_arms, both_paces
from support.commands import MIB
from support.guest import on_kernels, on_x86
from support.heap_promises import (
    FOOTPRINTS,
    RESULTS,
    assert_heap_acted,
    assert_same_footprint,
    assert_same_random_calls,
    assert_same_results,
)

pytestmark = both_arms
on_one = on_kernels("x86_64-6.1")
both_settings = pytest.mark.parametrize("setting", ["madvise", "always"])


@on_x86
@both_settings
@both_paces
def test_random_calls(guest, setting, eager, arm):
    machine = InGuest(guest, setting, eager)
    assert_heap_acted(machine, *assert_same_random_calls(machine, arm, 9, 120))


@on_one
@pytest.mark.parametrize("case", RESULTS)
def test_results_under_always(guest, arm, case):
    assert_same_results(InGuest(guest, "always", eager=True), arm, case)


@on_one
@pytest.mark.parametrize("case", [case for case in FOOTPRINTS if case != "lazy large-stacks"])
def test_footprint_under_always(guest, arm, case):
    assert_same_footprint(InGuest(guest, "always", eager=True), arm, case)


@on_one
@both_settings
def test_size_of_a_core_dump(guest, setting, arm):
    script = """ulimit -c unlimited; ("$@" || :) 2>/dev/null; stat -c '@length %s' core*"""
    machine = InGuest(guest, setting, eager=True)
    control, ours = beside_control(machine, arm, "results", "dump_core", script=script)
    assert 40 * MIB < ours["length"] <= 1.5 * control["length"]
