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

pytestmark = pytest.mark.large
# The host's speed and the machine's other processes must not decide.
HEAP = [tool("run"), "--options=budget=0,spare=16G", "--"]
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
    assert pool.huge < 0.7 * pool.sizes["Anonymous"]


def test_node_scatters_its_heap_in_pieces_smaller_than_a_huge_page(tmp_path):
    """V8 asks for each piece at a random address, and a hint is honoured."""
    mappings = parse_smaps(run(*node(tmp_path).watched(*HEAP), cwd=tmp_path).stdout)
    pieces = [m for m in mappings if m.end - m.start == 256 << 10]
    assert len({m.start // HUGE for m in pieces}) > 0.9 * len(pieces)
    in_pieces, in_all = (sum(m.sizes["Anonymous"] for m in some) for some in (pieces, mappings))
    assert in_pieces > in_all / 2


NODE_SERVER = """
const table = Array.from({length: 2e6}, (_, i) => ({key: i, next: i + 1}));
const rollup = () => require('fs').readFileSync('/proc/self/smaps_rollup', 'utf8');
while (process.cpuUsage().user < 30e6 && rollup().match(/AnonHugePages: +(\\d+)/)[1] < 65536)
  for (let i = 0; i < 2000; i++) Buffer.alloc(10000);
console.log(rollup(), table.length);
"""
PYTHON_SERVER = """
import re, time
table = [bytes(400) + b"x" for _ in range(250_000)]
def rollup(): return open("/proc/self/smaps_rollup").read()
while time.process_time() < 30 and int(re.search(r"AnonHugePages: +(\\d+)", rollup())[1]) < 65536:
    for _ in range(100_000): bytes(1000)
print(rollup())
"""


@pytest.mark.parametrize(
    "option, command",
    [
        ("pack", ["/usr/bin/node", "-e", NODE_SERVER]),
        ("heap", ["/usr/bin/python3", "-c", PYTHON_SERVER]),
    ],
    ids=["node", "cpython"],
)
def test_small_pieces_become_huge_in_time(option, command):
    need_huge_heap()
    need_file(command[0])
    rollup = run(tool("run"), f"--options={option},budget=0", "--", *command).stdout
    assert int(re.search(r"AnonHugePages: +(\d+)", rollup)[1]) >= 65536


def test_cpython_passes_its_own_tests(tmp_path):
    need_huge_heap()
    need_file("/usr/lib/python3*/test/test_mmap.py")
    # The ballast, since a small process is left alone.
    script = f"""
from test.libregrtest import main
ballast = [bytes(1000) + b"x" for _ in range(40_000)]
print(open("/proc/self/smaps_rollup").read())
main({CPYTHON_TESTS})
"""
    output = run(*HEAP, "/usr/bin/python3", "-c", script, cwd=tmp_path).stdout
    assert re.search(r"^AnonHugePages: +[1-9]", output, re.M)
    assert f"All {len(CPYTHON_TESTS)} tests OK" in output
