"""Finding the files that have much code, and giving each arm its own."""

import os
import re
import subprocess
from pathlib import Path

from arms import Arm, output_of
from support.commands import HUGE, tool
from support.programs import copy_on_small_pages


def is_large(path: Path) -> bool:
    headers = subprocess.run(["readelf", "-lW", path], text=True, capture_output=True).stdout
    return sum(int(size, 16) for size in re.findall(r"LOAD .* (\w+) R E ", headers)) >= HUGE


def libraries_of(program: Path) -> dict[str, Path]:
    # Resolved, because ldd would take $ORIGIN from the place of a symbolic link.
    listing = subprocess.run(["ldd", program.resolve()], text=True, capture_output=True).stdout
    if missing := re.findall(r"(\S+) => not found", listing):
        raise ValueError(f"{program} needs {missing[0]}, which the loader does not find")
    return {name: Path(path) for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing)}


def large_ones(files: dict[str, Path]) -> dict[str, Path]:
    return {name: path for name, path in files.items() if is_large(path)}


def private_directories(libraries: dict[str, Path]) -> list[str]:
    """A copy of the program no longer finds these through $ORIGIN."""
    directories = dict.fromkeys(str(path.parent) for path in libraries.values())
    return [name for name in directories if not re.fullmatch(r"(/usr)?/lib(64|/\S+-gnu)?", name)]


class Copies:
    """Each arm's own copies of some files, since a collapse reaches all who run the same file."""

    def __init__(self, sources: dict[str, Path], directory: Path) -> None:
        self.plain = sources
        self.patched = {name: directory / f"{name}.patched" for name in sources}
        for name, source in sources.items():
            output_of(tool("patch"), "--widen", source, "-o", self.patched[name])

    def renew(self, homes: list[tuple[Arm, Path]]) -> None:
        """Where a file's pages land in memory is worth up to 10%, so each round draws again."""
        for _, home in homes:
            for name in self.plain:
                (home / name).unlink(missing_ok=True)
        for arm, home in homes:
            for name, source in (self.patched if arm.patched else self.plain).items():
                write_out(copy_on_small_pages(source, home / name), arm.from_disk)


def write_out(path: Path, evict: bool) -> None:
    with open(path, "rb") as file:
        os.fsync(file)
        if evict:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
