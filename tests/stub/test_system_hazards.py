"""Hazards that need a change to the system."""

import re

import pytest

from support.commands import HUGE, run
from support.guest import on_all, on_x86
from support.guest_programs import built, probe_in
from support.programs import Report
from support.witness import offset_of

POOL = "echo 3 >$POOLS/hugepages-2048kB/nr_hugepages"


@on_all
@pytest.mark.parametrize(
    "method, on", [("file", "xfs"), ("file", "tmpfs"), ("copy", "ext4"), ("hugetlb", "ext4")]
)
def test_uprobe_armed_before_the_start(guest, method, on):
    program = built("linked", guest.cc)
    offset = offset_of("step600", program)
    arm = (
        f'{POOL}; cd /sys/kernel/tracing; echo "p:hit $p:{offset:#x}" >uprobe_events\n'
        "echo 1 >events/uprobes/enable; trap 'cat uprobe_profile' EXIT"
    )
    report = probe_in(guest, method, on=on, before=arm)
    assert re.search(r" hit +1\n", report.stdout)
    assert report.code.huge == 2 * HUGE and "modified page" in report.stderr


@on_x86
@pytest.mark.parametrize("on, huge", [("tmpfs", 2 * HUGE), ("ext4", 0)])
def test_without_proc_and_sys_it_only_collapses(guest, on, huge):
    program = built("unpadded", guest.cc)
    done = guest.run(
        f"cp /files/unpadded /mnt/{on}; mkdir /tmp/proc; unshare -m sh -ec '"
        "mount -t proc proc /tmp/proc; umount -l /proc /sys\n"
        f"HUGEALIGN=file,copy,log /mnt/{on}/unpadded query smaps=/tmp/proc/self/smaps'",
        program,
    )
    report = Report(done.stdout, done.stderr, program)
    assert report.code.huge == huge and "unverified" in report.stderr and "%" not in report.stderr
    assert (report.result["verified"], report.result["huge_bytes"]) == (0, 0)


@on_x86
def test_administrator_disabled_them_for_the_process(guest):
    report = probe_in(guest, "force", on="xfs", through="launch no-thp --")
    assert report.code.huge == 0 and "THP disabled" in report.stderr


@on_x86
def test_ordinary_user_on_xfs(guest):
    report = probe_in(guest, on="xfs", through="launch nobody --")
    assert report.code.coverage >= 0.99 and report.code.backings == {"file"}


@on_x86
def test_core_after_hugetlb_has_names(guest):
    done = guest.run(
        f"{POOL}; cd /tmp; ulimit -c unlimited\n"
        "HUGEALIGN=hugetlb,require static abort=600 || true; gzip -1 <core | base64",
        built("static", guest.cc),
    )
    core = guest.directory / "core"
    run("sh", "-c", f"base64 -d | gunzip >{core}", input=done.stdout.partition("\n")[2])
    backtrace = run("gdb", "-nx", "-batch", "-ex=bt", built("static", guest.cc), core).stdout
    assert re.search(r"abort .*step600 .* main ", backtrace, re.S), backtrace
