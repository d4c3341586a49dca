"""One table of configurations for every build system: the gate passes only where it should."""

import re
import shutil
from dataclasses import dataclass

import pytest

from support.commands import check, need, run, tool
from support.consumers import (
    add_drop_in,
    add_subproject,
    build_tool,
    each_version,
    example,
    meson_build,
    vendor,
)
from support.programs import ARM_CC, cross_file, use_linker
from support.release import WITHOUT_HUGEALIGN, installed_environment

STRICT = (
    "-Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wundef -Wvla -Wmissing-prototypes -Wcast-align"
    " -Wstrict-prototypes -Wwrite-strings -Wpointer-arith -Wformat=2 -Wredundant-decls -Werror"
)
SKIPPED = r"SKIP|\*\*\*Skipped|gate is skipped"
MESON = "meson setup b --buildtype=plain --auto-features=disabled $TARGET && ninja -Cb"
MESON_GATE = "meson test -Cb --no-rebuild"
CMAKE = "cmake -Bb -GNinja -DHUGEALIGN_ELF= $TARGET && ninja -Cb"
CTEST = "ctest --test-dir b --output-on-failure"
AUTOTOOLS = "autoreconf -i && mkdir b && cd b && ../configure --disable-shared && make"
AUTOMAKE_GATE = "make -Cb check"
MAKE = "mkdir b && cd b && ln -s ../hugealign ../server.c . && make -f ../plain.mk server"


@dataclass
class System:
    example: str
    source: str
    build: str
    gate: str


SYSTEMS = {
    "meson": System("meson-heap", "subproject", MESON, MESON_GATE),
    "meson-installed": System("meson-heap", "installed", MESON, MESON_GATE),
    "cmake": System("cmake-vendored", "vendored", CMAKE, CTEST),
    "cmake-installed": System("cmake-vendored", "installed", CMAKE, CTEST),
    "cmake-drop-in": System("drop-in", "drop-in", CMAKE, CTEST),
    "autoconf": System("autoconf", "installed", AUTOTOOLS, AUTOMAKE_GATE),
    "autoconf-drop-in": System("drop-in", "drop-in", AUTOTOOLS, AUTOMAKE_GATE),
    "make-drop-in": System("drop-in", "drop-in", MAKE, "make -Cb -f ../plain.mk check"),
}
each_system = pytest.mark.parametrize("name", SYSTEMS)
pytestmark = [pytest.mark.large, pytest.mark.xdist_group("installed")]


class Project:
    def __init__(self, tmp_path, name, options="file,log", **env):
        need("cmake", "autoreconf", "libtoolize", "make")
        self.system = SYSTEMS[name]
        self.path = example(self.system.example, tmp_path)
        self.server = self.path / "b/server"
        for script in ("meson.build", "CMakeLists.txt", "configure.ac", "plain.mk"):
            if (self.path / script).exists():
                self.edit(script, r"\bfile(,heap)?\b", options)
        source = self.system.source
        self.env = (installed_environment() if source == "installed" else WITHOUT_HUGEALIGN) | env
        if source == "vendored":
            vendor(self.path / "hugealign")
        elif source != "installed":
            {"subproject": add_subproject, "drop-in": add_drop_in}[source](self.path)

    def edit(self, script, pattern, replacement):
        path = self.path / script
        path.write_text(re.sub(pattern, replacement, path.read_text()))

    def shell(self, script, status=0):
        return run("sh", "-c", f"exec 2>&1; {script}", cwd=self.path, env=self.env, status=status)

    def build(self):
        self.shell(self.system.build)

    def gate(self, status=0):
        return self.shell(self.system.gate, status)

    def failure(self):
        """The output of the first step that fails. One must."""
        done = self.shell(f"({self.system.build}) && {self.system.gate}", None)
        assert done.returncode, done.stdout
        logs = self.path.glob("b/meson-logs/testlog.txt")
        return done.stdout + "".join(log.read_text() for log in logs)


