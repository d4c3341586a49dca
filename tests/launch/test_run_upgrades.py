"""What becomes of a staged program when its file changes."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from support.commands import need_root, run, running, tool
from support.launching import shows_as_deleted, untouched, wait_until, watcher_of
from support.machine import need_staging
from support.programs import helper, link
from support.witness import Code, smaps_of

pytestmark = pytest.mark.tools
STAGED = [tool("run"), "--tmpfs"]

# Each generation forks and exits at once, so that any one listing of /proc is out of date.
RESTLESS = r"""
#include <stdio.h>
#include <unistd.h>
int main(void) {
  for (int generation = 0; generation < 300; generation++)
    if (fork())
      _exit(0);
  printf("%d\n", getpid());
  fflush(stdout);
  return getchar() != EOF;
}
"""


@pytest.fixture
def big(tmp_path):
    need_staging()
    (tmp_path / "release").mkdir()
    return untouched(tmp_path / "release/big", aligned=False)


def replace(program):
    os.rename(shutil.copy(helper("launch"), program.with_name("new")), program)


def test_daemon_that_keeps_forking_is_still_watched(big, tmp_path):
    (tmp_path / "restless.c").write_text(RESTLESS)
    daemon = link(tmp_path / "daemon", tmp_path / "restless.c", main=None)
    with running(*STAGED, "--options=require", daemon) as process:
        pid = int(process.first_line)
        replace(daemon)
        wait_until(lambda: shows_as_deleted(pid))


def test_copy_is_kept_when_its_folder_is_renamed(big, tmp_path):
    other = untouched(tmp_path / "other", aligned=False)
    with running(*STAGED, "--with", other, big, "wait") as process:
        watcher = Path(f"/proc/{watcher_of(process.pid)}")
        old_copy = os.open(f"/proc/{process.pid}/root{other}", os.O_RDONLY)
        big.parent.rename(tmp_path / "renamed")
        replace(other)  # which wakes the watcher
        wait_until(lambda: os.fstat(old_copy).st_nlink == 0)
        wait_until(lambda: ") S " in (watcher / "stat").read_text())
        os.close(old_copy)
        assert os.readlink(f"/proc/{process.pid}/exe") == str(tmp_path / "renamed/big")
        assert Code(smaps_of(process.pid), tmp_path / "renamed/big").coverage > 0.3


@pytest.mark.parametrize(
    "upgrade, words",
    [
        (replace, "have lost its path"),
        (lambda big: shutil.copyfile(helper("launch"), big), "children still run the old code"),
    ],
    ids=["by rename", "in place"],
)
def test_upgrade_is_flagged_and_goes_to_the_system_log(big, tmp_path, upgrade, words):
    need_root()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
        log.bind(str(tmp_path / "log"))
        log.settimeout(60)
        own_dev = f'mount -t tmpfs none /dev && ln -s {tmp_path}/log /dev/log && exec "$@"'
        command = "unshare", "--mount", "sh", "-c", own_dev, "sh", *STAGED, big, "wait"
        with running(*command, stderr=subprocess.PIPE) as process:
            upgrade(big)
            said = log.recv(4096).decode()
            assert f"hugealign-watch: {big} " in said and words in said
            assert shows_as_deleted(process.pid)
            assert process.communicate(timeout=60)[1] == ""


def test_signals_of_writing_reach_the_command_as_they_were(big):
    def ignored(*launcher, action):
        def set_actions():
            signal.signal(signal.SIGPIPE, action)
            signal.signal(signal.SIGXFSZ, action)

        options = {"preexec_fn": set_actions, "restore_signals": False}
        return run(*launcher, "grep", "SigIgn", "/proc/self/status", **options).stdout

    for action in (signal.SIG_DFL, signal.SIG_IGN):
        assert ignored(*STAGED, "--with", big, action=action) == ignored(action=action)
