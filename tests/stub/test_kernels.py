"""Which method works where. The table in docs/compatibility.md is checked against these runs."""

import re

import pytest

from support.commands import HUGE
from support.guest import on_all, on_every_kernel, on_every_x86, on_kernels, on_x86
from support.guest_programs import built, probe_in, start_probe
from support.manual import table_in
from support.programs import Report

COLD = "sync; echo 3 >/proc/sys/vm/drop_caches"
WARM = f"{COLD}; HUGEALIGN=off $p >/dev/null"
SITUATIONS = {
    "ext4": {"on": "ext4", "before": COLD},
    "ext4, just written": {"on": "ext4"},
    "ext4, cached in small pages": {"on": "ext4", "before": WARM},
    "ext4 with verity": {"on": "verity"},
    "XFS": {"on": "xfs", "before": COLD},
    "XFS, just written": {"on": "xfs"},
    "XFS, reflinked": {"on": "xfs", "before": "mv $p $p.0", "through": "launch reflink-of=$p.0 --"},
    "tmpfs": {"on": "tmpfs"},
    "tmpfs, `huge=always`": {"on": "tmpfs-always"},
    "tmpfs, `huge=advise`": {"on": "tmpfs-advise"},
    "tmpfs, `huge=advise`, written through an advised mapping": {
        "on": "tmpfs-advise",
        "before": "mv $p $p.0",
        "through": "launch advised-copy-of=$p.0 --",
    },
    "overlayfs on ext4": {"on": "overlay"},
    "overlayfs on XFS": {"on": "overlay-xfs"},
    "ext4 with verity, `shmem_enabled=deny`": {
        "on": "verity",
        "before": "echo deny >$THP/shmem_enabled",
    },
    "ext4 with verity, no `MADV_COLLAPSE`": {"on": "verity", "through": "launch no-collapse --"},
    "ext4, `enabled=never`": {"before": "echo never >$THP/enabled"},
}
CELLS = {
    "`file`": {"file"},
    "`copy`, memfd": {"memfd"},
    "`copy`, anonymous": {"anonymous"},
    "small pages": set(),
}


def documented(situation, guest):
    rows = table_in("compatibility.md", "Program's file on")
    column = rows[0].index(f"{guest.version} {guest.arch}")
    return CELLS[next(row[column] for row in rows if row[0] == situation)]


@on_every_kernel
@pytest.mark.parametrize("situation", SITUATIONS)
def test_file_and_then_copy(guest, situation):
    expected = documented(situation, guest)
    options = "file,copy,require" if expected else "file,copy"
    report = probe_in(guest, options, **SITUATIONS[situation])
    assert report.code.backings == expected, report.stderr
    assert report.code.coverage >= 0.99 or not expected


@on_every_kernel
@pytest.mark.parametrize("situation", ["ext4", "XFS"])
def test_default_is_file_alone(guest, situation):
    expected = documented(situation, guest) & {"file"}
    assert probe_in(guest, **SITUATIONS[situation]).code.backings == expected


@on_all
@pytest.mark.parametrize("on, backing", [("ext4", "memfd"), ("xfs", "file"), ("tmpfs", "file")])
@pytest.mark.parametrize("program", ["unpadded", "packed", "static"])
def test_other_layouts(guest, program, on, backing):
    report = probe_in(guest, "file,copy,widen,require", program=program, on=on)
    assert report.code.coverage >= 0.99 and report.code.backings == {backing}, report.stderr


@on_all
def test_static_pie_at_whatever_address(guest):
    assert probe_in(guest, "file,copy", program="static-pie").code.huge >= 2 * HUGE


@on_all
@pytest.mark.parametrize("on, backing", [("ext4", "memfd"), ("xfs", "file")])
def test_library(guest, on, backing):
    library = built("library.so", guest.cc)
    done = guest.run(
        f"cp /files/library.so /mnt/{on}\n"
        f"HUGEALIGN=file,copy,log opener open=/mnt/{on}/library.so smaps",
        library,
        built("opener", guest.cc),
    )
    report = Report(done.stdout, done.stderr, library)
    assert report.code.coverage >= 0.99 and report.code.backings == {backing}
    report.assert_log_is_true()


@on_x86
@pytest.mark.parametrize("on", ["ext4", "xfs", "tmpfs"])
def test_forked_child(guest, on):
    assert probe_in(guest, "file,copy", on=on, steps="fork query").code.coverage >= 0.99


@on_x86
def test_require_fails_where_file_alone_cannot_work(guest):
    done = guest.run(
        "cp /files/linked /mnt/ext4; HUGEALIGN=file,require /mnt/ext4/linked",
        built("linked", guest.cc),
        status=125,
    )
    assert re.search(r"not met: 0.0% .* file: not on this filesystem", done.stderr)


