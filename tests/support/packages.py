"""The packages, made from the build that is being tested."""

import functools
from pathlib import Path

from .commands import BUILD, TOP, need, run
from .programs import CACHE

MAKE_PACKAGES = TOP / "tools/packaging/make-packages"


@functools.cache
def package(kind):
    """KIND is deb, rpm or folder."""
    need(*{"deb": ["dpkg-shlibdeps", "scdoc"], "rpm": ["rpmbuild", "scdoc"], "folder": []}[kind])
    done = run(MAKE_PACKAGES, "--build", BUILD, "--output", CACHE / "packages", kind)
    return Path(done.stdout.strip())
