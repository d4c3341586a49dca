"""Projects that use hugealign, set up outside the checkout."""

import re
import shutil

from .commands import BUILD, TOP, run, running
from .witness import Code, smaps_of

TOOLS_ON_PATH = {"PATH": f"{BUILD / 'tools'}:/usr/local/bin:/usr/bin:/bin"}


def example(name, directory):
    return shutil.copytree(TOP / "docs/examples" / name, directory / name)


def add_subproject(project):
    subprojects = project / "subprojects"
    subprojects.mkdir()
    shutil.copy(TOP / "meson-module/hugealign.wrap", subprojects)
    shutil.copytree(TOP, subprojects / "hugealign", symlinks=True,
                    ignore=lambda at, names: ["build", ".git"] if at == str(TOP) else [])
    return project


def meson_build(project, *options, meson="meson", env=None):
    """Returns the build directory. No step may warn."""
    build = project / "build"
    setup = run(meson, "setup", build, project, *options, env=env)
    compile = run("ninja", "-C", build, env=env)
    assert not re.findall(r"(?i).*warning.*", setup.stdout + compile.stdout)
    return build


def running_code(program, options=None, env=None):
    """The code of an example's server while it runs."""
    with running(program, env={**({"HUGEALIGN": options} if options else {}), **(env or {})}) as p:
        assert p.first_line.startswith("checksum ")
        return Code(smaps_of(p.pid), program)
