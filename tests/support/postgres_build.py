"""PostgreSQL 17, built by meson from its source with the manual's example.

It is compiled once, beside the source in build/inputs. After that only the server is linked again.
"""

import fcntl
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .commands import INPUTS, TOP

HOME = INPUTS / "sources/postgresql-17"
SOURCE = HOME / "tree"
TREE = HOME / "by-meson"
BUILD = TREE / "build"
ADD_HUGEALIGN = TOP / "docs/examples/postgresql/add-hugealign"
SETTINGS = [
    *("--prefix=/usr/lib/postgresql/17", "--libdir=lib", "--auto-features=disabled"),
    *("-Dbuildtype=custom", "-Doptimization=2", "-Ddebug=false"),
    "-Dc_args=-ffunction-sections",  # so that an order needs no compiling
    "-Dsystem_tzdata=/usr/share/zoneinfo",
]


def step(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise RuntimeError(f"{command}\n{done.stdout[-4000:]}")


def vendor_this_checkout() -> None:
    """The tarball's files all have one date, so ninja cannot tell that they have changed."""
    wrap = TREE / "subprojects/hugealign.wrap"
    before = wrap.exists() and wrap.read_text()
    step(TOP / "tools/make-vendor-tarball", wrap.parent)
    if wrap.read_text() != before:
        for stale in [*wrap.parent.glob("hugealign-*"), *BUILD.glob("subprojects/hugealign-*")]:
            shutil.rmtree(stale)


@contextmanager
def configured(options: str | None, order: Path | None = None) -> Iterator[Path]:
    """Yields the build directory. Without OPTIONS the server is not linked with hugealign."""
    with open(HOME / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not TREE.exists():
            shutil.copytree(SOURCE, HOME / "copy", dirs_exist_ok=True).rename(TREE)
        vendor_this_checkout()
        script = TREE / "src/backend/meson.build"
        shutil.copy(SOURCE / "src/backend/meson.build", script)
        step(ADD_HUGEALIGN, "meson", TREE, options or "")
        if options is None:
            script.write_text(script.read_text().replace(" + hugealign,", ","))
        again = ["--reconfigure"] if (BUILD / "meson-private/coredata.dat").exists() else []
        listed = f"-Dhugealign:order={order.resolve() if order else ''}"
        step("meson", "setup", *again, BUILD, TREE, *SETTINGS, listed, "-Dhugealign:tools=enabled")
        yield BUILD


def link_server(output: Path, options: str | None, order: Path | None = None) -> Path:
    """Put OUTPUT into the bin directory of a Postgres(package()), under any name."""
    with configured(options, order) as build:
        step("ninja", "-C", build, "src/backend/postgres")
        shutil.copy(build / "src/backend/postgres", output)
    return output


def package() -> Path:
    """An installation for support.postgres.Postgres, whose own server is without hugealign."""
    if not (HOME / "package").exists():
        with configured(None) as build:
            step("meson", "install", "-C", build, "--destdir", HOME / "stage")
            if not (HOME / "package").exists():
                (HOME / "stage").rename(HOME / "package")
    return HOME / "package"
