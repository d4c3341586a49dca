"""The drop-in, on a machine without hugealign."""

import pytest

from support.commands import check, need, run
from support.consumers import add_drop_in, example, meson_build, running_code
from support.machine import need_method
from support.programs import ARM_CC, use_linker
from support.release import WITHOUT_HUGEALIGN


def test_fragment_gives_all_three_dependencies(tmp_path):
    project = add_drop_in(example("meson", tmp_path))
    (project / "meson.build").write_text(
        """project('p', 'c', meson_version: '>=0.54',
                default_options: ['b_lto=true', 'warning_level=2'])
        subdir('hugealign')
        executable('stub', 'server.c', dependencies: hugealign_dep)
        executable('layout', 'server.c', dependencies: hugealign_layout_dep)
        library('big', 'server.c', link_args: hugealign_library_args,
                link_depends: hugealign_library_depends)"""
    )
    build = meson_build(project, "--buildtype=plain", env=WITHOUT_HUGEALIGN)
    assert check(build / "layout", "--require-stub")["rules"] == {"no-stub"}
    assert check(build / "libbig.so", "--form=stub")["findings"] == []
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
    run("sh", "-c", RECIPES[system], cwd=project, env=env)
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
