"""The recipes of docs/rollout.md, run as far as they can be without systemd or a container."""

import contextlib
import json
import os
import re
import shlex
import shutil
import socket
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support.commands import BUILD, TOP, environment, need, need_root, run, running, tool
from support.consumers import TOOLS_ON_PATH
from support.machine import need_method, need_staging
from support.programs import copy_on_small_pages
from support.witness import Code, parse_smaps, segments, smaps_of

MANUAL = (TOP / "docs/rollout.md").read_text()
EXAMPLES = TOP / "docs/examples/rollout"
INSTALLED_BIN = "/usr/lib/postgresql/15/bin"
PATH = {"PATH": TOOLS_ON_PATH["PATH"] + ":/usr/sbin"}

# For each row of the manual's table: its program, and arguments that make it read its input.
READING_INPUT = {
    "MariaDB": ("mariadbd", "--datadir=$PWD --user=root --bootstrap --skip-grant-tables"),
    "Node": ("node", "-e 'fs.readFileSync(0)'"),
    "JVM": ("javac", "Wait.java"),
    "Python": ("python3", "-"),
    "PHP": ("php", ""),
    "gcc": ("g++", "-xc++ -fsyntax-only -"),
    "clang": ("clang++", "-xc++ -fsyntax-only -"),
    "rustc": ("rustc", "--crate-type=lib --emit=metadata -"),
}
WAIT_JAVA = (
    "class Wait { public static void main(String[] a) throws Exception { System.in.read(); } }"
)


def files_with_huge_code(session):
    found = set()
    for pid in run("pgrep", "--session", session, status=None).stdout.split():
        with contextlib.suppress(OSError):  # it has ended since
            mappings = parse_smaps(smaps_of(pid))
            found |= {Path(m.path).name for m in mappings if m.huge and "x" in m.access}
    return found


