"""The programs on other C libraries than this machine's."""

import platform
import sys
from pathlib import Path

import pytest

from support.commands import FIXTURES, INPUTS, TOP, need, need_file, run
from support.programs import link

pytestmark = pytest.mark.large
SYSTEM_HEADERS = "libelf.h gelf.h dwarf.h elfutils jansson.h jansson_config.h cap-ng.h".split()


def borrow_libraries(directory, more_headers=(), more_libraries=""):
    """.pc files for the system's libraries that bring none of its libc along."""
    (directory / "include").mkdir()
    for pattern in (*SYSTEM_HEADERS, *more_headers):
        header = need_file(f"/usr/include/{pattern}")
        (directory / "include" / header.name).symlink_to(header)
    archives = [need_file(f"/usr/lib/*/lib{n}.a") for n in ("dw", "elf", "jansson", "cap-ng", "z")]
    for name in ("libdw", "libelf", "jansson", "libcap-ng"):
        (directory / f"{name}.pc").write_text(
            f"Name: {name}\nDescription:\nVersion: 1\nCflags: -isystem {directory}/include\n"
            f"Libs: {' '.join(map(str, archives))} {more_libraries}\n"
        )
    return {"PKG_CONFIG_LIBDIR": directory}


def test_musl_build_passes_the_quick_tests(tmp_path):
    need("musl-gcc")
    names = tmp_path / "names.o"
    run("musl-gcc", "-c", "-fPIC", FIXTURES / "glibc_names.c", "-o", names)
    kernel_headers = "linux", "asm-generic", f"{platform.machine()}-linux-gnu/asm"
    env = {**borrow_libraries(tmp_path, kernel_headers), "CC": "musl-gcc"}
    options = "--werror", "-Doptimization=1", f"-Dc_link_args={names}"
    run("meson", "setup", tmp_path / "b", TOP, *options, env=env)
    run("ninja", "-C", tmp_path / "b")
    assert "ld-musl" in run("readelf", "-l", tmp_path / "b/tools/hugealign-check").stdout
    # Its preloaded library is for musl's programs, and those tests run this machine's.
    program = link(tmp_path / "p", cc="musl-gcc", aligned=False)
    logged = run(tmp_path / "b/tools/hugealign-run", "--options=file,log", program)
    assert "on huge pages" in logged.stderr
    quick = "-mquick and tools", "--ignore=tests/launch/test_run.py", f"--basetemp={tmp_path}/t"
    run(sys.executable, "-m", "pytest", *quick, cwd=TOP, env={"HUGEALIGN_BUILD": tmp_path / "b"})


def test_all_compiles_against_old_headers(tmp_path):
    sysroot = need_file("glibc-2.28/*/sysroot", INPUTS)
    assert "MINOR__\t28" in Path(sysroot, "usr/include/features.h").read_text()
    builtin = run("gcc", "-print-file-name=include").stdout.strip()
    flags = f"-Dc_args=-nostdinc -idirafter {builtin} -idirafter {sysroot}/usr/include"
    options = "--werror", "-Doptimization=0", flags
    run("meson", "setup", tmp_path / "b", TOP, *options, env=borrow_libraries(tmp_path))
    run("ninja", "-C", tmp_path / "b")
    assert str(sysroot) in run("ninja", "-C", tmp_path / "b", "-t", "deps").stdout