@each_system
def test_strict_warnings_and_a_packagers_page_size_then_a_lost_option(tmp_path, name):
    project = Project(tmp_path, name, CFLAGS=STRICT, LDFLAGS="-Wl,-z,max-page-size=0x10000")
    if "autoconf" in name:  # its own probes do not pass -Werror
        project.env["CFLAGS"] = "-Wall -Wpedantic -Werror"
    project.build()
    assert not re.search(SKIPPED, project.gate().stdout)
    entry = check(project.server, "--form=stub")
    assert (entry["findings"], entry["options"]) == ([], "file,log")

    run(tool("patch"), "--in-place", "--options=file", project.server)
    assert project.gate(None).returncode


@each_system
def test_misspelt_option(tmp_path, name):
    assert "fiel" in Project(tmp_path, name, "fiel").failure()


@pytest.mark.parametrize("name", ["meson", "meson-installed", "cmake", "cmake-installed"])
def test_static_link_that_was_to_have_a_huge_heap(tmp_path, name):
    assert "missing-option" in Project(tmp_path, name, "file,heap", LDFLAGS="-static").failure()


@pytest.mark.parametrize("name", [name for name in SYSTEMS if name != "meson-installed"])
def test_unknown_linker(tmp_path, name):
    """Meson itself knows it as bfd. hugealign.pc has no way to ask, and needs none."""
    (tmp_path / "ld").write_text(
        '#!/bin/sh\ncase "$*" in *--version*) echo "newld 1.0"; echo "under the GNU GPL";'
        f' exit;; esac\nexec {shutil.which("ld.bfd")} "$@"\n'
    )
    (tmp_path / "ld").chmod(0o755)
    said = Project(tmp_path, name, LDFLAGS=f"-B{tmp_path}").failure()
    assert re.search("load-align|the linker is none", said)


@each_system
def test_another_system_builds_and_skips_the_gate(tmp_path, name):
    target = {"CC": "cc -U__linux__"}
    if "cmake" in name:
        target = {"TARGET": "-DCMAKE_SYSTEM_NAME=FreeBSD"}
    elif "meson" in name:
        target = {"TARGET": f"--cross-file={cross_file(tmp_path, 'cc', 'x86_64', 'freebsd')}"}
    project = Project(tmp_path, name, **target)
    project.build()
    assert not check(project.server)["stub"]
    run("elfedit", "--output-osabi=FreeBSD", project.server)
    assert re.search(SKIPPED, project.gate().stdout)


@pytest.mark.parametrize("name", ["meson", "cmake"])
def test_hugealign_is_nowhere(tmp_path, name):
    """As when a submodule was not checked out. That stops a build only on Linux."""
    project = Project(tmp_path, name)
    shutil.rmtree(project.path / ("subprojects" if name == "meson" else "hugealign"))
    assert re.search("hugealign-check|hugealign_target", project.failure())
    shutil.rmtree(project.path / "b")
    cross = cross_file(tmp_path, "cc", "x86_64", "freebsd")
    targets = {"meson": f"--cross-file={cross}", "cmake": "-DCMAKE_SYSTEM_NAME=FreeBSD"}
    project.env["TARGET"] = targets[name]
    project.build()


@pytest.mark.parametrize("name", ["cmake", "cmake-installed", "cmake-drop-in"])
def test_cmake_asks_the_compiler_for_the_cpu_and_needs_no_enable_testing(tmp_path, name):
    project = Project(tmp_path, name, TARGET="-DCMAKE_SYSTEM_NAME=Linux")
    project.edit("CMakeLists.txt", r"enable_testing\(\)", "")
    project.build()
    assert re.search(r"server-layout \.+ +Passed", project.gate().stdout)
    assert check(project.server, "--form=stub")["ok"]


def test_cmake_with_an_unset_variable_for_the_options(tmp_path):
    assert "usage" in Project(tmp_path, "cmake-drop-in", "${unset}").failure()


