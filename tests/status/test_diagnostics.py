"""hugealign-status and hugealign-doctor, with each cause set up for real."""

import json
import os

import pytest

from support.guest import on_kernels, on_x86
from support.guest_programs import built, probe_in, start_probe
from support.synthetic import RX, segment, write_elf
from support.witness import Code

POOL = "echo 3 >$POOLS/hugepages-2048kB/nr_hugepages"
CGROUP = "mkdir /sys/fs/cgroup/test; echo $$ >/sys/fs/cgroup/test/cgroup.procs"


def run_with(guest, script, name="linked", **options):
    return guest.run(
        script,
        built(name, "gcc"),
        built("launch", "gcc"),
        *guest.tools("status", "doctor"),
        **options,
    ).stdout


@on_x86
@pytest.mark.parametrize(
    "options, on, before, through, method",
    [
        ("", "xfs", "", "", "file"),
        ("", "tmpfs", "", "", "file"),
        ("file,copy", "ext4", "", "", "copy"),
        ("file,copy", "overlay", "", "launch no-collapse --", "copy"),
        ("hugetlb", "ext4", POOL, "", "hugetlb"),
        ("hugetlb,copy", "ext4", POOL.replace("3", "1"), "", "copy+hugetlb"),
        ("file,copy", "ext4", "echo never >$THP/enabled", "", None),
    ],
)
def test_status_agrees_with_smaps(guest, options, on, before, through, method):
    output = run_with(
        guest,
        f"cp /files/linked /mnt/{on}; {before}\n"
        + start_probe(f"HUGEALIGN={options} {through} /mnt/{on}/linked")
        + "hugealign-status --format json $pid; echo ====; cat /proc/$pid/smaps",
    )
    report, smaps = output.split("====")
    entry = json.loads(report)["processes"][0]["objects"][0]
    code = Code(smaps, built("linked", "gcc"))
    assert (entry["path"], entry["method"]) == (f"/mnt/{on}/linked", method)
    assert (entry["code_bytes"], entry["huge_bytes"]) == (code.size, code.huge)
    assert code.coverage >= 0.99 or "set to never" in entry["windows"][0]["reason"]


@on_x86
def test_status_of_an_ordinary_users_process_in_another_mount_namespace(guest):
    inside = (
        "unshare -m sh -c 'mount -t tmpfs none /mnt/ext4; cp /files/linked /mnt/ext4;"
        " exec launch nobody -- /mnt/ext4/linked $0'"
    )
    output = run_with(
        guest,
        "cp /files/launch /mnt/ext4/linked\n"
        + start_probe(inside)
        + "launch nobody -- hugealign-status --min-coverage 100 $pid",
    )
    assert "/mnt/ext4/linked [FFF']" in output


def consult(guest, setup, through="", name="linked"):
    """{(method or None, cause): diagnosis}, and the report. SETUP leaves the file's path in $p."""
    output = run_with(
        guest, f"{setup}\n{through} hugealign-doctor --format json $p", name, status=None
    )
    report = json.loads(output)
    found = {(m["method"], c["cause"]): c for m in report["methods"] for c in m["causes"]}
    return found | {(None, w["cause"]): w for w in report["warnings"]}, report


def on(filesystem, name="linked"):
    return f"p=/mnt/{filesystem}/{name}; cp /files/{name} $p\n"


@on_x86
@pytest.mark.parametrize(
    "setup, method, cause, backing",
    [
        (on("ext4") + "echo never >$THP/enabled", "copy", "thp-never", "memfd"),
        (on("tmpfs") + "echo never >$THP/enabled", "file", "thp-never", "file"),
        (on("tmpfs") + "echo deny >$THP/shmem_enabled", "file", "shmem-deny", "file"),
        (on("ext4") + "echo deny >$THP/shmem_enabled", "copy", "shmem-deny", "memfd"),
        (on("ext4"), "file", "no-huge-folios", "file"),
        (on("ext4") + "mount -o remount,noexec /dev/shm", "file", "no-huge-folios", "file"),
        (on("overlay"), "file", "no-huge-folios", "file"),
        (on("xfs") + "sync\n" + start_probe("HUGEALIGN=off $p"), "file", "pages-in-use", "file"),
        (on("ext4"), "hugetlb", "pool-too-small", "hugetlb"),
        (
            on("ext4") + f"{POOL}; {CGROUP}; echo 0 >/sys/fs/cgroup/test/hugetlb.2MB.max",
            "hugetlb",
            "cgroup-limit",
            "hugetlb",
        ),
    ],
    ids=lambda value: value if len(value) < 16 else "",
)
def test_the_remedy_gives_huge_pages(guest, setup, method, cause, backing):
    command = consult(guest, setup)[0][method, cause]["command"]
    program = command.split()[-1] + "linked" if cause == "no-huge-folios" else "$p"
    # busybox's cp has no --reflink=never, and never reflinks.
    output = run_with(
        guest,
        f"{setup}\n{command.replace('--reflink=never', '')}\n"
        f"HUGEALIGN={method},require {program} smaps",
    )
    code = Code(output, built("linked", "gcc"))
    assert code.coverage >= 0.99 and code.backings == {backing}


