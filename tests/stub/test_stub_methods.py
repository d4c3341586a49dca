"""The stub's methods, on every kind of window."""

import os
import re
import tempfile
from pathlib import Path
from contextlib import ExitStack

import pytest

from support.commands import HUGE, check, need, run, running
from support.machine import lack, need_method
from support.programs import (
    LINKERS,
    copy_on_small_pages,
    helper,
    link,
    link_library,
    link_packed,
    link_unpadded,
    probe,
)
from support.witness import Code, build_id, code_segments, smaps_of

pytestmark = pytest.mark.quick
BACKING = {"file": "file", "copy": "memfd"}


def assert_covered(report, backing):
    assert report.code.coverage >= 0.99 and report.code.backings == {backing}, report.stderr


@pytest.mark.parametrize(
    "linker, kind",
    [
        (linker, kind)
        for linker in LINKERS
        for kind in ("-pie", "-no-pie", "-static", "-static-pie")
        if (linker, kind) != ("gold", "-static-pie")  # which gold cannot link
    ],
)
def test_first_run_after_linking(tmp_path, method, linker, kind):
    report = probe(link(tmp_path / "p", kind, linker=linker), f"{method},log,require", "query")
    assert_covered(report, BACKING[method])
    report.assert_log_is_true()
    report.assert_result_is_true()


def test_it_is_the_stub_that_brings_the_pages(program, method):
    small = copy_on_small_pages(program, program.with_name("small"))
    assert probe(small, "off").code.huge == 0
    assert_covered(probe(small, method), BACKING[method])


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_padded_window(tmp_path, method, linker):
    program = link_unpadded(tmp_path / "p", linker=linker)
    assert check(program, "--map")["windows"][-1]["kind"] == "padded"
    assert_covered(probe(program, method), BACKING[method])


def test_padded_window_of_a_library(tmp_path, method):
    library = link_library(tmp_path / "l.so", without="padding")
    assert_covered(probe(helper("probe"), method, f"open={library}", of=library), BACKING[method])


def test_data_behind_the_code_in_the_file_stays_unexecutable(tmp_path):
    need_method("file", "copy")
    program = link_unpadded(tmp_path / "p", linker="gold")
    report = probe(program, "file,copy,log")
    assert report.code.coverage == 1 and report.code.by_backing["file"] == 2 * HUGE
    assert "file: file layout unfit" in report.stderr


def test_mixed_windows_need_widen(tmp_path, method):
    program = copy_on_small_pages(link_packed(tmp_path / "linked"), tmp_path / "p")
    narrow = probe(program, f"{method},log,require")
    assert narrow.code.huge == HUGE and "KiB mixed" in narrow.stderr
    assert narrow.code.coverage == pytest.approx(check(program)["coverage"])
    (segment,) = code_segments(program)
    assert narrow.code.mappings[0].start == segment.p_vaddr
    assert (
        probe(program, f"{method},widen").code.coverage
        == check(program, "--widen")["coverage"]
        == 1
    )


def test_default_never_copies(tmp_path):
    """Only a copy could make this file's last window huge."""
    need_method("file")
    report = probe(link_unpadded(tmp_path / "p", linker="gold"), None)
    assert report.code.backings == {"file"} and report.code.coverage < 1 and report.stderr == ""


def test_anonymous_copy_where_collapse_is_missing(program, launch):
    need_method("copy")
    report = probe(program, "copy,log", "query", through=launch("no-collapse"))
    assert_covered(report, "anonymous")
    report.assert_result_is_true()


def test_collapse_is_retried_after_a_flush(program):
    """Kernels with CONFIG_READ_ONLY_THP_FOR_FS answer EINVAL while pages are dirty."""
    need("strace")
    need_method("copy")
    # On a tmpfs any such kernel collapses. The first window's 2nd call is its collapse, and the
    # 5th is that again after populating.
    trace = ["strace", "-etrace=madvise,fdatasync", "-einject=madvise:error=EINVAL:when=2..5+3"]
    with tempfile.TemporaryDirectory(dir="/dev/shm" if lack("collapse") else None) as directory:
        if os.statvfs(directory).f_flag & os.ST_NOEXEC:
            pytest.skip("/dev/shm is mounted noexec")
        packed = copy_on_small_pages(link_packed(program), Path(directory, "small"))
        report = probe(packed, "file,widen", through=trace)
    assert re.search(r"INJECTED\)\nfdatasync\(\d+\) += 0\nmadvise.* = 0\n", report.stderr)
    assert report.code.coverage == 1


def test_memfd_tells_whose_code_it_is(program):
    need_method("copy")
    with running(program, "wait", env={"HUGEALIGN": "copy"}) as process:
        (mapping,) = [m for m in Code(smaps_of(process.pid), program).mappings if m.huge]
        assert mapping.path == f"/memfd:hugealign:{program} (deleted)"
        try:
            copy = open(f"/proc/{process.pid}/map_files/{mapping.start:x}-{mapping.end:x}", "rb")
        except PermissionError:
            pytest.skip("reading map_files needs root")
        with copy:
            contents = copy.read()
    original = program.read_bytes()
    assert contents[:64] == original[:64] and bytes.fromhex(build_id(program)) in contents[:4096]
    assert contents[HUGE : 4 * HUGE] == original[HUGE : 4 * HUGE]


def test_displaced_window_never_takes_the_offset_of_another(tmp_path):
    """lld's code is not at a huge page's offset. Another code segment of the same file might be."""
    need_method("copy")
    program = link_packed(tmp_path / "p", linker="lld")
    offsets = [m.offset for m in probe(program, "copy").code.mappings if m.backing == "memfd"]
    assert offsets and min(offsets) > program.stat().st_size


def test_forked_child_keeps_the_pages(program, method):
    assert_covered(probe(program, method, "fork", "call"), BACKING[method])


def test_twenty_starts_share_one_copy(program):
    need_method("file")
    with ExitStack() as stack:
        processes = [
            stack.enter_context(running(program, "wait", env={"HUGEALIGN": "file"}))
            for _ in range(20)
        ]
        codes = [Code(smaps_of(process.pid), program) for process in processes]
    assert all(code.coverage >= 0.99 for code in codes)
    assert sum(m.sizes["Pss"] for code in codes for m in code.mappings) <= 1.05 * codes[0].size


def trace_of_a_warm_start(program):
    need("strace")
    need_method("file")
    run(program)
    return run("strace", program).stderr


def test_warm_start_reads_no_list_of_mappings(program):
    assert "maps" not in trace_of_a_warm_start(program).replace("pagemap", "")


def test_warm_start_is_one_collapse(program):
    need_method("collapse")
    trace = trace_of_a_warm_start(program)
    assert trace.count("madvise(") == 1 and "/proc/" not in trace


def test_warm_start_of_mixed_windows_does_not_read_all_mappings(tmp_path):
    need("strace")
    need_method("collapse")
    program = link_packed(tmp_path / "p")
    env = {"HUGEALIGN": "file,widen,require"}
    run(program, env=env)
    trace = run("strace", "-y", program, env={"HUGEALIGN": "file,widen"}).stderr
    assert trace.count('self/maps"') == 1 and "smaps" not in trace and "MREMAP_FIXED" not in trace
    assert len(re.findall(r"^read\(\d+</proc/\d+/maps>", trace, re.M)) <= 2
