"""The drop-in, in a project shaped like PostgreSQL, on a machine without hugealign."""

import contextlib
import mmap

import pytest

from support.commands import MIB, check, need, need_file, run, running
from support.consumers import add_drop_in, example, meson_build, running_code
from support.machine import need_method
from support.programs import ARM_CC, LINKERS, copy_on_small_pages, use_linker
from support.release import WITHOUT_HUGEALIGN
from support.witness import Code, smaps_of


def build_with_meson(project, linker, wanted):
    return meson_build(
        project,
        "--buildtype=plain",
        f"-Dhugealign={'enabled' if wanted else 'disabled'}",
        f"-Dc_link_args={use_linker(linker)[0]}",
        env=WITHOUT_HUGEALIGN,
    )


def build_with_autoconf(project, linker, wanted):
    need("autoconf", "make")
    (project / "build").mkdir()
    done = run(
        "sh",
        "-c",
        f"(cd .. && autoconf) && ../configure --enable-hugealign={'yes' if wanted else 'no'}"
        f" CFLAGS=-O2 LDFLAGS={use_linker(linker)[0]}"
        f" && make {'all check' if wanted else 'client plugin.so'}",
        cwd=project / "build",
        env=WITHOUT_HUGEALIGN,
    )
    assert all("is not installed" in line for line in done.stderr.splitlines())
    return project / "build"


@pytest.mark.parametrize(
    "builder", [build_with_meson, build_with_autoconf], ids=["meson", "autoconf"]
)
@pytest.mark.parametrize("linker", LINKERS)
def test_database(tmp_path, launch, builder, linker):
    need_file("/usr/lib/llvm-14/lib/libLLVMCore.a")
    need_method("file", "copy")
    build = builder(add_drop_in(example("database", tmp_path)), linker, True)
    server = build / "server"
    assert check(server, "--require-stub")["findings"] == []

    # Without MADV_COLLAPSE the parent makes a copy, and the workers inherit it.
    stack = contextlib.ExitStack()
    for prefix, backing in (([], None), (launch("no-collapse"), "anonymous")):
        small = copy_on_small_pages(server, build / f"small-{backing}")
        with open(small, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as pages:
            if backing:
                pages.read()  # what another process maps cannot be evicted either
            parent = stack.enter_context(running(*prefix, small, "huge_code=on", cwd=build))
        with stack:
            workers = [line.split() for line in (parent.first_line, parent.stdout.readline())]
            assert all(int(words[3]) > 100 for words in workers)
            for pid in (parent.pid, *(words[1] for words in workers)):
                code = Code(smaps_of(pid), small)
                assert code.size > 16 * MIB and code.coverage >= 0.99
                assert (backing or "file") in code.backings
    assert (
        "FATAL: code: 0.0%"
        in run(*launch("no-thp"), small, "huge_code=on", cwd=build, status=1).stderr
    )

    if linker == "mold":
        plain = builder(add_drop_in(example("database", tmp_path / "plain")), linker, False)
        assert all(
            (build / name).read_bytes() == (plain / name).read_bytes()
            for name in ("client", "plugin.so")
        )
    assert all((build / name).stat().st_size < 32768 for name in ("client", "plugin.so"))


def test_fragment_gives_all_three_dependencies(tmp_path):
    project = add_drop_in(example("meson", tmp_path))
    (project / "meson.build").write_text(
        """project('p', 'c', default_options: ['b_lto=true', 'warning_level=2'])
        subdir('hugealign')
        executable('stub', 'server.c', dependencies: hugealign_dep)
        executable('layout', 'server.c', dependencies: hugealign_layout_dep)
        library('big', 'server.c', link_args: hugealign_library_args,
                link_depends: hugealign_library_depends)"""
    )
    build = meson_build(project, "--buildtype=plain", env=WITHOUT_HUGEALIGN)
    assert check(build / "layout", "--require-stub")["rules"] == {"no-stub"}
    assert check(build / "libbig.so", "--form=stub")["findings"] == []
    assert "may copy" in (build / "meson-logs/meson-log.txt").read_text()
    need_method("copy")
    assert (
        "100.0% of 6144 KiB on huge pages [copy]"
        in run(build / "stub", env={"HUGEALIGN": "copy,log"}).stderr
    )


@pytest.mark.parametrize("cc", ["gcc", "clang", "musl-gcc", ARM_CC])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_compiles_under_a_strict_project(tmp_path, cc, level):
    need(cc)
    directory = add_drop_in(tmp_path) / "hugealign"
    run(
        cc,
        level,
        "-g",
        "-Wa,--fatal-warnings",
        "-Werror",
        "-Wall",
        "-Wextra",
        "-Wmissing-prototypes",
        "-Wpointer-arith",
        "-Wvla",
        "-Wdeclaration-after-statement",
        "-Wshadow",
        "-D_GNU_SOURCE",
        "-D_FORTIFY_SOURCE=" + level[-1],
        "-c",
        "hugealign.c",
        "hugealign-padding.c",
        cwd=directory,
    )
    names = run("nm", "-gj", "--defined-only", "hugealign.o", cwd=directory).stdout.split()
    assert names and all(name.startswith("hugealign_") for name in names)


RECIPES = {
    "cmake": "cmake -B. -GNinja && ninja && ctest --output-on-failure",
    "automake": "autoreconf --install && ./configure && make check",
    "make": 'make -f plain.mk LDFLAGS="$LDFLAGS" check',
}


@pytest.mark.parametrize("system", RECIPES)
@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_recipe_with_its_gate(tmp_path, system, linker):
    need("cmake", "automake", "make")
    project = add_drop_in(example("drop-in", tmp_path))
    env = {**WITHOUT_HUGEALIGN, "LDFLAGS": use_linker(linker)[0]}
    assert "may copy" not in run("sh", "-c", RECIPES[system], cwd=project, env=env).stdout
    entry = check(project / "server", "--form=stub")
    assert (entry["findings"], entry["options"]) == ([], "file")
    need_method("copy")
    assert running_code(project / "server", "copy").coverage >= 0.99

    run("cc", "server.c", "-o", "server", cwd=project)
    gate = {"cmake": "ctest --output-on-failure", "automake": "make check"}.get(system)
    failed = run("sh", "-c", gate or RECIPES[system], cwd=project, env=env, status=None)
    assert failed.returncode and "FAILED: load-align" in failed.stdout


def test_automake_recipe_passes_distcheck(tmp_path):
    need("automake", "make")
    project = add_drop_in(example("drop-in", tmp_path))
    script = "autoreconf --install --warnings=all,error && ./configure && make distcheck"
    assert "server: ok" in run("sh", "-c", script, cwd=project, env=WITHOUT_HUGEALIGN).stdout
