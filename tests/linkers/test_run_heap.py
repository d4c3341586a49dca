"""hugealign-run --heap: what becomes huge, and what the log says."""

import re

import pytest

from support.commands import FIXTURES, HUGE, MIB, TOP, need_file, run, tool
from support.heaps import DATA_LIBRARY, LARGE, readings_in
from support.machine import need_method
from support.manual import terms_in
from support.programs import helper

HEAP = [tool("run"), "--code=none", "--heap"]


@pytest.fixture(autouse=True)
def huge_pages_work():
    need_method("copy")


def reading(*steps, through=HEAP, env=None):
    return readings_in(run(*through, helper("allocate"), *steps, "smaps", env=env).stdout)[-1]


@pytest.mark.parametrize("where", [[], ["thread"]], ids=["first thread", "other thread"])
@pytest.mark.parametrize(
    "how, piece",
    [("malloc", 1), ("calloc", 64), ("aligned", 4), ("malloc", 1024), ("malloc", LARGE)],
)
def test_glibc(where, how, piece):
    assert reading(*where, f"{how}={LARGE},{piece}").share >= 0.9


@pytest.mark.parametrize(
    "how, piece",
    [("mmap", 256), ("mmap", 1024), ("mmap", 2048), ("mmap", 3000), ("fixed", 4096)]
    + [("malloc", 3000), ("realloc", 1024)],
)
def test_other_ways_to_get_memory(how, piece):
    assert reading(f"{how}={LARGE},{piece}").share >= 0.85


def test_at_every_start():
    assert min(reading("malloc=40000,1").share for _ in range(20)) >= 0.9


@pytest.mark.parametrize("order", ["{ours} {theirs}", "{theirs} {ours}"])
@pytest.mark.parametrize("name", ["jemalloc.so.2", "tcmalloc_minimal.so.4", "mimalloc.so.2"])
def test_other_allocators(name, order):
    preload = order.format(ours=DATA_LIBRARY, theirs=need_file(f"/usr/lib/*/lib{name}"))
    env = {"LD_PRELOAD": preload, "HUGEALIGN_RUN_DATA": "heap"}
    assert reading(f"malloc={LARGE},1", through=[], env=env).share >= 0.85


def test_bss(tmp_path):
    flags = "-D_GNU_SOURCE", f"-DBSS_SIZE={LARGE << 10}"
    run("gcc", *flags, FIXTURES / "allocate.c", "-o", tmp_path / "p")
    little, much = readings_in(
        run(*HEAP, tmp_path / "p", "bss=4000", "smaps", f"bss={LARGE}", "smaps").stdout
    )
    assert little.anonymous < 5 * MIB and much.share >= 0.9


def test_settings_beside_a_link_to_the_library(tmp_path):
    (tmp_path / "library.so").symlink_to(DATA_LIBRARY)
    (tmp_path / "hugealign-data.conf").write_text("a-later-word\r\n heap\r\n")
    env = {"LD_PRELOAD": tmp_path / "library.so"}
    assert reading("malloc=40000,1", through=[], env=env).share >= 0.9
    env["HUGEALIGN_RUN_DATA"] = "heap,no-heap"
    assert not any(
        "hg" in m.flags for m in reading("malloc=40000,1", through=[], env=env).mappings
    )


def log_of(*steps):
    done = run(*HEAP, "--options=log", helper("allocate"), *steps)
    return readings_in(done.stdout)[-1], done.stderr


@pytest.mark.parametrize("step", [f"malloc={LARGE},64", f"malloc={LARGE}", f"mmap={LARGE},1024"])
def test_log_describes_a_heap_that_is_freed_before_the_exit(step):
    seen, log = log_of(step, "smaps", "free")
    percent, kib = re.search(r"at its largest: heap ([\d.]+)% of (\d+) KiB", log).groups()
    assert float(percent) == pytest.approx(100 * seen.share, abs=2)
    assert int(kib) << 10 == pytest.approx(seen.anonymous, rel=0.13)


def test_program_that_turns_huge_pages_off_is_obeyed():
    seen, log = log_of("disable", "malloc=40000,1", "mmap=40000,1024", "smaps")
    assert seen.huge == 0 and "PR_SET_THP_DISABLE" in log


@pytest.mark.parametrize("size", [100, 40000], ids=["in the heap", "in its own mapping"])
def test_range_that_the_program_wants_small_stays_so(size):
    seen, log = log_of("malloc=3000,1", f"refuse={size}", "malloc=60000,1", "smaps")
    address = int(re.search(r"refused (\w+)", log)[1], 16)
    (refused,) = [m for m in seen.mappings if m.start <= address < m.end]
    assert "nh" in refused.flags and refused.huge == 0 and "MADV_NOHUGEPAGE" in log
    assert seen.huge >= 20 * HUGE


def test_musl_program(tmp_path):
    run("musl-gcc", "-D_GNU_SOURCE", FIXTURES / "allocate.c", "-o", tmp_path / "p")
    steps = "malloc=1000,1", "aligned=1000,1", f"mmap={LARGE},2048", "smaps"
    assert readings_in(run(*HEAP, tmp_path / "p", *steps).stdout)[0].share >= 0.85


def test_library_loads_on_an_old_glibc():
    versions = re.findall(r"GLIBC_2\.(\d+)", run("readelf", "-V", DATA_LIBRARY).stdout)
    assert max(map(int, versions)) <= 17


def test_manual_has_each_setting():
    header = (TOP / "tools/runtime/data/settings.h").read_text()
    assert terms_in("hugealign-heap.7", "SETTINGS") == re.findall(r"^//   ([\w-]+)", header, re.M)


def test_manual_lists_the_system_calls_that_are_added(tmp_path):
    def calls(*preload):
        steps = "malloc=30000,1 thread malloc=30000,1 mmap=30000,1024 fixed=30000,4096".split()
        run("strace", "-fo", tmp_path / "trace", *preload, helper("allocate"), *steps)
        return set(re.findall(r"^\d+ +(\w+)\(", (tmp_path / "trace").read_text(), re.M))

    added = calls(f"-ELD_PRELOAD={DATA_LIBRARY}", "-EHUGEALIGN_RUN_DATA=heap,log") - calls()
    manual = (TOP / "docs/man/hugealign-heap.7.scd").read_text().replace("\\_", "_")
    assert added and added - {"futex"} <= set(re.findall(r"\*(\w+)\*", manual))
