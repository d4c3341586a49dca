"""The hugetlb method. The guests boot with default_hugepagesz=1G."""

import re

from support.commands import HUGE
from support.guest import WITH_TWO_CPUS, on_all, on_kernels, on_x86
from support.guest_programs import built, probe_in
from support.programs import expected_checksum


def pool(pages, kib=2048):
    return f"echo {pages} >$POOLS/hugepages-{kib}kB/nr_hugepages\n"


def page_sizes(report):
    return {m.sizes["KernelPageSize"] for m in report.code.mappings if m.huge}


@on_all
def test_works_with_transparent_pages_off(guest):
    report = probe_in(
        guest,
        "hugetlb,require",
        before=pool(3) + "echo never >$THP/enabled",
        steps="fork call query",
    )
    assert report.code.coverage >= 0.99 and report.code.backings == {"hugetlb"}
    assert page_sizes(report) == {HUGE}


@on_x86
def test_empty_pool(guest):
    report = probe_in(guest, "hugetlb")
    assert report.code.huge == 0
    assert re.search(
        r"hugetlb: no huge page at \w+ \(errno 12\), needs 3 x 2048 KiB", report.stderr
    )


@on_x86
def test_next_method_finishes_what_a_small_pool_leaves(guest):
    report = probe_in(guest, "hugetlb,copy,require", before=pool(1))
    assert report.code.by_backing == {"hugetlb": HUGE, "memfd": 2 * HUGE}


@on_x86
def test_cgroup_limit_of_zero(guest):
    limit = (
        "cd /sys/fs/cgroup; mkdir test; echo 0 >test/hugetlb.2MB.max; echo $$ >test/cgroup.procs"
    )
    report = probe_in(guest, "hugetlb,copy", before=pool(3) + limit)
    assert report.code.backings == {"memfd"} and "hugetlb: no huge page" in report.stderr


@on_kernels("x86_64-6.1")
def test_protection_of_one_page_cannot_change(guest):
    """A limit that the manual states."""
    report = probe_in(guest, "hugetlb,require", before=pool(3), steps="unprotect=600")
    assert {m.access for m in report.code.mappings} == {"r-xp"}


@on_kernels("aarch64-6.1")
def test_a_size_other_than_the_transparent_one(guest):
    report = probe_in(guest, "hugetlb=64K,require", before=pool(100, 64))
    assert report.code.coverage >= 0.99 and page_sizes(report) == {65536}


@on_kernels(WITH_TWO_CPUS)
def test_a_hundred_starts_beside_a_busy_thread(guest):
    done = guest.run(
        pool(3) + "test $(nproc) = 2\n"
        "export HUGEALIGN=hugetlb,require TIMER_US=1000\n"
        "for i in $(seq 100); do busy; done",
        built("busy", guest.cc),
        built("libbusy.so", guest.cc),
    )
    assert done.stdout == f"{expected_checksum()}\n" * 100
