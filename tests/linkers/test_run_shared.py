"""hugealign-run --shared."""

import re
import subprocess

import pytest

from support.commands import FIXTURES, MIB, need_file, run, running, tool, tool_json
from support.machine import need_staging
from support.programs import helper
from support.witness import parse_smaps, smaps_of

pytestmark = pytest.mark.tools
SHARED = [tool("run"), "--shared", "--options=off,log,budget=0"]


@pytest.fixture(autouse=True)
def staging_works():
    need_staging()


def mapping_of(*command, **options):
    """The sharer's mapping, status's view of it, and the log. Its own checks must hold too."""
    with running(*command, stderr=subprocess.PIPE, **options) as process:
        address = int(process.first_line, 16)
        (found,) = [m for m in parse_smaps(smaps_of(process.pid)) if m.start == address]
        (report,) = tool_json("status", process.pid)["processes"]
        log = process.communicate()[1]
    assert report["shared_memory"]["huge_bytes"] == found.huge
    return found, log


def test_memory_is_committed_as_it_is_touched():
    found, log = mapping_of(*SHARED, helper("sharer"), "anonymous", 1024)
    assert found.huge == found.sizes["Rss"] == 10 * MIB and "as it is touched" in log
    assert re.search(r"at (exit|its largest): heap [\d.]+% of \d+ KiB, shared memory [1-9][\d.]+% of", log)
    assert mapping_of(helper("sharer"), "anonymous", 1024)[0].huge == 0


@pytest.mark.parametrize("kind, condition", [("anonymous", ["no-unshare"]), ("sysv", [])])
def test_committed_at_once_and_said_so(launch, kind, condition):
    found, log = mapping_of(*launch(*condition), *SHARED, helper("sharer"), kind, 64)
    assert found.huge >= 10 * MIB and "committed at once" in log
    assert ("is committed when it is mapped" in log) == bool(condition)


def test_nothing_is_written_without_log():
    found, log = mapping_of(*SHARED[:2], helper("sharer"), "sysv", 64)
    assert found.huge and log == ""


@pytest.mark.parametrize("words", ["off", "off,log"])
def test_data_file_that_has_become_descriptor_2(tmp_path, words):
    script = (
        "import mmap, os; os.closerange(2, 1024); assert os.open('data', os.O_RDWR) == 2;"
        "mmap.mmap(-1, 8 << 20)"
    )
    (tmp_path / "data").write_text("rows")
    run(*SHARED[:2], "--options", words, "/usr/bin/python3", "-c", script, cwd=tmp_path)
    assert (tmp_path / "data").read_text() == "rows"


def test_sparse_reservation_is_left_alone():
    assert mapping_of(*SHARED, helper("sharer"), "reserved", 64)[0].sizes["Rss"] == 10 * MIB
    assert mapping_of(*SHARED, helper("sharer"), "reserved", 1 << 20)[0].huge == 0


@pytest.mark.parametrize(
    "condition", [["no-thp"], ["no-unshare", "no-collapse"], ["fsize=4096", "no-collapse"]], ids=str
)
def test_any_failure_gives_the_plain_mapping(launch, condition):
    assert mapping_of(*launch(*condition), *SHARED, helper("sharer"), "anonymous", 64)[0].huge == 0


def test_program_that_has_reused_our_descriptor(tmp_path):
    script = f"exec 200<{tmp_path}; exec {helper('sharer')} anonymous 64"
    found, log = mapping_of(*SHARED, "bash", "-c", script)
    assert found.sizes["Rss"] == 10 * MIB and found.path.startswith("/dev/zero")
    assert "no file could be made on the tmpfs" in log


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitized_program(tmp_path, sanitizer):
    flags = "-D_GNU_SOURCE", f"-fsanitize={sanitizer}"
    run("gcc", *flags, FIXTURES / "sharer.c", "-o", tmp_path / "p")
    command = "setarch", "-R", tmp_path / "p", "anonymous", 64
    assert mapping_of(*SHARED, *command)[0].huge == 10 * MIB


def test_jemalloc():
    jemalloc = need_file("/usr/lib/*/libjemalloc.so.2")
    script = 'LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"'
    command = "sh", "-c", script, jemalloc, helper("sharer"), "anonymous", 64
    assert mapping_of(*SHARED, *command)[0].huge == 10 * MIB
