"""The heap's wrappers do no harm. Each test compares with the same program on its own."""

import re

import pytest

from support.commands import MIB, need_file, run
from support.heaps import DATA_LIBRARY, LARGE, readings_in
from support.machine import need_method
from support.programs import helper
from support.witness import segments


@pytest.fixture(autouse=True)
def huge_pages_work():
    need_method("copy")


def with_us(words="heap", allocator=""):
    return {"LD_PRELOAD": f"{allocator} {DATA_LIBRARY}", "HUGEALIGN_RUN_DATA": words}


def growth(*steps, words="heap", allocator=""):
    """How much more anonymous memory the steps leave with us than without."""
    plain, ours = (
        readings_in(run(helper("allocate"), *steps, "smaps", env=env).stdout)[-1].anonymous
        for env in ({"LD_PRELOAD": allocator}, with_us(words, allocator))
    )
    return ours - plain


def test_realloc_from_the_heap_to_a_mapping_keeps_every_byte():
    run(helper("allocate"), "move", env=with_us())


def test_fork_amid_threads_and_signals():
    run(helper("churn"), "hostile", 30, env=with_us(), timeout=300)


@pytest.mark.parametrize(
    "step",
    ["malloc=3900,1", "malloc=7168,256", "mmap=7168,1024", "mmap=6144,2048", "sparse=7000"],
)
def test_small_process(step):
    assert growth(step) < MIB


@pytest.mark.parametrize("step", ["sparse=16000", "sparse-mmap=16000"])
def test_sparse_table_that_is_too_small_to_count(step):
    assert growth(step) < MIB


@pytest.mark.parametrize("filled_mib", [0, 48])
@pytest.mark.parametrize("allocator", [None, "libjemalloc.so.2", "libmimalloc.so.2"])
def test_idle_threads_waste_no_more_than_the_credit(filled_mib, allocator):
    before = [f"malloc={filled_mib << 10},1"] if filled_mib else []
    library = need_file(f"/usr/lib/*/{allocator}") if allocator else ""
    wasted = growth(*before, "idle=200", words="heap,budget=0", allocator=library)
    assert wasted < (10 + filled_mib * 0.65) * MIB  # the peak includes the allocator's overhead


@pytest.mark.parametrize("kind", ["stacks", "marked-stacks"])
@pytest.mark.parametrize("size", [256, 1024, 8192])
def test_stacks_stay_small(kind, size):
    assert growth("malloc=30000,1", f"{kind}={200 * size},{size}") < 5 * MIB


@pytest.mark.parametrize("where", [[], ["thread"]], ids=["first thread", "other thread"])
@pytest.mark.parametrize("how, piece", [("malloc", 64), ("malloc", 1024), ("mmap", 1024)])
def test_freed_memory_goes_back(where, how, piece):
    assert growth(*where, f"{how}={LARGE},{piece}", "free") < 12 * MIB


@pytest.mark.parametrize("how", ["sparse", "sparse-mmap"])
@pytest.mark.parametrize("piece", [4 << 10, 32 << 10, 1 << 20])
def test_sparse_table_grows_by_the_loan_at_most(how, piece):
    assert growth(f"{how}={1 << 20},{piece}", words="heap,spare=2G") <= 64 * MIB


def test_mappings_stay_few_over_a_million_cycles():
    assert int(run(helper("churn"), "cycles", 10**6, env=with_us()).stdout) < 150


def test_system_calls_for_each_cycle_stay_few(tmp_path):
    variables = [f"-E{name}={value}" for name, value in with_us().items()]
    run("strace", "-o", tmp_path / "trace", *variables, helper("churn"), "cycles", 2000)
    assert len((tmp_path / "trace").read_text().splitlines()) < 2000 * 6


def test_library_takes_one_mapping_for_its_code_and_constants():
    assert len(segments(DATA_LIBRARY)) == 2


def test_limit_on_address_space_gives_as_much():
    command = helper("churn"), "limited", 200
    plain, ours = (
        sum(map(int, run(*command, env=env).stdout.split())) for env in (None, with_us())
    )
    assert ours >= plain - 1  # the library itself takes 300 KiB


def test_page_at_a_chosen_address_does_not_grow_into_the_room_above():
    command = helper("churn"), "placed"
    assert run(*command, env=with_us()).stdout == run(*command).stdout


def test_filter_that_kills_on_openat():
    run(helper("churn"), "sandboxed", env=with_us())


def test_glibcs_own_tuning_still_applies():
    env = {**with_us(), "MALLOC_TRIM_THRESHOLD_": 0, "MALLOC_PERTURB_": 7}
    done = run(helper("allocate"), "malloc=60000,64", "free", "smaps", env=env)
    assert readings_in(done.stdout)[0].anonymous < 3 * MIB


WRAPPER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <sys/types.h>
#define WRAP(name, parameters, arguments) \\
  void *name parameters { \\
    dprintf(2, #name "\\n"); \\
    return ((void *(*)parameters)dlsym(RTLD_NEXT, #name))arguments; \\
  }
WRAP(mmap, (void *a, size_t n, int p, int f, int d, off_t o), (a, n, p, f, d, o))
WRAP(shmat, (int id, const void *a, int f), (id, a, f))
"""


@pytest.mark.parametrize(
    "command, call, count",
    [(("allocate", "mmap=65536,1024"), "mmap", 64), (("sharer", "sysv", 16), "shmat", 1)],
)
def test_next_wrapper_in_line_sees_every_call(tmp_path, command, call, count):
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "next.so", input=WRAPPER)
    env = {**with_us("heap,shared"), "LD_PRELOAD": f"{DATA_LIBRARY} {tmp_path}/next.so"}
    seen = run(helper(command[0]), *command[1:], env=env).stderr
    assert len(re.findall(f"^{call}$", seen, re.M)) == count
