"""A dense heap that advice cannot reach becomes huge in a program that runs for long enough."""

import pytest

from support.arms import both_arms, glibc_flags
from support.commands import HUGE

# At 2% of CPU time, this allows 150 ms for each collapse. One takes 1 to 30.
CPU_SECONDS = 90


def assert_becomes_huge(host, arm, shape, **how):
    control = host.run("control", "long_lived", f"{shape} 0", **how)
    ours = host.run(arm, "long_lived", f"{shape} {5 if host.eager else CPU_SECONDS}", **how)
    assert ours["huge_percent"] >= 75
    assert ours["resident"] <= control["resident"] + 2 * HUGE


@both_arms
@pytest.mark.parametrize(
    "shape, glibc",
    [
        ("opened_in_steps", "system"),
        ("fixed_in_steps", "system"),
        ("hinted_pieces", "system"),
        ("split_by_fork", "system"),
        ("most_of_the_machine", "system"),
        ("populated", "system"),
        ("refilled", "system"),
        ("filled_by_a_daemon", "system"),
        ("blocks", "newest"),
    ],
)
def test_shape(host, arm, shape, glibc):
    assert_becomes_huge(host, arm, shape, flags=glibc_flags(glibc))


@pytest.mark.parametrize("eager", [False])
def test_at_the_default_pace(host):
    assert_becomes_huge(host, "launched", "opened_in_steps")
