"""hugealign from its tarball, from git and installed, as consumers and distributions use it."""

import hashlib
import re
import shutil

import pytest

from support.commands import TOP, check, need, run
from support.consumers import DROP_IN, example, meson_build, running_code
from support.machine import need_method
from support.programs import LINKERS, link, probe, use_linker
from support.release import installed_environment, prefix, repository, tarball

pytestmark = pytest.mark.xdist_group("installed")
SUBCOMMANDS = "bench check doctor flags order patch run service status".split()
PROGRAMS = ["hugealign", *(f"hugealign-{name}" for name in SUBCOMMANDS)]


def test_installed_files():
    need("scdoc")
    assert {str(path.relative_to(prefix())) for path in prefix().rglob("*") if path.is_file()} == {
        *(f"bin/{name}" for name in PROGRAMS),
        *(f"share/man/man1/{name}.1" for name in PROGRAMS),
        *(f"lib/pkgconfig/hugealign-{linker}.pc" for linker in LINKERS),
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


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_wrap(tmp_path, source):
    project = example("meson", tmp_path)
    origin = (
        f"[wrap-git]\nurl = file://{repository()}\nrevision = main\n"
        if source == "git"
        else f"[wrap-file]\nsource_url = file://{tarball()}\nsource_filename = {tarball().name}\n"
        f"source_hash = {hashlib.sha256(tarball().read_bytes()).hexdigest()}\n"
        f"directory = {tarball().name.removesuffix('.tar.gz')}\n"
    )
    provides = (
        "[provide]" + (TOP / "meson-module/hugealign.wrap").read_text().partition("[provide]")[2]
    )
    (project / "subprojects").mkdir()
    (project / "subprojects/hugealign.wrap").write_text(origin + provides)
    # An installed copy must not shadow the wrap.
    build = meson_build(project, env={**installed_environment(), "CMAKE_PREFIX_PATH": prefix()})
    assert re.search(r"Ok: +1", run("meson", "test", "-C", build).stdout)
    assert check(build / "server", "--require-stub")["findings"] == []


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
