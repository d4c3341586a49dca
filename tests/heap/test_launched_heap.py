"""hugealign-run --heap: what becomes huge, and what the log says."""

import re

import pytest

from support.commands import FIXTURES, HUGE, MIB, TOP, need_file, run, tool
from support.heaps import DATA_LIBRARY, LARGE, is_always, readings_in
from support.machine import need_method
from support.programs import helper

# With no limit on time, since a virtual machine's host can make huge pages slow to get.
HEAP = [tool("run"), "--options=budget=0"]


@pytest.fixture(autouse=True)
def huge_pages_work():
    need_method("copy")


def reading(*steps, through=HEAP, env=None):
    return readings_in(run(*through, helper("allocate"), *steps, "smaps", env=env).stdout)[-1]


@pytest.mark.quick
@pytest.mark.parametrize(
    "step, least",
    [
        (f"malloc={LARGE},1", 0.9),
        (f"calloc={LARGE},64", 0.9),
        (f"aligned={LARGE},4", 0.9),
        (f"mmap={LARGE},2048", 0.9),
        (f"fixed={LARGE},4096", 0.85),
        (f"malloc={LARGE},8192", 0.6),
    ],
)
def test_huge_in_advance_on_credit(step, least):
    assert reading(step, env={"HUGEALIGN_RUN_DATA": "spare=0"}).share >= least


@pytest.mark.parametrize("how", ["malloc", "mmap"])
def test_large_block_is_advised_if_the_loan_covers_it(how):
    for spare, is_advised in (("8G", True), ("6G", False), ("0", False)):
        seen = reading(f"{how}={LARGE}", through=[tool("run"), f"--options=spare={spare}"])
        assert any("hg" in m.flags for m in seen.mappings) == (is_advised and not is_always())


def test_loan_is_given_once():
    steps = ["sparse-mmap=65536", "free"] * 2 + ["sparse-mmap=65536"]
    for spare, is_advised in (("6G", True), ("5G", False)):
        seen = reading(*steps, through=[tool("run"), f"--options=spare={spare}"])
        assert any("hg" in m.flags for m in seen.mappings) == (is_advised and not is_always())


@pytest.mark.parametrize(
    "steps", [["thread", "malloc=40000,1"], ["mmap=40000,256"], ["realloc=40000,1024"]], ids=str
)
def test_the_rest_is_collapsed_in_time(steps):
    assert reading(*steps, "age=80").share >= 0.8


@pytest.mark.parametrize("name", ["jemalloc.so.2", "tcmalloc_minimal.so.4", "mimalloc.so.2"])
def test_other_allocators(name):
    theirs = need_file(f"/usr/lib/*/lib{name}")
    env = {"LD_PRELOAD": f"{DATA_LIBRARY} {theirs}", "HUGEALIGN_RUN_DATA": "heap,budget=0"}
    assert reading("malloc=100000,1", "age=80", through=[], env=env).share >= 0.8


def test_lazily_freed_memory_is_not_collapsed():
    done = run(*HEAP, helper("allocate"), "lazy=16384", "mmap=40000,256", "age=60", "smaps")
    (seen,) = readings_in(done.stdout)
    assert seen.share >= 0.6 and sum(m.sizes["LazyFree"] for m in seen.mappings) >= 15 * MIB


def test_allocator_in_front_of_us():
    env = {"LD_PRELOAD": need_file("/usr/lib/*/libjemalloc.so.2")}
    assert reading(f"malloc={LARGE},1", env=env).share >= 0.5


def test_bss(tmp_path):
    flags = "-D_GNU_SOURCE", f"-DBSS_SIZE={LARGE << 10}"
    run("gcc", *flags, FIXTURES / "allocate.c", "-o", tmp_path / "p")
    steps = "bss=4000", "smaps", f"bss={LARGE}", "smaps"
    little, much = readings_in(run(*HEAP, "--options=spare=8G", tmp_path / "p", *steps).stdout)
    assert little.anonymous < 7 * MIB and much.share >= 0.9


@pytest.mark.parametrize(
    "tuning", ["MALLOC_TOP_PAD_=4096", "GLIBC_TUNABLES=glibc.malloc.top_pad=0"]
)
def test_users_tuning_of_malloc_is_kept(tuning):
    def heap_size(*through):
        seen = reading("malloc=40000,1", through=["env", tuning, *through])
        return sum(m.end - m.start for m in seen.mappings if m.path == "[heap]")

    assert heap_size(*HEAP) == heap_size()


def test_no_heap_in_the_variable_is_obeyed_by_a_child():
    through = [*HEAP, "env", "HUGEALIGN=no-heap"]
    assert not any("hg" in m.flags for m in reading("mmap=40000,2048", through=through).mappings)


def test_settings_beside_a_link_to_the_library(tmp_path):
    (tmp_path / "library.so").symlink_to(DATA_LIBRARY)
    (tmp_path / "hugealign-data.conf").write_text("a-later-word\r\n heap,budget=0\r\n")
    env = {"LD_PRELOAD": tmp_path / "library.so"}
    assert reading("malloc=40000,1", through=[], env=env).share >= 0.7
    env["HUGEALIGN_RUN_DATA"] = "heap,no-heap"
    seen = reading("mmap=40000,2048", through=[], env=env)
    assert not any("hg" in m.flags for m in seen.mappings)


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


def test_heap_backs_off_from_huge_pages_that_save_nothing(tmp_path):
    def attempts_and_log(options):
        # The first madvise only asks whether the kernel knows MADV_COLLAPSE.
        failing = "strace", "-o", tmp_path / "trace", "-einject=madvise:error=ENOMEM:when=2+"
        library = f"-ELD_PRELOAD={DATA_LIBRARY}", f"-EHUGEALIGN_RUN_DATA=heap,log,{options}"
        log = run(*failing, *library, helper("allocate"), "malloc=200000,1").stderr
        return (tmp_path / "trace").read_text().count("INJECTED"), log

    (few, log), (many, insistent_log) = attempts_and_log(""), attempts_and_log("budget=0")
    assert 0 < few < many * 2 / 3
    assert "fewer were asked for" in log and "fewer were asked for" not in insistent_log


def test_musl_program(tmp_path):
    run("musl-gcc", "-D_GNU_SOURCE", FIXTURES / "allocate.c", "-o", tmp_path / "p")
    steps = "malloc=1000,1", "aligned=1000,1", f"mmap={LARGE},2048", "smaps"
    assert readings_in(run(*HEAP, tmp_path / "p", *steps).stdout)[0].share >= 0.85


def test_library_loads_on_an_old_glibc():
    versions = re.findall(r"GLIBC_2\.(\d+)", run("readelf", "-V", DATA_LIBRARY).stdout)
    assert max(map(int, versions)) <= 17


def test_manual_lists_the_system_calls_that_are_added(tmp_path):
    def calls(*preload):
        steps = "malloc=30000,1 thread malloc=30000,1 mmap=30000,1024 fixed=30000,4096".split()
        run("strace", "-fo", tmp_path / "trace", *preload, helper("allocate"), *steps)
        return set(re.findall(r"^\d+ +(\w+)\(", (tmp_path / "trace").read_text(), re.M))

    added = calls(f"-ELD_PRELOAD={DATA_LIBRARY}", "-EHUGEALIGN_RUN_DATA=heap,log") - calls()
    manual = (TOP / "docs/man/hugealign-heap.7.scd").read_text().replace("\\_", "_")
    assert added and added - {"futex"} <= set(re.findall(r"\*(\w+)\*", manual))
