"""The distribution's own programs under hugealign-run --heap."""

import re

import pytest

from support.commands import HUGE, need_file, run, tool
from support.runtimes import (
    RUNTIMES,
    huge_share,
    largest_small_mappings,
    mariadb,
    need_huge_heap,
    node,
    ruby,
)
from support.witness import parse_smaps

HEAP = [tool("run"), "--code=none", "--heap", "--"]
# Those that map, fork, start threads, handle signals or set limits, and take only seconds.
CPYTHON_TESTS = (
    "test_mmap test_gc test_bytes test_array test_dict test_resource test_thread test_fork1"
    " test_threading_local test_ctypes test_lzma"
).split()


@pytest.mark.parametrize("name", RUNTIMES)
def test_most_of_the_heap_is_huge(tmp_path, name):
    need_huge_heap()
    prepare, least = RUNTIMES[name]
    smaps = run(*prepare(tmp_path).watched(*HEAP), cwd=tmp_path).stdout
    assert huge_share(smaps) >= least, largest_small_mappings(smaps)


def test_ruby_turns_huge_pages_off_and_is_obeyed(tmp_path):
    need_huge_heap()
    job = ruby(tmp_path)
    status = run(*HEAP, job.command[0], "-e", "puts File.read('/proc/self/status')").stdout
    assert re.search(r"^THP_enabled:\s+0$", status, re.M)
    assert huge_share(run(*job.watched(*HEAP), cwd=tmp_path).stdout) == 0


def test_mariadb_turns_huge_pages_off_before_it_fills_its_pool(tmp_path):
    need_huge_heap()
    mappings = parse_smaps(run(*mariadb(tmp_path).watched(*HEAP), cwd=tmp_path).stdout)
    pool = max(mappings, key=lambda m: m.sizes["Anonymous"])
    assert "hg" in pool.flags and 0 < pool.huge < 0.7 * pool.sizes["Anonymous"]


def test_node_scatters_its_heap_in_pieces_smaller_than_a_huge_page(tmp_path):
    """V8 asks for each piece at a random address, and a hint is honoured."""
    mappings = parse_smaps(run(*node(tmp_path).watched(*HEAP), cwd=tmp_path).stdout)
    pieces = [m for m in mappings if m.end - m.start == 256 << 10]
    assert len({m.start // HUGE for m in pieces}) > 0.9 * len(pieces)
    in_pieces, in_all = (sum(m.sizes["Anonymous"] for m in some) for some in (pieces, mappings))
    assert in_pieces > in_all / 2


def test_cpython_passes_its_own_tests(tmp_path):
    need_huge_heap()
    need_file("/usr/lib/python3*/test/test_mmap.py")
    # The ballast, since a small process is left alone.
    script = f"""
from test.libregrtest import main
ballast = [bytes(400) + b"x" for _ in range(100_000)]
print(open("/proc/self/smaps_rollup").read())
main({CPYTHON_TESTS})
"""
    output = run(*HEAP, "/usr/bin/python3", "-c", script, cwd=tmp_path).stdout
    assert re.search(r"^AnonHugePages: +[1-9]", output, re.M)
    assert f"All {len(CPYTHON_TESTS)} tests OK" in output
