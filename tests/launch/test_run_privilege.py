"""Who hugealign-run, its helpers and its command run as, and what a staged copy allows."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.commands import need, need_root, run, running, tool
from support.launching import (
    AS_NOBODY,
    NOBODY,
    holders_of,
    parse_status,
    public_launcher,
    staging_device,
    status_of,
    untouched,
    watcher_of,
)
from support.machine import need_staging
from support.programs import probe

pytestmark = pytest.mark.tools
NONE = ["0" * 16]
SETS = ["CapInh", "CapPrm", "CapEff", "CapAmb"]
# A root that has more than its id, as under a unit. Else nothing could be seen to leak.
RICH_ROOT = ["setpriv", "--groups=4,4321", "--inh-caps=+ipc_lock", "--ambient-caps=+ipc_lock"]
SHOW_STATUS = "system=cat /proc/$PPID/status"


@pytest.fixture
def big(public):
    need_root()
    need_staging()
    return untouched(public / "big", aligned=False)


def staged(*flags):
    return [public_launcher(), "--tmpfs", *flags]


def assert_is_plain_nobody(status):
    assert status["Uid"] == status["Gid"] == [str(NOBODY)] * 4
    assert status["Groups"] == [str(NOBODY)]
    assert [status[name] for name in SETS] == [NONE] * 4


@pytest.mark.parametrize("code", ["tmpfs", "preload", "none"])
@pytest.mark.parametrize("bits", [[], ["--securebits=+no_setuid_fixup"]], ids=str)
def test_command_keeps_nothing_of_root(big, code, bits):
    launcher = [public_launcher(), f"--code={code}", "--shared", "--user=nobody"]
    done = run(*RICH_ROOT, *bits, *launcher, big, SHOW_STATUS)
    assert_is_plain_nobody(parse_status(done.stdout))


def test_what_the_user_does_not_get_is_said(big):
    said = run(*RICH_ROOT, *staged("--user=nobody"), big, env={"HOME": "/srv/home"}).stderr
    assert "groups adm, 4321; the ambient capabilities ipc_lock; HOME=/srv/home" in said
    plain_root = "setpriv", "--clear-groups"
    home = {"HOME": os.path.expanduser("~root")}
    assert run(*plain_root, *staged("--user=nobody"), big, env=home).stderr == ""


def test_without_user_the_command_stays_who_it_was(big):
    def identity(*launcher):
        status = parse_status(run(*RICH_ROOT, *launcher, big, SHOW_STATUS).stdout)
        return [status[name] for name in ("Uid", "Gid", "Groups", "CapBnd", "NoNewPrivs", *SETS)]

    assert identity(*staged("--shared", "--heap")) == identity()


def test_no_process_of_root_is_left(big):
    with running(*RICH_ROOT, *staged("--user=nobody", "--options=require"), big, "wait") as process:
        family = holders_of(staging_device(process.pid))
        assert len(family) == 2
        for pid in family:
            assert_is_plain_nobody(status_of(pid))


@pytest.mark.parametrize("user", [RICH_ROOT, AS_NOBODY], ids=["root", "ordinary"])
def test_watcher_has_no_capability_and_no_words(big, user):
    with running(*user, *staged(), big, "wait", "system=: sesame") as process:
        watcher = watcher_of(process.pid)
        assert [status_of(watcher)[name] for name in SETS] == [NONE] * 4
        assert Path(f"/proc/{watcher}/cmdline").read_text().rstrip("\0") == "hugealign-watch"


def test_command_cannot_reach_the_watchers_way_to_the_copies(big):
    with running(*AS_NOBODY, *staged(), big, "wait") as process:
        listing = run(*AS_NOBODY, "ls", f"/proc/{watcher_of(process.pid)}/fd/", status=None)
    assert listing.returncode and "Permission denied" in listing.stderr


def test_loader_that_a_file_names_runs_as_the_user(big, public):
    public.chmod(0o777)
    loader = public / "loader"
    loader.write_text(f"#!/bin/sh\ncat /proc/$$/status >{public}/seen\n")
    loader.chmod(0o755)
    (public / "p.c").write_text("int main(void) { return 0; }")
    run("gcc", "p.c", f"-Wl,--dynamic-linker={loader}", "-o", "p", cwd=public)
    run(*RICH_ROOT, *staged("--user=nobody", "--with", public / "p"), big)
    assert_is_plain_nobody(parse_status((public / "seen").read_text()))


def test_file_that_the_user_may_not_read_is_not_read(big):
    big.chmod(0o711)
    report = probe(big, "", through=staged("--user=nobody"))
    assert "Permission denied" in report.stderr and report.code.huge == 0


def test_the_file_that_was_resolved_is_the_one_that_runs(big, public):
    (public / "private").mkdir(mode=0o700)
    shutil.copy(big, public / "private")
    env = {"PATH": f"{public}/private:{public}:/usr/bin"}
    report = probe("big", "require", through=staged("--user=nobody"), env=env, of=big)
    assert report.code.coverage > 0.3 and [m.path for m in report.code.mappings] == [str(big)]


def test_root_that_cannot_mount_gives_its_user_no_namespace(big):
    weak_root = "setpriv", "--bounding-set=-sys_admin,-chown"
    done = run(*weak_root, *staged("--user=nobody"), big, "system=cat /proc/self/uid_map")
    assert "lacks CAP_SYS_ADMIN" in done.stderr and "4294967295" in done.stdout


def test_user_namespace_is_said_and_keeps_the_bounding_set(big):
    user = [*AS_NOBODY, "--bounding-set=-net_raw,-sys_boot"]
    inside = run(*user, *staged("--options=require"), big, SHOW_STATUS)
    outside = run(*user, big, SHOW_STATUS)
    for name in ("CapBnd", *SETS):
        assert parse_status(inside.stdout)[name] == parse_status(outside.stdout)[name]
    assert "user namespace" in inside.stderr and "peer logins" in inside.stderr


def test_what_the_manual_says_of_a_user_namespace(big, public):
    (public / "key").touch()
    done = run(*AS_NOBODY, *staged("--with", big), "stat", "-c%u", public / "key")
    assert done.stdout == f"{NOBODY}\n"  # it is root's


def test_setuid_command_is_not_led_into_a_user_namespace(big, public):
    command = Path(shutil.copy(shutil.which("id"), public))
    command.chmod(0o4755)
    if run(*AS_NOBODY, command, "-u").stdout != "0\n":
        pytest.skip("the temporary folder is mounted nosuid")
    done = run(*AS_NOBODY, *staged("--with", big), command, "-u")
    assert done.stdout == "0\n" and "would lose its privileges" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--user=nobody"]], ids=str)
def test_copy_keeps_owner_acl_and_label(big, flags):
    need("setfacl")
    os.chown(big, 12, 34)
    run("setfacl", "-m", "u:1:---", big)
    os.setxattr(big, "security.selinux", b"system_u:object_r:postgresql_exec_t:s0\0")
    with running(*staged("--options=require", *flags), big, "wait") as process:
        copy = f"/proc/{process.pid}/root{big}"
        assert os.stat(copy).st_dev != big.stat().st_dev
        assert (os.stat(copy).st_uid, os.stat(copy).st_gid) == (12, 34)
        for name in ("system.posix_acl_access", "security.selinux"):
            assert os.getxattr(copy, name) == os.getxattr(big, name)


def test_signed_file_is_not_staged(big):
    os.setxattr(big, "security.ima", b"\x03\x02signature")
    report = probe(big, "", through=staged())
    assert "IMA signature" in report.stderr and report.code.huge == 0


def test_upgrade_between_reading_and_mounting(big, public):
    """The launcher is held at its unshare, which is between the two."""
    need("gdb")
    new = shutil.copy(shutil.which("echo"), public / "new")
    steps = ["catch syscall unshare", "run", f"shell mv {new} {big}", "delete", "detach"]
    gdb = "gdb", "-batch", "-nx", *(word for step in steps for word in ("-ex", step))
    done = run(*gdb, "--args", *staged(), big, "upgraded", stderr=subprocess.STDOUT)
    assert "changed while it was being copied" in done.stdout and "upgraded\n" in done.stdout


def test_benchmark_runs_a_files_loader_as_the_user(public):
    """The file names the loader that is asked for its libraries."""
    need_root()
    source = """#include <stdio.h>
        #include <unistd.h>
        int main(void) { return fprintf(fopen(LOG, "a"), "%d\\n", geteuid()) < 0; }"""
    log = public / "log"
    log.touch()
    log.chmod(0o666)
    run("gcc", "-static", f'-DLOG="{log}"', "-xc", "-", "-o", public / "loader", input=source)
    loader = f"-Wl,--dynamic-linker={public}/loader"
    run("gcc", loader, "-xc", "-", "-o", public / "p", input="int main(void) {}")
    run(tool("bench"), "--user=nobody", "--rounds=1", f"--with={public}/p", "true", cwd="/")
    assert set(log.read_text().split()) == {str(NOBODY)}
