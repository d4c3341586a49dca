"""The packages, made from the build that is being tested."""

import functools
from pathlib import Path

import pytest

from .commands import BUILD, INPUTS, TOP, need, run
from .programs import CACHE

MAKE_PACKAGES = TOP / "tools/packaging/make-packages"
RELEASE = "5115c8c"


@functools.cache
def package(kind):
    """KIND is deb, rpm or folder."""
    need(*{"deb": ["dpkg-shlibdeps", "scdoc"], "rpm": ["rpmbuild", "scdoc"], "folder": []}[kind])
    done = run(MAKE_PACKAGES, "--build", BUILD, "--output", CACHE / "packages", kind)
    return Path(done.stdout.strip())


def released_package():
    """The .deb of the last release, built from the history and kept among the inputs."""
    kept = INPUTS / f"package-{RELEASE}"
    if not list(kept.glob("*.deb")):
        if run("git", "-C", TOP, "cat-file", "-e", RELEASE, status=None).returncode:
            pytest.skip(f"this checkout's history lacks {RELEASE}")
        source = CACHE / "released"
        source.mkdir()
        run("sh", "-c", 'git -C "$0" archive "$1" | tar -x', TOP, RELEASE, cwd=source)
        run(source / MAKE_PACKAGES.relative_to(TOP), "--output", kept, "deb")
    return next(kept.glob("*.deb"))