def test_meson_subproject_that_asks_first_for_less(tmp_path):
    project = Project(tmp_path, "meson", "file,heap")
    (project.path / "subprojects/engine").mkdir()
    (project.path / "subprojects/engine/meson.build").write_text(
        "project('engine')\nsubproject('hugealign', default_options: ['options=file'])"
    )
    project.edit("meson.build", r"\noptions =", "subproject('engine')\noptions =")
    assert "missing-option" in project.failure()


@each_version
def test_meson_builds_the_gate_with_everything_else(tmp_path, current):
    """Under auto_features=enabled, without libelf. Then the options change, with no other step."""
    meson, project = build_tool("meson", current), add_subproject(example("meson-heap", tmp_path))
    options = {"cwd": project, "env": {"PKG_CONFIG_LIBDIR": tmp_path, "CMAKE": "false"}}
    run(meson, "setup", "b", "--buildtype=plain", "--auto-features=enabled", **options)
    run("ninja", "-Cb", **options)
    assert "server: ok" in run(meson, "test", "-vCb", "--no-rebuild", **options).stdout
    script = project / "meson.build"
    script.write_text(script.read_text().replace("file,heap", "file,shared"))
    run(meson, "test", "-Cb", **options)
    assert check(project / "b/server")["options"] == "file,shared"


@each_version
def test_meson_cross_build(tmp_path, current):
    need(ARM_CC)
    meson, project = build_tool("meson", current), add_subproject(example("meson-heap", tmp_path))
    options = f"--cross-file={cross_file(tmp_path)}", "--auto-features=disabled", "--werror"
    env = installed_environment()
    run(meson, "setup", "b", "--buildtype=plain", *options, cwd=project, env=env)
    assert "server: ok" in run(meson, "test", "-vCb", cwd=project).stdout
    assert check(project / "b/server", "--options=file,heap")["findings"] == []


@pytest.mark.parametrize("current, linker", [(False, "lld"), (False, "mold"), (True, "bfd")])
def test_meson_finds_an_installed_one_for_other_linkers(tmp_path, current, linker):
    use_linker(linker)
    meson, env = build_tool("meson", current), installed_environment() | {"CC_LD": linker}
    project = example("meson-heap", tmp_path)
    options = "--wrap-mode=nofallback", "--buildtype=plain"
    build = meson_build(project, *options, meson=meson, env=env)
    assert "server: ok" in run(meson, "test", "-vC", build, env=env).stdout
    assert check(build / "server", "--options=file,heap")["findings"] == []
    run(build / "server")


def test_meson_default_options_are_not_lost_in_silence(tmp_path):
    project = add_subproject(example("meson", tmp_path))
    script = project / "meson.build"
    script.write_text(script.read_text().replace("[exe, check]", "exe"))
    options = {"cwd": project, "env": installed_environment()}
    run("meson", "setup", "b", "--buildtype=plain", **options)
    assert "-DHUGEALIGN_OPTIONS" in run("ninja", "-Cb", **options).stdout


@each_version
def test_meson_test_alone_skips_on_another_system(tmp_path, current):
    meson, project = build_tool("meson", current), add_subproject(example("meson-heap", tmp_path))
    cross = f"--cross-file={cross_file(tmp_path, 'cc', 'x86_64', 'freebsd')}"
    run(meson, "setup", "b", "--buildtype=plain", cross, cwd=project)
    assert "SKIP" in run(meson, "test", "-Cb", cwd=project).stdout


def test_meson_needs_no_posix_program_for_windows(tmp_path):
    project = add_subproject(example("meson-library", tmp_path))
    (tmp_path / "bin").mkdir()
    for name in ("meson", "ninja", "cc", "as", "ld", "ar", "strip"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    cross = f"--cross-file={cross_file(tmp_path, 'cc', 'x86_64', 'windows')}"
    said = run("meson", "setup", "b", cross, cwd=project, env={"PATH": tmp_path / "bin"}).stdout
    assert "not Linux" in said
