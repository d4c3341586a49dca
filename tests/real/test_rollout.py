"""The recipes of docs/deploying.md that need no guest. tests/systemd runs the others."""

import contextlib
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support.commands import TOP, environment, need, need_root, run, running
from support.consumers import TOOLS_ON_PATH
from support.machine import need_method, need_staging
from support.programs import copy_on_small_pages
from support.witness import Code, parse_smaps, segments, smaps_of

MANUAL = (TOP / "docs/deploying.md").read_text()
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
