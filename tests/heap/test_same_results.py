"""A program computes the same with the heap as without."""

import pytest

from support.arms import both_arms, both_paces, command_for, glibc_flags
from support.commands import need_file, run
from support.heap_promises import (
    RESULTS,
    assert_heap_acted,
    assert_same_random_calls,
    assert_same_results,
)

pytestmark = both_arms


@pytest.mark.parametrize(
    "glibc, seed", [("system", 1), ("system", 3), ("2.28", 4), ("newest", 6)]
)
@both_paces
def test_random_calls(host, arm, glibc, seed):
    outcomes = assert_same_random_calls(host, arm, seed, 300, flags=glibc_flags(glibc))
    assert_heap_acted(host, *outcomes)


def test_random_calls_with_shared_memory(host, arm):
    assert_heap_acted(host, *assert_same_random_calls(host, arm, 8, 300, options="shared"))


def test_random_calls_under_glibcs_own_checks(host, arm):
    env = {"LD_PRELOAD": need_file("/usr/lib/*/libc_malloc_debug.so.0"), "MALLOC_CHECK_": 3}
    assert_same_random_calls(host, arm, 2, 60, env=env)


def test_random_calls_while_the_process_is_small(host, arm):
    for seed in range(100, 110):
        assert_same_random_calls(host, arm, seed, 20)


@both_paces
@pytest.mark.parametrize("case", [*RESULTS, "own_filter plugin", "dlsym_after_fork"])
def test_case(host, arm, case):
    assert assert_same_results(host, arm, case)["huge_when_warm"]


def test_mremap_of_a_reservation_that_was_committed_in_pieces(host, arm):
    if run(*command_for("control", "results"), "remap_pieces", "committed", status=None).returncode:
        pytest.skip("this kernel does not merge the pieces")
    assert_same_results(host, arm, "remap_pieces committed")


@pytest.mark.parametrize("case", ["fixed_pieces", "userfaultfd_after_purge"])
def test_slow_case(host, arm, case):
    assert assert_same_results(host, arm, case)["huge_when_warm"]


@pytest.mark.parametrize("glibc", ["system", "newest"])
def test_tunable_that_is_given_twice(host, arm, glibc):
    env = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.hugetlb=2"}
    assert_same_results(host, arm, "threads", env=env, flags=glibc_flags(glibc))


def test_mcheck_which_puts_its_own_header_before_each_block(host, arm):
    assert_same_results(host, arm, "large_blocks", flags=(*glibc_flags("2.28"), "-lmcheck"))
