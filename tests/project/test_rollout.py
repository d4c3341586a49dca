"""The recipes of docs/deploying.md that need no guest. tests/service runs the others."""

import re
import shutil

from support.commands import TOP, need, need_root, run, running
from support.consumers import TOOLS_ON_PATH
from support.machine import need_method
from support.programs import copy_on_small_pages
from support.witness import Code, segments, smaps_of

MANUAL = (TOP / "docs/deploying.md").read_text()
EXAMPLES = TOP / "docs/examples/rollout"
INSTALLED_BIN = "/usr/lib/postgresql/15/bin"
PATH = {"PATH": TOOLS_ON_PATH["PATH"] + ":/usr/sbin"}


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
