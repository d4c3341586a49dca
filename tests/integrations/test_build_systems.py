"""The examples for an installed hugealign, each built, checked and run."""

import re
import shutil

import pytest

from support.commands import check, need, run
from support.consumers import build_tool, each_version, example, meson_build, running_code
from support.machine import need_method
from support.programs import CACHE, LINKERS, use_linker
from support.release import WITHOUT_HUGEALIGN, installed_environment, prefix

pytestmark = [pytest.mark.large, pytest.mark.xdist_group("installed")]
each_linker = pytest.mark.parametrize("linker", LINKERS)
MARKS = {"gold": "gold", "lld": "LLD", "mold": "mold"}


def step(*command, cwd, env=None, **options):
    done = run(*command, cwd=cwd, env={**installed_environment(), **(env or {})}, **options)
    assert not re.findall(
        r".*(?:ld\S*|mold): warning.*|\*\*\* Warning.*", done.stdout + done.stderr
    )
    return done.stdout + done.stderr


def assert_works(server, linker, options="file"):
    marks = run("readelf", "-p.comment", "-n", server).stdout
    assert [name for name, mark in MARKS.items() if mark in marks] == [linker] * (linker != "bfd")
    entry = check(server, "--form=stub")
    assert (entry["findings"], entry["options"]) == ([], options)
    need_method("copy")
    assert running_code(server, "copy").coverage >= 0.99


@each_linker
def test_make(tmp_path, linker):
    project = example("make", tmp_path)
    assert "server: ok" in step("make", "check", f"LDFLAGS={use_linker(linker)[0]}", cwd=project)
    assert_works(project / "server", linker)


@each_linker
def test_meson(tmp_path, linker):
    use_linker(linker)
    build = meson_build(
        example("meson-installed", tmp_path), env={**installed_environment(), "CC_LD": linker}
    )
    assert re.search(r"Ok: +1", step("meson", "test", cwd=build))
    assert_works(build / "server", linker)


@each_linker
def test_pkg_config(tmp_path, linker):
    project = example("make", tmp_path)
    step(
        "sh",
        "-c",
        f"cc -c -include hugealign.h server.c $(pkg-config --cflags hugealign-{linker})"
        f" && cc {use_linker(linker)[0]} server.o -o server"
        f" $(pkg-config --variable=settings hugealign-{linker}) -DHUGEALIGN_OPTIONS=file"
        f" $(pkg-config --libs hugealign-{linker})"
        f" && $(pkg-config --variable=check hugealign-{linker}) server",
        cwd=project,
    )
    assert_works(project / "server", linker)


def cmake_build(project, *options):
    need("cmake")
    step(
        "cmake",
        "-GNinja",
        "-Bbuild",
        f"-DCMAKE_PREFIX_PATH={prefix()}",
        *options,
        cwd=project,
        env=WITHOUT_HUGEALIGN,
    )
    step("ninja", cwd=project / "build")
    return project / "build"


@each_linker
def test_cmake(tmp_path, linker):
    build = cmake_build(
        example("cmake", tmp_path), f"-DCMAKE_EXE_LINKER_FLAGS={use_linker(linker)[0]}"
    )
    assert re.search(r"server-layout \.+ +Passed", step("ctest", cwd=build))
    assert_works(build / "server", linker)
    shutil.copy("/bin/true", build / "server")
    assert "load-align" in step("ctest", "--output-on-failure", cwd=build, status=8)


def test_cmake_variants(tmp_path):
    need("ld.lld", "ld.mold", "ld.gold", "g++")
    project = example("cmake", tmp_path)
    shutil.copy(project / "server.c", project / "server.cpp")
    (project / "CMakeLists.txt").write_text(
        """
        cmake_minimum_required(VERSION 3.25)
        project(variants C CXX)
        find_package(Hugealign 0.1 REQUIRED)
        add_executable(late server.c)
        hugealign_target(late)
        target_link_options(late PRIVATE -fuse-ld=lld)
        target_link_libraries(late m)
        add_executable(cxx server.cpp)
        hugealign_target(cxx OPTIONS " Copy" log)
        add_library(layout SHARED server.c)
        target_link_options(layout PRIVATE $<1:-fuse-ld=gold>)
        hugealign_target(layout LAYOUT LINKER gold)
        add_executable(manual server.c)
        hugealign_target(manual MANUAL NO_TEST)"""
    )
    build = cmake_build(
        project, "-DCMAKE_CXX_FLAGS=-fuse-ld=mold -std=c++17 -Woverloaded-virtual -Werror"
    )
    assert_works(build / "late", "lld", "")
    assert_works(build / "cxx", "mold", "copy,log")
    assert check(build / "liblayout.so", "--require-stub")["rules"] == {"no-stub"}
    assert check(build / "manual", "--require-stub")["ok"]
    assert run(build / "manual", env={"HUGEALIGN": "log"}).stderr == ""


