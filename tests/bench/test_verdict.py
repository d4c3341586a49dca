"""hugealign-bench's statistics, in a seeded simulation of whole contests."""

import json

import pytest

from support.commands import FIXTURES, TOP, run
from support.programs import CACHE

NO_LIMIT = 10**9
CODE, HEAP, BOTH = 2, 3, 4


@pytest.fixture(scope="module")
def simulate():
    sources = [TOP / "tools/lib/base/memory.c"]
    sources += [TOP / f"tools/programs/bench/{n}.c" for n in ("contest", "estimate", "verdict")]
    program = CACHE / "simulate_contests"
    sources.append(FIXTURES / "simulate_contests.c")
    run("gcc", "-O2", "-D_GNU_SOURCE", f"-I{TOP}/tools", *sources, "-o", program)

    def contests(*arms, noise, count=200, rounds=0, runs=180, control=1):
        lines = run(program, count, rounds, runs, noise, control, *arms).stdout.splitlines()
        assert len(lines) == count
        return [json.loads(line) for line in lines]

    return contests


def usual_arms(code, heap):
    return code, heap, f"{code * heap}:{HEAP}"


def share(contests, holds):
    return sum(map(holds, contests)) / len(contests)


def share_of(contests, *verdicts):
    return share(contests, lambda contest: contest["verdict"] in verdicts)


def coverage(contests, arm, truth):
    return share(contests, lambda c: c["arms"][arm]["low"] <= truth <= c["arms"][arm]["high"])


@pytest.mark.parametrize("noise", [0.02, 0.3])
@pytest.mark.parametrize("limit", [{"rounds": 16, "runs": NO_LIMIT}, {"runs": 180}], ids=str)
def test_luck_is_rarely_called_a_change(simulate, noise, limit):
    contests = simulate(*[1] * 5, "1:2", noise=noise, count=500, **limit)
    assert share_of(contests, "gain", "loss") <= 0.025
    assert share_of(contests, "none" if noise < 0.1 else "noisy") > 0.5


def test_many_looks_do_not_add_up_to_a_false_verdict(simulate):
    contests = simulate(1, noise=1, count=400, runs=600)
    assert share_of(contests, "gain", "loss") <= 0.025
    assert coverage(contests, 2, 1) >= 0.94


def test_real_changes_are_found(simulate):
    fixed = {"rounds": 16, "runs": NO_LIMIT}
    assert share_of(simulate(*[1.1] * 6, noise=0.05, **fixed), "gain") == 1
    assert share_of(simulate(*[0.9] * 6, noise=0.05, **fixed), "loss") == 1
    assert share_of(simulate(1.5, noise=0.01, rounds=2), "noisy") == 1


def test_gain_is_found_within_the_budget_and_never_denied(simulate):
    contests = simulate(*usual_arms(1.01, 1.07), noise=0.05, count=500)
    assert share_of(contests, "gain") >= 0.9 and share_of(contests, "none", "loss") <= 0.01
    assert max(contest["runs"] for contest in contests) <= 180


@pytest.mark.parametrize("rounds", [1, 4, 5])
def test_too_few_rounds_give_no_interval(simulate, rounds):
    (contest,) = simulate(2, 1, noise=0.01, count=1, rounds=rounds)
    assert (contest["arms"][3]["low"], contest["arms"][3]["high"]) == (0, 1e9)


@pytest.mark.parametrize("rounds", [6, 8, 16])
def test_intervals_cover_the_truth_and_no_more_than_they_must(simulate, rounds):
    contests = simulate(3, 1.1, noise=0.1, count=2000, rounds=rounds, runs=NO_LIMIT)
    assert 0.95 <= coverage(contests, 3, 1.1) <= 0.985


def test_intervals_hold_when_rounds_are_merged(simulate):
    contests = simulate(1.1, noise=0.1, count=150, rounds=100, runs=NO_LIMIT)
    assert contests[0]["arms"][2]["rounds"] == 200 and 0.92 <= coverage(contests, 2, 1.1) < 1


@pytest.mark.parametrize("code, heap", [(1, 1), (1.02, 1.05), (0.97, 1.15)])
def test_intervals_hold_in_spite_of_dropping_and_stopping(simulate, code, heap):
    contests = simulate(*usual_arms(code, heap), noise=0.05, count=1000)
    for arm, truth in {1: 1, CODE: code, HEAP: heap, BOTH: code * heap}.items():
        assert coverage(contests, arm, truth) >= 0.95


@pytest.mark.parametrize("speed, verdict", [(1.3, "gain"), (1, "none"), (0.7, "loss")])
def test_clear_answer_comes_early(simulate, speed, verdict):
    contests = simulate(speed, noise=0.005, runs=10000)
    assert share_of(contests, verdict) >= 0.98 and share(contests, lambda c: c["runs"] < 90) > 0.9


def test_arm_that_has_plainly_lost_is_dropped_and_the_best_one_is_not(simulate):
    contests = simulate(0.7, 1.1, 1.08, 1.08, noise=0.03, runs=1000)
    assert share(contests, lambda contest: contest["arms"][2]["runs"] < 10) > 0.9
    assert share(contests, lambda contest: contest["best"] == 3) > 0.95


def test_costly_arm_wins_only_where_it_is_clearly_ahead(simulate):
    level = simulate(*usual_arms(1, 1.2), noise=0.05, count=500)
    assert share_of(level, "gain") == 1 and share(level, lambda c: c["best"] == HEAP) >= 0.97
    ahead = simulate(*usual_arms(1.1, 1.2), noise=0.05)
    assert share(ahead, lambda contest: contest["best"] == BOTH) >= 0.95


@pytest.mark.parametrize("speed", [1.1, 0.9])
def test_change_that_the_control_shows_too_is_none_of_ours(simulate, speed):
    assert share_of(simulate(speed, control=speed, noise=0.02), "gain", "loss") <= 0.05