@on_kernels("x86_64-5.10", "x86_64-6.18")
@pytest.mark.parametrize("filesystem", ["ext4", "verity", "xfs", "tmpfs", "tmpfs-always"])
def test_verdict_on_file_is_what_a_start_gets(guest, filesystem):
    found, report = consult(guest, on(filesystem))
    works = probe_in(guest, "file", on=filesystem).code.coverage >= 0.99
    assert report["methods"][0]["works"] == works
    if remedy := found.get(("file", "no-huge-folios")):
        program = remedy["command"].split()[-1] + "linked"
        run_with(guest, f"{on(filesystem)}{remedy['command']}\nHUGEALIGN=file,require {program}")


@on_x86
def test_kernel_without_the_option(guest):
    assert ("file", "no-read-only-thp") in consult(guest, on("ext4"))[0]


@on_x86
@pytest.mark.parametrize(
    "through, expected",
    [("no-collapse", ("file", "kernel-too-old")), ("no-thp", ("copy", "thp-disabled"))],
)
def test_cause_that_the_parent_sets(guest, through, expected):
    assert expected in consult(guest, on("tmpfs"), f"launch {through} --")[0]
    assert expected not in consult(guest, on("tmpfs"))[0]


@on_x86
@pytest.mark.parametrize(
    "setup",
    [on("xfs"), on("xfs") + "mv $p $p.0; launch reflink-of=$p.0 -- $p >/dev/null"],
    ids=["dirty", "reflinked"],
)
def test_what_the_stub_overcomes_is_not_blamed(guest, setup):
    assert consult(guest, setup)[1]["methods"][0] == {
        "method": "file",
        "tried": True,
        "works": True,
        "causes": [],
    }


@on_x86
def test_loader_that_ignores_alignment(guest):
    def blamed(name):
        return (None, "loader-ignores-align") in consult(guest, on("ext4", name), name=name)[0]

    starts = run_with(
        guest,
        on("tmpfs", "static-pie") + "for i in 1 2 3; do $p smaps; echo ====; done",
        "static-pie",
    )
    biases = [Code(smaps, built("static-pie", "gcc")).bias for smaps in starts.split("====")[:3]]
    assert blamed("static-pie") == any(bias % (2 << 20) for bias in biases)
    assert blamed("musl.so") and not blamed("linked") and not blamed("static")


@on_kernels("x86_64-6.12")
def test_warnings(guest):
    def warnings(setup):
        timed = {"host-small-pages", "slow-after-syscall"}  # these depend on the emulator
        return {cause for method, cause in consult(guest, setup)[0] if not method} - timed

    tidy = "echo 3 >/proc/sys/vm/drop_caches; echo 1 >/proc/sys/vm/compact_memory"
    assert warnings(on("ext4") + tidy) == set()
    limit = f"{CGROUP}; echo 50M >/sys/fs/cgroup/test/memory.max; echo always >$THP/defrag"
    assert warnings(on("ext4") + limit) == {"copy-near-limit", "defrag-always"}

    # More code than the guest has memory. Only its headers are sent.
    giant = write_elf(guest.directory / "giant", [segment(RX, 0, 2 << 30)])
    os.truncate(giant, 4096)
    guest.run("true", giant)
    assert "few-free-huge-pages" in warnings(on("ext4", "giant") + "truncate -s 2G $p")


@on_x86
def test_ordinary_user_on_a_read_only_root(guest):
    read_only = (
        "unshare -m sh -c 'for m in / /tmp /mnt/xfs; do mount -o remount,bind,ro $m; done;"
        ' exec launch nobody -- "$@"\' sh'
    )
    _, report = consult(guest, on("xfs"), read_only)
    assert [m["works"] for m in report["methods"]] == [True, True, False]
    assert [pool["page_size"] for pool in report["pools"]] == [2 << 20, 1 << 30]
    found, report = consult(guest, "p=", read_only)
    assert ("file", "not-tried") in found and report["methods"][1]["works"]
