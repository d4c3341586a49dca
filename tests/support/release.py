"""hugealign as others receive it: a repository, a release tarball, and an installation."""

import functools
import shutil

from .commands import need, run
from .consumers import copy_sources
from .programs import CACHE


@functools.cache
def repository():
    """The working tree, committed to a repository of its own."""
    need("git")
    path = copy_sources(CACHE / "repository")
    git = ["git", "-C", path, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "-mall"]):
        run(*git, *command)
    return path


@functools.cache
def tarball():
    build = CACHE / "dist"
    run("meson", "setup", build, repository())
    run("meson", "dist", "-C", build, "--no-tests", "--formats=gztar")
    (path,) = build.glob("meson-dist/*.tar.gz")
    return path


@functools.cache
def prefix():
    """Built from the tarball, staged with DESTDIR, and moved. Its sources and build are gone."""
    work = CACHE / "packaging"
    shutil.rmtree(work, ignore_errors=True)
    shutil.unpack_archive(tarball(), work)
    (source,) = work.iterdir()
    run(
        "meson",
        "setup",
        work / "build",
        source,
        "--prefix=/nowhere",
        "--libdir=lib",
        "--buildtype=plain",
    )
    run("meson", "install", "-C", work / "build", env={"DESTDIR": work / "stage"})
    moved = (work / "stage/nowhere").rename(CACHE / "moved")
    shutil.rmtree(work)
    return moved


def installed_environment():
    return {
        "PATH": f"{prefix()}/bin:/usr/bin:/bin",
        "PKG_CONFIG_PATH": prefix() / "lib/pkgconfig",
        "ACLOCAL_PATH": prefix() / "share/aclocal",
    }


WITHOUT_HUGEALIGN = {"PATH": "/usr/bin:/bin"}
