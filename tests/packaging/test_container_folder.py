"""The folder for container images, in roots that hold another C library and nothing else."""

import shutil

import pytest

from support.commands import INPUTS, MIB, need, need_file, need_root, run
from support.machine import need_method
from support.packages import package
from support.witness import parse_smaps

pytestmark = [pytest.mark.large, pytest.mark.xdist_group("packages")]

PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) {
  memset(malloc(64 << 20), 1, 64 << 20);
  printf("uid %d\n", (int)getuid());
  FILE *smaps = fopen("/proc/self/smaps", "r");
  for (int c; (c = getc(smaps)) != EOF;)
    putchar(c);
}
"""
ENTER = """
mount --bind "$0" "$0"
for folder in proc sys dev; do mount --rbind /$folder "$0/$folder"; done
exec chroot "$0" "$@"
"""


def add_old_glibc(root):
    sysroot = need_file("glibc-2.28/*/sysroot", INPUTS)
    unused = shutil.ignore_patterns("*.a", "gconv", "locale")
    shutil.copytree(sysroot / "lib64", root / "lib64", symlinks=True, ignore=unused)
    return "gcc", f"--sysroot={sysroot}", f"-B{sysroot}/usr/lib64", f"-L{sysroot}/usr/lib64"


def add_musl(root):
    need("musl-gcc")
    (root / "lib").mkdir()
    shutil.copy(need_file("/lib/ld-musl-*.so.1"), root / "lib")
    return ("musl-gcc",)


@pytest.fixture
def image(tmp_path):
    """image(ADD_LIBRARY) gives the command prefix that enters a root with /program in it."""

    def make(add_library):
        need_root()
        for name in "proc", "sys", "dev", "etc":
            (tmp_path / name).mkdir()
        tmp_path.chmod(0o755)
        shutil.copytree(package("folder"), tmp_path / "opt/hugealign", symlinks=True)
        run(*add_library(tmp_path), "-xc", "-", "-o", tmp_path / "program", input=PROGRAM)
        return "unshare", "--mount", "sh", "-ec", ENTER, tmp_path

    return make


@pytest.mark.parametrize("add_library", [add_old_glibc, add_musl])
def test_libraries_load(image, add_library):
    launcher = "/opt/hugealign/hugealign-run", "--code=preload", "--shared"
    done = run(*image(add_library), *launcher, "/program", env={"LD_BIND_NOW": 1})
    assert done.stderr == ""
    libraries = {f"/opt/hugealign/libhugealign-{name}.so" for name in ("run", "data")}
    assert libraries <= {mapping.path for mapping in parse_smaps(done.stdout)}


def test_heap_is_huge_beside_an_old_glibc(image):
    need_method("copy")
    done = run(*image(add_old_glibc), "/opt/hugealign/hugealign", "--", "/program")
    assert sum(mapping.huge for mapping in parse_smaps(done.stdout)) >= 56 * MIB


def test_users_are_looked_up_without_the_images_modules(image, tmp_path):
    enter = image(add_old_glibc)
    (tmp_path / "etc/nsswitch.conf").write_text("passwd: compat\ngroup: compat\n")
    (tmp_path / "etc/passwd").write_text("server:x:123:123::/:/bin/false\n")
    (tmp_path / "etc/group").write_text("server:x:123:\n")
    done = run(*enter, "/opt/hugealign/hugealign-run", "--user=server", "/program")
    assert done.stdout.startswith("uid 123\n")


def test_programs_need_no_library():
    programs = list(package("folder").glob("hugealign*"))
    assert len(programs) >= 6
    for program in programs:
        assert "NEEDED" not in run("readelf", "--dynamic", program).stdout
        assert run(program, "--version").stdout.startswith(program.name)
