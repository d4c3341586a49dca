"""hugealign-run --tmpfs on every kernel, with the program on ext4."""

import re

import pytest

from support.commands import BUILD, MIB, check
from support.guest import on_every_x86, on_kernels, on_x86
from support.guest_programs import built, start_probe
from support.programs import Report
from support.witness import offset_of, parse_smaps

USERS = {"root": "", "ordinary": "launch nobody --"}
each_user = pytest.mark.parametrize("user", USERS)
on_one = on_kernels("x86_64-6.1")


def staged(guest, script, program="linked", **options):
    """Runs SCRIPT with the program at $p."""
    files = (
        built(program, guest.cc),
        built("launch", guest.cc),
        *guest.tools("run", "status", "doctor"),
    )
    return guest.run(
        f"p=/mnt/verity/{program}; cp /files/{program} $p\n{script}", *files, **options
    )


def report_of(guest, prefix, program="linked", options=""):
    done = staged(guest, f"{prefix} hugealign-run --tmpfs {options} $p smaps", program)
    return Report(done.stdout, done.stderr, built(program, guest.cc))


@on_every_x86
@each_user
@pytest.mark.parametrize("program", ["linked", "plain", "static-pie"])
def test_coverage_and_path(guest, user, program):
    code = report_of(guest, USERS[user], program, "--options=require").code
    predicted = check(built(program, guest.cc), "--min-coverage=0")["aligned_coverage"]
    assert code.coverage == pytest.approx(predicted, abs=0.002)
    assert code.coverage >= (0.3 if program == "plain" else 0.99)
    assert {m.path for m in code.mappings} == {f"/mnt/verity/{program}"}


@on_every_x86
@each_user
def test_uprobe_that_is_armed_later_fires(guest, user):
    tracing = "/sys/kernel/tracing"
    offset = offset_of("step1000", built("linked", guest.cc))
    done = staged(
        guest,
        "mkfifo /tmp/in /tmp/out\n"
        f"{USERS[user]} hugealign-run --tmpfs $p wait call </tmp/in >/tmp/out &\n"
        "exec 3>/tmp/in 4</tmp/out; read -r _ <&4\n"
        f'echo "p:late /proc/$!/root$p:{offset:#x}" >{tracing}/uprobe_events\n'
        f"echo 1 >{tracing}/events/uprobes/enable; exec 3>&-; wait $!\n"
        f"cat {tracing}/uprobe_profile",
    )
    assert re.search(r"late +1$", done.stdout, re.M)


@on_every_x86
@each_user
def test_mounts_come_in_and_do_not_go_out(guest, user):
    done = staged(
        guest,
        "mount --make-shared /tmp; mount --make-shared /mnt/verity; mkdir /tmp/later\n"
        + start_probe(f"{USERS[user]} hugealign-run --tmpfs $p")
        + "mount -t tmpfs later /tmp/later; grep -c later /proc/$pid/mountinfo; umount /tmp/later\n"
        "grep -c hugealign /proc/self/mountinfo || true; grep CapPrm /proc/$pid/status\n"
        "mount --make-private /tmp; mount --make-private /mnt/verity",
    )
    assert done.stdout.split()[:2] == ["1", "0"]
    assert (int(done.stdout.split()[-1], 16) == 0) == (user == "ordinary")


@on_every_x86
@each_user
def test_upgrade_and_kill(guest, user):
    shmem = "awk '/^Shmem:/ { print $2 }' /proc/meminfo"
    done = staged(
        guest,
        f"sync; before=$({shmem})\n"
        + start_probe(f"{USERS[user]} hugealign-run --tmpfs $p")
        + f"[ $({shmem}) -gt $((before + 6000)) ]; cp /files/launch $p.new; mv $p.new $p\n"
        'timeout 60 sh -c "until readlink /proc/$pid/exe | grep deleted; do sleep 0.1; done"\n'
        "kill -9 $pid; for i in $(seq 600); do\n"
        f"  [ $({shmem}) -gt $((before + 2000)) ] || exit 0; sleep 0.1\ndone; exit 1",
    )
    assert "(deleted)" in done.stdout


