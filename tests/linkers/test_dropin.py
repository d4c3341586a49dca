"""The drop-in, in a project shaped like PostgreSQL, on a machine without hugealign."""

import shutil

import pytest

from support.commands import BUILD, MIB, TOP, check, need, need_file, run, running
from support.consumers import example, meson_build
from support.machine import need_method
from support.programs import ARM_CC, LINKERS, copy_on_small_pages, use_linker
from support.release import WITHOUT_HUGEALIGN
from support.witness import Code, smaps_of

DROP_IN = [
    *(
        BUILD / "tools/integrations/dropin" / name
        for name in ("hugealign.c", "hugealign-padding.c", "meson.build")
    ),
    BUILD / "tools/integrations/autoconf/ax_hugealign.m4",
    TOP / "tools/runtime/include/hugealign.h",
    TOP / "linker-scripts/hugealign-lld.ld",
]


def add_drop_in(project):
    (project / "hugealign").mkdir()
    for path in DROP_IN:
        shutil.copy(path, project / "hugealign")
    return project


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
    for prefix, backing in (([], None), (launch("no-collapse"), "anonymous")):
        small = copy_on_small_pages(server, build / f"small-{backing}")
        with running(*prefix, small, "huge_code=on", cwd=build) as parent:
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
        executable('layout', 'server.c', dependencies: hugealign_layout_dep)"""
    )
    build = meson_build(project, "--buildtype=plain", env=WITHOUT_HUGEALIGN)
    assert check(build / "layout", "--require-stub")["rules"] == {"no-stub"}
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
