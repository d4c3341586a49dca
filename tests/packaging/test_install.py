"""hugealign from its tarball, from git and installed, as consumers and distributions use it."""

import hashlib
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from support.commands import TOP, check, need, run
from support.consumers import DROP_IN, example, meson_build, running_code
from support.machine import need_method
from support.programs import LINKERS, link, probe, use_linker
from support.release import installed_environment, prefix, repository

pytestmark = pytest.mark.xdist_group("installed")
SUBCOMMANDS = "bench check collapse doctor flags order patch run service status".split()
PROGRAMS = ["hugealign", *(f"hugealign-{name}" for name in SUBCOMMANDS)]


def test_installed_files():
    need("scdoc")
    files = {str(path.relative_to(prefix())) for path in prefix().rglob("*") if path.is_file()}
    for_32_bit_children = r"lib/hugealign/(.*/libhugealign-(data|run).so|libhugealign-empty.i386)"
    assert {name for name in files if not re.fullmatch(for_32_bit_children, name)} == {
        *(f"bin/{name}" for name in PROGRAMS),
        *(f"share/man/man1/{name}.1" for name in PROGRAMS),
        *(f"lib/pkgconfig/hugealign-{name}.pc" for name in (*LINKERS, "layout", "manual")),
        "lib/pkgconfig/hugealign.pc",
        *(f"share/hugealign/dropin/{name}" for name in DROP_IN),
        "include/hugealign.h",
        "lib/libhugealign.a",
        "lib/hugealign/hugealign-lld.ld",
        "lib/hugealign/settings.S",
        "lib/hugealign/order.sh",
        "lib/hugealign/libhugealign-data.so",
        "lib/cmake/Hugealign/HugealignTarget.cmake",
        "lib/hugealign/libhugealign-run.so",
        "lib/cmake/Hugealign/HugealignConfig.cmake",
        "lib/cmake/Hugealign/HugealignConfigVersion.cmake",
        "share/aclocal/ax_hugealign.m4",
        "share/man/man7/hugealign.7",
        "share/man/man7/hugealign-heap.7",
        "lib/systemd/system/hugealign-status.service",
        "lib/systemd/system/hugealign-status.timer",
        "share/hugealign/alerts.yml",
        "share/zsh/site-functions/_hugealign",
        *(f"share/bash-completion/completions/{name}" for name in PROGRAMS),
    }


def test_programs_find_their_files_after_the_move(tmp_path):
    (tmp_path / "flags").symlink_to(prefix() / "bin/hugealign-flags")
    assert run(tmp_path / "flags").stdout.endswith(f" {prefix()}/lib/libhugealign.a\n")
    assert run(tmp_path / "flags", "--cflags").stdout == f"-I{prefix()}/include\n"
    need_method("copy")
    program = link(tmp_path / "p", stub=["--no-stub"])
    assert probe(program, "copy", through=[prefix() / "bin/hugealign-run"]).code.backings == {
        "memfd"
    }


def test_flags_gate_and_patcher_install_with_libelf_and_jansson_alone(tmp_path):
    (tmp_path / "pc").mkdir()
    for name in ("libelf", "jansson", "zlib"):
        shutil.copy(run("pkg-config", "--path", name).stdout.strip(), tmp_path / "pc")
    options = {"cwd": tmp_path, "env": {"PKG_CONFIG_LIBDIR": tmp_path / "pc", "CMAKE": "false"}}
    said = run("meson", "setup", "b", TOP, "--buildtype=plain", f"--prefix={tmp_path}", **options)
    assert "libcap-ng-dev" in said.stdout and "libdw-dev" in said.stdout
    run("meson", "install", "-Cb", **options)
    programs = {path.name.removeprefix("hugealign-") for path in (tmp_path / "bin").iterdir()}
    assert programs == {"flags", "check", "patch", "status"}
    project = example("make", tmp_path)
    run("make", "check", cwd=project, env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    run("meson", "setup", "c", TOP, "-Dtools=enabled", status=1, **options)


def test_vendor_tarball_is_small_and_reproducible(tmp_path):
    made = [
        Path(run(source / "tools/make-vendor-tarball", tmp_path / name).stdout.strip())
        for name, source in (("a", TOP), ("b", repository()))
    ]
    assert made[0].read_bytes() == made[1].read_bytes()
    digest = hashlib.sha256(made[0].read_bytes()).hexdigest()
    assert f"source_hash = {digest}\n" in (tmp_path / "a/hugealign.wrap").read_text()
    with tarfile.open(made[0]) as archive:
        assert all(member.isfile() or member.isdir() for member in archive)
        assert not [name for name in archive.getnames() if re.search("/(tests|docs|run)/", name)]


@pytest.mark.parametrize("source", ["tarball", "url", "git"])
def test_wrap(tmp_path, source):
    project = example("meson-heap", tmp_path)
    wraps, served = project / "subprojects", tmp_path / "served.tar.gz"
    if source == "git":
        wraps.mkdir()
        template = (TOP / "meson-module/hugealign.wrap").read_text()
        filled = template.replace("URL", f"file://{repository()}").replace("REVISION", "main")
        (wraps / "hugealign.wrap").write_text(filled)
    elif source == "url":
        made = run(TOP / "tools/make-vendor-tarball", wraps, f"file://{served}").stdout.strip()
        shutil.move(made, served)
    else:
        run(TOP / "tools/make-vendor-tarball", wraps)
    tools = "enabled" if source == "tarball" else "disabled"
    build = meson_build(project, "--buildtype=plain", f"-Dhugealign:tools={tools}")
    assert re.search(r"Ok: +1", run("meson", "test", "-C", build).stdout)
    assert check(build / "server", "--options=file,heap")["findings"] == []
    if source == "tarball":
        run("meson", "compile", "-C", build, "hugealign-patch")


@pytest.mark.parametrize("linker", LINKERS)
def test_after_a_distributions_debug_split(tmp_path, linker):
    need("dwz", "gdb")
    need_method("copy")
    project = example("make", tmp_path)
    run(
        "make",
        "CFLAGS=-g -gdwarf-4",
        f"LDFLAGS={use_linker(linker)[0]} -Wl,--build-id",
        cwd=project,
        env=installed_environment(),
    )
    before = (project / "server").read_bytes()
    shutil.copy(project / "server", project / "twin")
    run("dwz", "-m", "common.debug", "server", "twin", cwd=project)
    assert (project / "server").read_bytes() != before
    run(
        "objcopy",
        "--only-keep-debug",
        "--compress-debug-sections",
        "server",
        "server.debug",
        cwd=project,
    )
    run("strip", "--remove-section=.comment", "--remove-section=.note", "server", cwd=project)
    run("objcopy", "--add-gnu-debuglink=server.debug", "server", cwd=project)

    assert check(project / "server", "--require-stub")["findings"] == []
    assert running_code(project / "server", "copy").coverage >= 0.99
    session = run(
        "gdb", "-nx", "-batch", "-ex=break step2000", "-ex=run", "-ex=bt", "server", cwd=project
    )
    assert re.search(r"#0 +step2000 \(x=\d+\) at server.c:\d+\n#1 .* in main", session.stdout)