@pytest.mark.parametrize("row", READING_INPUT)
def test_which_file_to_treat(tmp_path, row):
    program, arguments = READING_INPUT[row]
    need(program, "pgrep")
    need_staging()
    cell, words = re.search(rf"^\| {row} \| (.*) \| `(.*)` \|$", MANUAL, re.M).groups()
    names, enough = re.findall(r"`(.*?)`", cell), any if " or " in cell else all
    (tmp_path / "Wait.java").write_text(WAIT_JAVA)
    java_home = Path(shutil.which(program)).resolve().parents[1]
    with subprocess.Popen(
        f"hugealign-run --tmpfs {words} {arguments}",
        shell=True,
        cwd=tmp_path,
        env=environment(PATH | {"JAVA_HOME": java_home}),
        stdin=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        deadline = time.monotonic() + 300
        while process.poll() is None and time.monotonic() < deadline:
            huge = files_with_huge_code(process.pid)
            if enough(any(file.startswith(name) for file in huge) for name in names):
                break
            time.sleep(0.1)
        else:
            pytest.fail(f"{names} did not run on huge pages")
    assert process.returncode == 0


def test_the_drop_in_is_valid(tmp_path):
    need("systemd-analyze")
    unit = tmp_path / "server.service"
    unit.write_text("[Service]\nType=forking\nUser=daemon\nExecStart=/bin/true\nPIDFile=/run/a\n")
    (tmp_path / "server.service.d").mkdir()
    drop_in = (EXAMPLES / "hugealign.conf").read_text()
    drop_in = drop_in.replace("/usr/local/bin/", f"{BUILD}/tools/")
    (tmp_path / "server.service.d/hugealign.conf").write_text(drop_in)
    verify = "systemd-analyze", "verify", "--recursive-errors=no", unit
    assert run(*verify).stderr == ""

    (tmp_path / "server.service.d/hugealign.conf").write_text(drop_in.replace("-run ", "-gone "))
    assert "hugealign-gone" in run(*verify, status=1).stderr


def test_the_drop_ins_command_reports_readiness_itself(postgres):
    need_root()
    need_staging()
    line = (EXAMPLES / "hugealign.conf").read_text().split("ExecStart=!")[1].replace("\\\n", "")
    line = line.replace("/usr/local/bin/hugealign-run", str(tool("run")))
    line = line.replace("--user postgres", "--user nobody")
    line = line.replace(INSTALLED_BIN, str(postgres.bin))
    line = line.replace("/etc/postgresql/15/main", str(postgres.home / "data"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        manager.bind(str(postgres.home / "notify"))
        os.chmod(postgres.home / "notify", 0o777)
        manager.settimeout(300)
        with subprocess.Popen(
            [*shlex.split(line), "-k", postgres.home, "-h", ""],
            env={"NOTIFY_SOCKET": postgres.home / "notify"},
            cwd=postgres.home,
        ) as server:
            try:
                message, ((_, _, sender),), _, _ = manager.recvmsg(100, 100)
                smaps = smaps_of(server.pid)
            finally:
                server.terminate()
    assert message == b"READY=1"
    assert struct.unpack("3i", sender)[:2] == (server.pid, postgres.user)
    assert Code(smaps, postgres.bin / "postgres").coverage > 0.3
    assert any(m.huge for m in parse_smaps(smaps) if m.access == "rw-s")


def test_the_container_runs_from_its_volume(postgres, tmp_path):
    need_root()
    need_staging()
    dockerfile = (EXAMPLES / "Dockerfile").read_text()
    dockerfile = dockerfile.replace(INSTALLED_BIN, str(postgres.bin))
    dockerfile = dockerfile.replace("/huge-bin", str(tmp_path / "huge-bin"))
    run("sh", "-c", re.search(r"^RUN (cp .*)", dockerfile, re.M)[1], env=PATH)
    *entrypoint, _ = json.loads(re.search(r"^ENTRYPOINT (.*)", dockerfile, re.M)[1])
    volume = f'mount -t tmpfs -o huge=never volume {postgres.bin} && exec "$@"'
    as_nobody = "setpriv", f"--reuid={postgres.user}", "--clear-groups"
    container = "unshare", "--mount", "sh", "-c", volume, "sh", *entrypoint, *as_nobody
    with postgres.serving("postgres", {"HUGEALIGN": "budget=0"}, launcher=container) as pid:
        code = Code(smaps_of(pid), tmp_path / "huge-bin/postgres")
    assert code.coverage > 0.3 and code.backings == {"file"}


def test_the_hook_patches_again_after_an_upgrade(tmp_path):
    need("dpkg", "git")
    need_root()
    root, package = tmp_path / "root", tmp_path / "package"
    for directory in (root / "var/lib/dpkg", package / "DEBIAN"):
        directory.mkdir(parents=True)
    shutil.copy("/usr/bin/git", package / "server")
    installed = root / "server"
    option = re.search(r"^post-invoke=.*", MANUAL, re.M)[0]
    option = option.replace("/usr/local/sbin", str(EXAMPLES))
    option = option.replace(f"{INSTALLED_BIN}/postgres", str(installed))
    dpkg = "dpkg", f"--root={root}", f"--log={tmp_path}/log"

    def is_patched():
        return len(segments(installed)) > len(segments(package / "server"))

    for version in (1, 2):
        control = f"Package: server\nVersion: {version}\nArchitecture: all\n"
        (package / "DEBIAN/control").write_text(control + "Maintainer: none\nDescription: test\n")
        run("dpkg-deb", "-Znone", "--build", package, tmp_path / "server.deb")
        run(*dpkg, f"--{option}", "--install", tmp_path / "server.deb", env=PATH)
        assert is_patched()
        assert "git version" in run("git", "--version", executable=installed).stdout

    inode = installed.stat().st_ino  # a new one would make needrestart flag the service
    run(*dpkg, f"--{option}", "--configure", "--pending", env=PATH)
    assert installed.stat().st_ino == inode
    run(*dpkg, "--install", tmp_path / "server.deb", env=PATH)
    assert not is_patched()


def test_the_way_back_to_small_pages(program):
    need_method("file")
    program = copy_on_small_pages(program, program.with_name("server"))

    def coverage(options):
        with running(program, "wait", env={"HUGEALIGN": options}) as process:
            return Code(smaps_of(process.pid), program).coverage

    assert coverage("file") == coverage("off") > 0.99
    run("sh", "-c", re.search(r"^dd .*", MANUAL, re.M)[0], cwd=program.parent)
    assert coverage("off") == 0
