"""Every build system names the same linker for one table of cases, or none for an unknown one."""

import re
import shutil

import pytest

from support.commands import TOP, check, need, run, tool
from support.consumers import add_drop_in
from support.programs import LINKERS, OTHER_VERSIONS, cross_file, use_linker

# Each takes every argument that lld takes, as wild does.
UNKNOWN_BANNERS = {
    "wild": "Wild version 0.7.0 (compatible with GNU linkers)",
    "boastful": "newld 1.0 (compatible with GNU ld and LLD 19)",
}
MARKS = {"hugealign-lld.ld": "lld", "--rosegment": "gold", "padding_bfd": "bfd", "padding": "mold"}


def selection(tmp_path, name):
    if name not in UNKNOWN_BANNERS:
        return " ".join(use_linker(name))
    need("ld.lld")
    (tmp_path / "ld").write_text(
        f'#!/bin/sh\ncase "$*" in *--version*) echo "{UNKNOWN_BANNERS[name]}"; exit;; esac\n'
        f'exec {shutil.which("ld.lld")} "$@"\n'
    )
    (tmp_path / "ld").chmod(0o755)
    return f"-B{tmp_path}"


def by_flags(project, flags):
    return run(tool("flags"), "cc", *flags.split(), status=None).stdout


def by_make(project, flags):
    return run("sh", "hugealign/hugealign-flags.sh", "cc", flags, cwd=project).stdout


def by_autoconf(project, flags):
    need("autoconf")
    (project / "configure.ac").write_text(
        "AC_INIT([p], [1])\nm4_include([hugealign/ax_hugealign.m4])\n"
        'AX_HUGEALIGN([layout], [hugealign])\necho "$HUGEALIGN_LDFLAGS" >answer\n'
    )
    run("sh", "-c", "autoconf && ./configure", cwd=project, env={"LDFLAGS": flags})
    return (project / "answer").read_text()


def link_arguments_in(ninja_file):
    text = ninja_file.read_text() if ninja_file.exists() else ""
    return " ".join(re.findall(r"LINK_(?:ARGS|FLAGS) = (.*)", text))


def by_meson(project, flags):
    (project / "meson.build").write_text(
        "project('p', 'c')\nsubdir('hugealign')\n"
        "executable('p', 'p.c', dependencies: hugealign_layout_dep)"
    )
    run("meson", "setup", "b", f"-Dc_link_args={flags}", cwd=project, status=None)
    return link_arguments_in(project / "b/build.ninja")


def by_cmake(project, flags):
    need("cmake")
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(p C)\ninclude(hugealign/hugealign.cmake)\n"
        "add_executable(p p.c)\nhugealign_target(p LAYOUT NO_TEST)"
    )
    run("cmake", "-GNinja", "-Bb", cwd=project, env={"LDFLAGS": flags}, status=None)
    return link_arguments_in(project / "b/build.ninja")


@pytest.mark.parametrize("name", [*LINKERS, *OTHER_VERSIONS, *UNKNOWN_BANNERS])
def test_all_agree(tmp_path, name):
    flags = selection(tmp_path, name)
    found = {}
    for detect in (by_flags, by_make, by_autoconf, by_meson, by_cmake):
        project = tmp_path / detect.__name__
        project.mkdir()
        (add_drop_in(project) / "p.c").write_text("int main(void) { return 0; }")
        answer = detect(project, flags)
        found[detect.__name__] = next((MARKS[mark] for mark in MARKS if mark in answer), None)
    assert set(found.values()) == {None if name in UNKNOWN_BANNERS else name.split("-")[0]}, found


def test_riscv_program_does_not_start_at_address_zero(tmp_path):
    """Its usual address is below 2 MiB."""
    cc = "riscv64-linux-gnu-gcc"
    need(cc, "cmake", "qemu-riscv64")
    shutil.copy(TOP / "docs/examples/server.c", tmp_path)
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/hugealign").symlink_to(TOP)
    (tmp_path / "meson.build").write_text(
        "project('p', 'c')\nexecutable('server', 'server.c',"
        " dependencies: dependency('hugealign', fallback: 'hugealign'))"
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(p C)\n"
        "add_subdirectory(subprojects/hugealign)\n"
        "add_executable(server server.c)\nhugealign_target(server NO_TEST)"
    )
    cross = f"--cross-file={cross_file(tmp_path, cc, 'riscv64')}"
    options = "-Dc_link_args=-static", "-Dhugealign:tools=disabled"
    run("meson", "setup", "m", cross, *options, cwd=tmp_path)
    target = "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=riscv64"
    run("cmake", "-GNinja", "-Bc", *target, cwd=tmp_path, env={"CC": cc, "LDFLAGS": "-static"})
    for build in (tmp_path / "m", tmp_path / "c"):
        run("ninja", "-C", build)
        assert check(build / "server", "--form=stub")["findings"] == []
        assert "checksum" in run("qemu-riscv64", build / "server").stdout
