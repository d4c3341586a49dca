"""hugealign inside a CMake project, with neither meson nor an installation."""

import pytest

from support.commands import TOP, check, need, run
from support.consumers import build_tool, each_version, example, running_code, vendor
from support.machine import need_method
from support.programs import ARM_CC, use_linker
from support.release import WITHOUT_HUGEALIGN

FETCH = f"""include(FetchContent)
FetchContent_Declare(hugealign SOURCE_DIR "{TOP}")
FetchContent_MakeAvailable(hugealign)"""


def build_and_test(project, current, *options):
    steps = (
        [build_tool("cmake", current), "-GNinja", "-Bbuild", *options],
        ["ninja", "-Cbuild"],
        [build_tool("ctest", current), "--test-dir", "build", "-V"],
    )
    done = [run(*step, cwd=project, env=WITHOUT_HUGEALIGN) for step in steps]
    assert not any(step.stderr for step in done)
    entry = check(project / "build/server", "--form=stub")
    assert (entry["findings"], entry["options"]) == ([], "file")
    return "".join(step.stdout for step in done)


@each_version
def test_add_subdirectory(tmp_path, current):
    project = example("cmake-vendored", tmp_path)
    vendor(project / "hugealign")
    with open(project / "CMakeLists.txt", "a") as script:
        script.write("target_compile_options(server PRIVATE -fcf-protection)")
    linker = use_linker("lld" if current else "bfd")[0]
    said = build_and_test(project, current, f"-DCMAKE_EXE_LINKER_FLAGS={linker}")
    assert "server: ok: 100.0%" in said
    notes = run("readelf", "-n", project / "build/hugealign/libhugealign_runtime.a").stdout
    assert notes.count("IBT, SHSTK") == notes.count("File: ")
    run("cmake", "--install", "build", "--prefix", tmp_path / "stage", cwd=project)
    assert not (tmp_path / "stage").exists()
    need_method("copy")
    assert running_code(project / "build/server", "copy").coverage >= 0.99


@each_version
def test_fetch_content_in_a_cross_build(tmp_path, current):
    need(ARM_CC)
    project = example("cmake-vendored", tmp_path)
    script = project / "CMakeLists.txt"
    script.write_text(script.read_text().replace("find_package(Hugealign)", FETCH))
    target = "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=arm64"
    said = build_and_test(project, current, *target, f"-DCMAKE_C_COMPILER={ARM_CC}")
    assert "libelf-dev" in said and "server: ok" in said


@pytest.mark.parametrize("shared", ["ON", "OFF"])
def test_library_of_either_kind_exports_nothing_of_ours(tmp_path, shared):
    project = example("cmake-vendored", tmp_path)
    (project / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.25)
        project(big CXX)
        {FETCH}
        add_library(big server.cpp)
        hugealign_target(big OPTIONS file NO_TEST)
        install(TARGETS big EXPORT big)
        install(EXPORT big DESTINATION lib/cmake)"""
    )
    (project / "server.c").rename(project / "server.cpp")
    options = f"-DBUILD_SHARED_LIBS={shared}", f"-DCMAKE_INSTALL_PREFIX={tmp_path}/stage"
    said = run("cmake", "-GNinja", "-Bbuild", *options, cwd=project).stdout
    assert said.count("no effect") == (shared == "OFF")
    run("ninja", "-Cbuild", "install", cwd=project)
    for path in (tmp_path / "stage").rglob("*.*"):
        assert (b"hugealign" in path.read_bytes()) == (path.suffix == ".so"), path
