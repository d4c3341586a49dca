"""Where a build system's language forces a copy of a rule, one table of cases tests them all."""

import re

import pytest

from support.commands import TOP, need, run, tool
from support.consumers import add_drop_in

M = 1 << 20
PAGE_SIZES = {
    "64K": 64 << 10,
    "2 MiB": 2 * M,
    "4096kB": 4 * M,
    "0x2000000": 32 * M,
    "536870912B": 512 * M,
    "16G": 16 << 30,
    "32K": None,
    "3M": None,
    "32G": None,
    "2T": None,
}
# Options, and whether they need the heap's code.
NEEDS_HEAP_CODE = {"log, FILE": False, "no-heap": False, "file, Heap": True, "pack,shared": True}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Each build system keeps its build directory in it, and so finds its compiler only once."""
    need("cmake", "autoconf", "make")
    path = add_drop_in(tmp_path_factory.mktemp("rules"))
    (path / "p.c").write_text("int main(void) { return 0; }")
    (path / "CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.25)
        project(p C)
        include(hugealign/hugealign.cmake)
        add_executable(p p.c)
        target_link_options(p PRIVATE -no-pie)
        hugealign_target(p OPTIONS "${words}" PAGE_SIZE "${size}" NO_TEST)"""
    )
    (path / "meson_options.txt").write_text("option('words', type: 'string')")
    (path / "meson.build").write_text(
        "project('p', 'c')\nhugealign_options = get_option('words')\nsubdir('hugealign')"
    )
    (path / "Makefile").write_text("include hugealign/hugealign.mk\nall:")
    run("meson", "setup", "m", cwd=path)
    return path


def cmake(project, words="file", size="2M"):
    return run("cmake", "-GNinja", "-Bc", f"-Dwords={words}", f"-Dsize={size}", **lenient(project))


def all_said(done):
    return " ".join((done.stdout + done.stderr).split())


def meson(project, build, option):
    return run("meson", "setup", "--reconfigure", build, option, **lenient(project))


def lenient(directory):
    return {"cwd": directory, "status": None}


@pytest.fixture(scope="module")
def meson_recipe(tmp_path_factory):
    """The part of hugealign's build that reads the page size, as a project of its own."""
    path = tmp_path_factory.mktemp("recipe")
    for name in ("linker-scripts", "tools", "meson_options.txt"):
        (path / name).symlink_to(TOP / name)
    (path / "meson.build").write_text(
        "project('p', 'c')\nstandalone = false\nfs = import('fs')\nmistakes = []\n"
        "subdir('linker-scripts')\nassert(mistakes == [], ' '.join(mistakes))\n"
        "message(' '.join(hugealign_recipes['bfd']['flags'] + hugealign_recipes['bfd']['base']))"
    )
    run("meson", "setup", "b", cwd=path)
    return path


def page_and_base(done, text):
    if done.returncode:
        assert re.search("power of two|is not a size", all_said(done))
        return None
    page, base = (re.search(rf"{key}=(0x\w+)", text) for key in ("max-page-size", "text-segment"))
    return int(page[1], 16), base and int(base[1], 16)


@pytest.mark.parametrize("typed", PAGE_SIZES)
def test_page_size_and_base_address(project, meson_recipe, typed):
    flags = run(tool("flags"), "--page-size", typed, "cc", "-no-pie", status=None)
    by_meson = meson(meson_recipe, "b", f"-Dpage_size={typed}")
    by_cmake = cmake(project, size=typed)
    ninja = project / "c/build.ninja"
    found = {
        "flags": page_and_base(flags, flags.stdout),
        "meson": page_and_base(by_meson, by_meson.stdout),
        "cmake": page_and_base(by_cmake, ninja.read_text() if ninja.exists() else ""),
    }
    size = PAGE_SIZES[typed]
    assert set(found.values()) == {size and (size, size if size > 2 * M else None)}, found


def autoconf(project, words):
    (project / "configure.ac").write_text(
        "AC_INIT([p], [1])\nm4_include([hugealign/ax_hugealign.m4])\n"
        f"AX_HUGEALIGN([stub], [hugealign], [], [], [{words}])\nAC_OUTPUT\n"
    )
    return run("sh", "-c", "autoconf --force && ./configure -C", **lenient(project))


@pytest.mark.parametrize("words", NEEDS_HEAP_CODE)
def test_drop_in_refuses_what_it_lacks(project, words):
    answers = {
        "cmake": cmake(project, words),
        "meson": meson(project, "m", f"-Dwords={words}"),
        "make": run("make", f"HUGEALIGN_OPTIONS={words}", **lenient(project)),
        "autoconf": autoconf(project, words),
    }
    for name, done in answers.items():
        refusal = bool(done.returncode), "the drop-in lacks" in all_said(done)
        assert refusal == (NEEDS_HEAP_CODE[words],) * 2, name


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_settings_pull_the_heaps_code_under_any_warnings(tmp_path, cc):
    need(cc)
    cases = {"spare=1G,pack": True, "pack,no-pack": False, "shared,no-heap": True, "": False}
    cases |= {"log," * 62 + "heap": True, "heap" + "," * 240 + "no-heap": False}
    for words, is_pulled in cases.items():
        strict = "-std=c89", "-pedantic-errors", "-Wall", "-Wextra", "-Wunused-macros", "-Werror"
        source = TOP / "tools/runtime/entries/settings.S"
        run(cc, *strict, f"-DHUGEALIGN_OPTIONS={words}", "-c", source, cwd=tmp_path)
        assert ("U hugealign_heap_start" in run("nm", tmp_path / "settings.o").stdout) == is_pulled