@on_one
@pytest.mark.parametrize(
    "before, after, cause, words",
    [
        (
            "echo 0 >/proc/sys/user/max_user_namespaces",
            "echo 99 >/proc/sys/user/max_user_namespaces",
            "namespace-denied",
            "max_user_namespaces",
        ),
        ("echo deny >$THP/shmem_enabled", "", "shmem-deny", "shmem_enabled is deny"),
        ("echo never >$THP/enabled", "", "thp-never", "option force"),
    ],
    ids=["denied", "deny", "never"],
)
def test_cause_is_explained_and_the_command_runs(guest, before, after, cause, words):
    run = f"{USERS['ordinary']} hugealign-run --tmpfs"
    done = staged(
        guest,
        f"trap '{after}' EXIT; {before}; {run} $p system='cat /proc/self/uid_map'\n"
        f"{run} --options=require $p || echo exit $?; {USERS['ordinary']} hugealign-doctor || true",
    )
    assert done.stdout.count("checksum") == 1 and "exit 125" in done.stdout
    assert "4294967295" in done.stdout  # not left in a user namespace
    assert words in done.stderr and f"--tmpfs: does not work\n  {cause}: " in done.stdout


@on_one
def test_tunable_that_does_nothing_under_always_is_said(guest):
    malloc = "hugealign-run --heap=malloc"
    done = staged(guest, f"for s in madvise always; do echo $s >$THP/enabled; {malloc} $p; done")
    assert done.stderr.count("use --heap without =malloc") == 1


@on_x86
def test_force(guest):
    assert (
        report_of(guest, "echo never >$THP/enabled;", options="--options=force").code.coverage
        >= 0.99
    )


@on_one
@pytest.mark.parametrize("limit", ["memory.max", "memory.high"])
def test_short_cgroup(guest, limit):
    group = "/sys/fs/cgroup/test"
    enter = f"mkdir {group}; echo 20M >{group}/{limit}; echo $$ >{group}/cgroup.procs;"
    report = report_of(guest, enter)
    assert f"raise {group}/{limit}" in report.stderr and report.code.huge == 0


@on_one
def test_status_of_a_cgroup_as_an_ordinary_user(guest):
    group = "/sys/fs/cgroup/test"
    done = staged(
        guest,
        f"mkdir {group}; echo $$ >{group}/cgroup.procs\n"
        + start_probe(f"{USERS['ordinary']} hugealign-run --tmpfs $p")
        + f"{USERS['ordinary']} hugealign-status --cgroup /test --object linked --min-coverage 99",
    )
    assert re.search(r"100.0% .* file +staged +/mnt/verity/linked", done.stdout)
    assert "left out: permission denied" in done.stderr


@on_one
def test_copy_allows_no_more_than_the_original(guest):
    run = f"{USERS['ordinary']} hugealign-run --tmpfs"
    done = staged(
        guest,
        f"chmod 744 $p; {run} $p || echo exit $?\n"
        f"cp /files/linked /dev/shm; mount -o remount,noexec /dev/shm\n"
        f"{run} /dev/shm/linked || echo exit $?",
    )
    assert done.stdout.split() == ["exit", "126"] * 2


def shared_huge_bytes(guest, prefix, mebibytes):
    library = BUILD / "tools/runtime"
    done = guest.run(
        "mkdir -p /tools/runtime; cp /files/libhugealign-*.so /tools/runtime\n"
        + start_probe(f"{prefix} hugealign-run --shared sh -c 'exec sharer anonymous {mebibytes}'")
        + "cat /proc/$pid/smaps",
        *guest.tools("run"),
        *library.glob("libhugealign-*.so"),
        *(built(name, guest.cc) for name in ("launch", "sharer")),
    )
    return sum(m.huge for m in parse_smaps(done.stdout) if m.access == "rw-s")


@on_every_x86
def test_shared_memory_of_an_ordinary_user(guest):
    assert shared_huge_bytes(guest, USERS["ordinary"], 32) == 10 * MIB


@on_one
@pytest.mark.parametrize("accounting, has_tmpfs", [(0, True), (2, False)])
def test_no_tmpfs_for_shared_memory_under_strict_accounting(guest, accounting, has_tmpfs):
    done = guest.run(
        "mkdir -p /tools/runtime; cp /files/libhugealign-data.so /tools/runtime\n"
        f"echo {accounting} >/proc/sys/vm/overcommit_memory; hugealign-run --shared env",
        *guest.tools("run"),
        BUILD / "tools/runtime/libhugealign-data.so",
    )
    assert "DATA=shared" in done.stdout and ("tmpfs=" in done.stdout) == has_tmpfs
