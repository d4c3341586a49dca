"""hugealign-bench's statistics, on made-up times."""

from collections import Counter

import pytest

from support.commands import FIXTURES, TOP, run
from support.programs import CACHE


@pytest.fixture(scope="module")
def verdicts():
    support = [TOP / f"tools/lib/base/{name}.c" for name in ("memory", "scope", "trouble")]
    source, program = FIXTURES / "print_verdict.c", CACHE / "print_verdict"
    run("gcc", "-O2", "-D_GNU_SOURCE", f"-I{TOP}/tools", source, *support, "-o", program)
    return lambda *arguments: Counter(run(program, *arguments).stdout.split())


@pytest.mark.parametrize("noise", [0.02, 0.3])
def test_luck_is_rarely_called_a_change(verdicts, noise):
    found = verdicts(16, 1, noise)
    assert found["gain"] + found["loss"] <= 10
    assert found.most_common(1)[0][0] == ("none" if noise < 0.1 else "noisy")


def test_real_changes_are_found(verdicts):
    assert verdicts(16, 1.1, 0.1) == {"gain": 200}
    assert verdicts(16, 0.9, 0.1) == {"loss": 200}
    assert verdicts(2, 1.5, 0.01) == {"noisy": 200}
