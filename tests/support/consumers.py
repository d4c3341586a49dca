"""Projects that use hugealign, set up outside the checkout."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from .commands import BUILD, INPUTS, TOP, need, need_file, run, running
from .witness import Code, smaps_of

TOOLS_ON_PATH = {"PATH": f"{BUILD / 'tools'}:/usr/local/bin:/usr/bin:/bin"}
DROP_IN = [
    *("hugealign.c", "hugealign.h", "hugealign-padding.c", "hugealign-lld.ld", "hugealign-gate.c"),
    *("meson.build", "ax_hugealign.m4", "hugealign.am", "hugealign.cmake", "hugealign.mk"),
    "hugealign-flags.sh",
]
# Debian's build tools, and conda-forge's current ones.
each_version = pytest.mark.parametrize("current", [False, True], ids=["oldest", "current"])


def build_tool(name, current):
    need(name)
    return need_file(f"current/bin/{name}", INPUTS) if current else name


def example(name, directory):
    return shutil.copytree(TOP / "docs/examples" / name, directory / name)


def copy_sources(target):
    def not_source(directory, names):
        builds = [name for name in names if Path(directory, name, "meson-private").exists()]
        return builds + [".git", "__pycache__"] + ["build"] * (directory == str(TOP))

    return shutil.copytree(TOP, target, symlinks=True, ignore=not_source)


def add_subproject(project):
    vendor(project / "subprojects/hugealign")
    return project


def vendor(target):
    """Unpacks the tarball for vendoring as TARGET."""
    with tempfile.TemporaryDirectory() as work:
        tarball = run(TOP / "tools/make-vendor-tarball", work).stdout.strip()
        target.mkdir(parents=True)
        run("tar", "-xmf", tarball, "--strip-components=1", "-C", target)


def add_drop_in(project):
    (project / "hugealign").mkdir()
    for name in DROP_IN:
        places = (BUILD / "tools/integrations", TOP / "tools", TOP / "linker-scripts")
        found = next(path for place in places for path in place.rglob(name))
        shutil.copy(found, project / "hugealign")
    return project


def meson_build(project, *options, meson="meson", env=None):
    """Returns the build directory. No step may warn."""
    build = project / "build"
    setup = run(meson, "setup", build, project, *options, env=env)
    compile = run("ninja", "-C", build, env=env)
    assert not re.findall(r"(?i).*(?:warning|deprecation):.*", setup.stdout + compile.stdout)
    return build


def running_code(program, options=None, env=None):
    """The code of an example's server while it runs."""
    with running(program, env={**({"HUGEALIGN": options} if options else {}), **(env or {})}) as p:
        assert p.first_line.startswith("checksum ")
        return Code(smaps_of(p.pid), program)
