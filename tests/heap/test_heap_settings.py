"""The heap under each setting of the administrator's, and under a cgroup's limits."""

import pytest

from support.commands import MIB
from support.guest import on_kernels, on_x86
from support.heaps import DATA_LIBRARY, LARGE, readings_in
from support.programs import helper

on_one = on_kernels("x86_64-6.1")
WITH_US = f"HUGEALIGN_RUN_DATA=heap,budget=0 LD_PRELOAD=/files/{DATA_LIBRARY.name}"


def allocate(guest, before, *steps, through=WITH_US, after=""):
    program = helper("allocate")
    script = f"{before}\n{through} {program.name} {' '.join(steps)} smaps\n{after}"
    return guest.run(script, program, DATA_LIBRARY)


@on_x86
@pytest.mark.parametrize("setting", ["always", "madvise"])
@pytest.mark.parametrize("step", ["malloc={},16", "mmap={},2048"])
def test_coverage(guest, setting, step):
    done = allocate(guest, f"echo {setting} >$THP/enabled", step.format(LARGE))
    (seen,) = readings_in(done.stdout)
    assert seen.share >= 0.8
    assert setting == "madvise" or not any("hg" in m.flags for m in seen.mappings)


@on_kernels("x86_64-5.10")
def test_kernel_that_cannot_collapse_still_takes_advice(guest):
    done = allocate(guest, "echo madvise >$THP/enabled", f"mmap={LARGE},2048")
    assert readings_in(done.stdout)[0].share >= 0.8


@on_one
def test_never_is_obeyed(guest):
    done = allocate(guest, "echo never >$THP/enabled", "malloc=40000,16")
    assert readings_in(done.stdout)[0].huge == 0


@on_one
def test_small_process_and_idle_threads_under_always(guest):
    for steps, limit in (("malloc=3900,1", MIB), ("malloc=30000,16 idle=200", 10 * MIB)):
        plain, ours = (
            readings_in(allocate(guest, "", steps, through=through).stdout)[0].anonymous
            for through in ("", WITH_US)
        )
        assert ours - plain < limit


@on_one
def test_nothing_is_mapped_ahead_under_strict_accounting(guest):
    def heap_size(through):
        strict = "echo 2 >/proc/sys/vm/overcommit_memory"
        (seen,) = readings_in(allocate(guest, strict, "malloc=40000,16", through=through).stdout)
        return sum(m.end - m.start for m in seen.mappings if m.path == "[heap]")

    assert heap_size(WITH_US) == heap_size("")


@on_one
@pytest.mark.parametrize("limit", ["max", "high"])
@pytest.mark.parametrize("table", ["sparse={0}", "sparse-mmap={0}", "sparse-mmap={0},16384"])
def test_sparse_table_is_neither_killed_nor_throttled(guest, limit, table):
    group = "/sys/fs/cgroup/test"
    done = allocate(
        guest,
        f"echo madvise >$THP/enabled; mkdir {group}; echo 128M >{group}/memory.{limit}",
        table.format(1 << 20),
        "malloc=40000,16",
        through=f"""sh -c 'echo $$ >{group}/cgroup.procs; {WITH_US} exec "$@"' sh""",
        after=f"cat {group}/memory.events >&2",
    )
    assert set(done.stderr.split()[1::2]) == {"0"}, done.stderr