@on_x86
@pytest.mark.parametrize("on, backing", [("ext4", "memfd"), ("tmpfs", "file")])
def test_force_overrides_never(guest, on, backing):
    never = "echo never >$THP/enabled"
    assert "THP disabled" in probe_in(guest, on=on, before=never).stderr
    report = probe_in(guest, "file,copy,force", on=on, before=never)
    assert report.code.coverage >= 0.99 and report.code.backings == {backing}


def sectors_read_by_a_start(guest, on, before="", through=""):
    sectors = f"awk '{{ print \"read\", $3 }}' /sys/block/$(readlink /dev/{on})/stat"
    done = guest.run(
        f"p=/mnt/{on}/linked; cp /files/linked $p; sync\n{before}\n"
        f"{sectors}; HUGEALIGN=file {through} $p; {sectors}",
        built("linked", guest.cc),
        built("launch", guest.cc),
    )
    first, second = map(int, re.findall(r"read (\d+)", done.stdout))
    return second - first


@on_every_x86
@pytest.mark.parametrize(
    "on, row", [("xfs", "XFS"), ("ext4", "ext4"), ("verity", "ext4 with verity")]
)
def test_pages_are_evicted_only_where_that_helps(guest, on, row):
    if documented(row, guest) == {"file"}:
        assert sectors_read_by_a_start(guest, on, before=WARM) * 512 >= HUGE
        holder = start_probe("HUGEALIGN=off $p")
        assert sectors_read_by_a_start(guest, on, before=holder) == 0
    else:
        assert sectors_read_by_a_start(guest, on) == 0
        assert sectors_read_by_a_start(guest, on, through="launch nobody --") == 0
    assert sectors_read_by_a_start(guest, on, before="$p") == 0


@on_kernels("x86_64-6.18")
def test_ordinary_user_finds_the_route_through_a_temporary_directory(guest):
    report = probe_in(
        guest,
        before=f"{WARM}; mkdir -p /var/tmp; mkdir -m1777 /mnt/ext4/tmp",
        through="unshare -m sh -c 'mount --bind /mnt/ext4/tmp /var/tmp;"
        ' exec launch nobody -- "$@"\' sh',
    )
    assert report.code.coverage >= 0.99 and report.code.backings == {"file"}


@on_kernels("x86_64-6.12", "x86_64-6.18")
@pytest.mark.parametrize("own, general", [("never", "always"), ("madvise", "never")])
def test_setting_of_the_size_decides(guest, own, general):
    before = f"echo {own} >$THP/hugepages-2048kB/enabled; echo {general} >$THP/enabled"
    report = probe_in(guest, "file,copy", on="verity", before=before)
    assert report.code.coverage >= 0.99 if own != "never" else report.code.huge == 0
    assert ("THP disabled" in report.stderr) == (own == "never")

    told = guest.run(
        f"{before}; cp /files/linked /mnt/verity\n"
        + start_probe("HUGEALIGN=file,copy /mnt/verity/linked")
        + "hugealign-status $pid; hugealign-doctor /mnt/verity/linked || true",
        *guest.tools("status", "doctor"),
    ).stdout
    assert (
        "window: transparent huge pages are set to never" in told.replace("windows", "window")
    ) == (own == "never")
    assert ("hugepages-2048kB/enabled" in told) == (own == "never") and f"enabled={own}" in told


@on_kernels("x86_64-6.1", "x86_64-6.18")
@pytest.mark.parametrize("on", ["xfs", "tmpfs"])
@pytest.mark.parametrize("program", ["linked", "unpadded", "patched"])
def test_file_leaves_the_code_in_one_mapping(guest, program, on):
    report = probe_in(guest, "file,require", program=program, on=on, before=WARM, steps="")
    assert len(report.code.mappings) == 1


@on_kernels("aarch64-6.1")
@pytest.mark.parametrize(
    "method, before",
    [
        ("file", ""),
        ("copy", ""),
        ("copy", "echo deny >$THP/shmem_enabled"),
        ("hugetlb", "echo 3 >$POOLS/hugepages-2048kB/nr_hugepages"),
    ],
)
def test_branch_protection_carries_over(guest, method, before):
    library = built("guarded.so", guest.cc)
    done = guest.run(
        f"cp /files/guarded.so /mnt/xfs; {before}\n"
        f"HUGEALIGN=log,{method} opener open=/mnt/xfs/guarded.so smaps",
        library,
        built("opener", guest.cc),
    )
    code = Report(done.stdout, done.stderr, library).code
    assert code.coverage == 1 and all("bt" in m.flags for m in code.mappings), done.stderr
