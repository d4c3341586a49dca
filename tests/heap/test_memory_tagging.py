"""With memory tagging on arm64, a pointer has a tag, and a block's header has another.

This runs under qemu-user, which checks the tags but gives no huge pages. In a whole guest with
tagging, QEMU 7.2 gives false tag faults even to an untouched program.
"""

import functools

import pytest

from support.arms import LIBRARY, both_arms, command_for, outcome_of
from support.commands import NO_BUDGET, need, run
from support.heap_promises import assert_same_random_calls, assert_same_results
from support.programs import ARM_CC, archive_built_by

pytestmark = both_arms


@functools.cache
def library():
    build = archive_built_by(ARM_CC).parents[2]
    run("ninja", "-C", build, LIBRARY)
    return build / LIBRARY


class Tagged:
    """There is no launcher for arm64 here, so its variables are set by hand."""

    setting = None

    def run(self, arm, name, arguments):
        need("qemu-aarch64")
        variables = ["-E", "GLIBC_TUNABLES=glibc.mem.tagging=3"]
        if arm == "launched":
            variables += ["-E", "HUGEALIGN_RUN_DATA=heap", "-E", f"LD_PRELOAD={library()}"]
        qemu = "qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"
        program = command_for(arm, name, cc=ARM_CC)[-1]
        command = *qemu, *variables, program, *arguments.split()
        return outcome_of(run(*command, env={"HUGEALIGN": NO_BUDGET}, status=None))


def test_random_calls(arm):
    control, ours = assert_same_random_calls(Tagged(), arm, 9, 60)
    assert control["tagged"] and ours["tagged"]


@pytest.mark.parametrize("case", ["threads", "protect_in_thread guard"])
def test_case(arm, case):
    assert_same_results(Tagged(), arm, case)