@each_version
def test_cmake_gate_and_messages(tmp_path, current):
    project = example("cmake", tmp_path)
    (project / "small.c").write_text("int main(void) { return 0; }")
    with open(project / "CMakeLists.txt", "a") as script:
        script.write(
            """add_executable(small small.c)
            hugealign_target(small CHECK_ARGS --fatal-warnings)
            add_executable(typo server.c)
            hugealign_target(typo OPTIONS fiel,copy)"""
        )
    cmake = build_tool("cmake", current)
    step(cmake, "-B.", "-GNinja", f"-DHugealign_ROOT={prefix()}", cwd=project)
    step("ninja", cwd=project)
    found = step(build_tool("ctest", current), "--output-on-failure", cwd=project, status=8)
    assert re.findall(r"error ([\w-]+)", found) == ["small-text"]
    assert "fiel" in found and "2 tests failed" in found


@pytest.mark.parametrize(
    "flags",
    [
        ["-DCMAKE_C_LINK_FLAGS=-fuse-ld=lld"],
        ["-DCMAKE_C_LINK_FLAGS_RELEASE=-fuse-ld=lld", "-DCMAKE_BUILD_TYPE=Release"],
        ["-DCMAKE_EXE_LINKER_FLAGS=LINKER:--as-needed -fuse-ld=lld"],
    ],
    ids=["language", "configuration", "prefix"],
)
def test_flags_variables_of_current_cmake(tmp_path, flags):
    need("ld.lld")
    project = example("cmake", tmp_path)
    script = project / "CMakeLists.txt"
    script.write_text(
        script.read_text().replace("3.25", "4.3")
        + "add_library(big SHARED server.c)\nhugealign_target(big)"
    )
    step(
        build_tool("cmake", True),
        "-B.",
        "-GNinja",
        f"-DHugealign_ROOT={prefix()}",
        *flags,
        cwd=project,
    )
    step("sh", "-c", "ninja && ninja test", cwd=project)
    assert_works(project / "server", "lld")


@pytest.fixture(scope="module")
def autoconf_release():
    """The example's own release tarball, unpacked."""
    need("autoreconf", "automake", "libtoolize")
    project = example("autoconf", CACHE / "maintainer")
    step("autoreconf", "--install", "--warnings=all,error", cwd=project)
    step("sh", "-c", "./configure --enable-hugealign && make distcheck", cwd=project)
    shutil.unpack_archive(project / "server-1.0.tar.gz", project.parent)
    return project.parent / "server-1.0"


@each_linker
def test_autoconf(tmp_path, autoconf_release, linker):
    selection = use_linker(linker)[0]
    step(autoconf_release / "configure", "--enable-hugealign", f"LDFLAGS={selection}", cwd=tmp_path)
    assert f"\nLDFLAGS = {selection}\n" in (tmp_path / "Makefile").read_text()
    assert step("make", "check", cwd=tmp_path).count(": ok: 100.0%") == 2
    assert_works(tmp_path / "server", linker)
    assert check(tmp_path / "libserver.la", "--form=stub")["options"] == "file"
    step("make", "install", f"DESTDIR={tmp_path}/stage", cwd=tmp_path)
    installed = list(tmp_path.glob("stage/**/libserver.*a"))
    assert len(installed) == 2 and not any(b"hugealign_" in f.read_bytes() for f in installed)
    assert "dependency_libs=''" in max(installed).read_text()


def test_autoconf_with_only_a_static_library(tmp_path, autoconf_release):
    step(autoconf_release / "configure", "--disable-shared", cwd=tmp_path)
    assert "libserver.a: skipped" in step("make", "check", cwd=tmp_path)


def test_autoconf_caches_its_probe(tmp_path, autoconf_release):
    first, second = (step(autoconf_release / "configure", "-C", cwd=tmp_path) for _ in range(2))
    assert "link arguments... -Wl," in first and "link arguments... (cached) -Wl," in second


def test_autoconf_without_hugealign(tmp_path, autoconf_release):
    configure = autoconf_release / "configure"
    assert "hugealign is missing" in step(
        configure, "--enable-hugealign", cwd=tmp_path, env=WITHOUT_HUGEALIGN, status=1
    )
    assert "takes yes, no or auto" in step(
        configure, "--enable-hugealign=maybe", cwd=tmp_path, status=1
    )
    for options, env in (([], WITHOUT_HUGEALIGN), (["--disable-hugealign"], None)):
        step(configure, *options, cwd=tmp_path, env=env)
        step("make", "clean", "check", cwd=tmp_path, env=env)
        assert "no-stub" in check(tmp_path / "server", "--require-stub")["rules"]
        assert run(tmp_path / "server").stdout.startswith("checksum")


@each_linker
def test_cargo(tmp_path, linker):
    need("/usr/bin/cargo", f"ld.{linker}")
    project = example("cargo", tmp_path)
    step("cargo", "build", "--offline", cwd=project, env={"LINKER": linker, "CARGO_HOME": tmp_path})
    assert_works(project / "target/debug/server", linker)


def test_go(tmp_path, go_env):
    project = example("go", tmp_path)
    assert "server: ok" in step("make", "check", cwd=project, env=go_env)
    need_method("copy")
    predicted = check(project / "server", "--min-coverage=0")["coverage"]
    assert running_code(project / "server", "copy").coverage == pytest.approx(predicted, abs=0.005)
