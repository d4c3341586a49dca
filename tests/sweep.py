#!/usr/bin/python3
"""Patches a copy of every ELF program and library on this system, and verifies each.

Exits 1 if one comes out broken, or if more than 0.5% of those for a supported architecture are
refused. Nothing that is patched is run: only the loader looks at it.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(os.environ.get("HUGEALIGN_BUILD", Path(__file__).resolve().parents[1] / "build"))
DIRECTORIES = ["/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec"]
OUT_OF_SCOPE = "supported architecture|only debug information|no executable segment"


def output_of(*command: str | Path) -> tuple[int, str]:
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return done.returncode, done.stdout


def linked_files(directories: list[str]) -> Iterator[Path]:
    for directory in directories:
        for parent, _, names in sorted(os.walk(directory)):
            for path in (Path(parent, name) for name in sorted(names)):
                if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK):
                    with open(path, "rb") as file:
                        head = file.read(18)
                    if head[:4] == b"\x7fELF" and head[16:] in (b"\2\0", b"\3\0"):
                        yield path


def complaints(path: Path) -> set[str]:
    text = output_of("eu-elflint", "--gnu-ld", "--quiet", path)[1]
    return set(re.sub(r" *(0x\w+|\d+)", "", text.replace(str(path), "")).splitlines())


def loader_verdict(loader: Path, path: Path) -> tuple[int, int, int]:
    verified = output_of(loader, "--verify", path)[0]
    # Status 1 is for a file that is static or of another architecture.
    status, listing = output_of(loader, "--list", path) if verified != 1 else (0, "")
    return verified, status, len(listing.splitlines())


def examine(source: Path, loader: Path) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as directory:
        output, twin = Path(directory, "patched"), Path(directory, "original")
        status, message = output_of(
            BUILD / "tools/hugealign-patch", "--widen", source, "-o", output
        )
        if status == 2 and "verification" not in message:
            return "skipped" if re.search(OUT_OF_SCOPE, message) else "refused", message.strip()
        if status != 0:
            return "broken", f"{source}: {message}"
        # Beside the output, the original misses the same libraries under $ORIGIN.
        twin.write_bytes(source.read_bytes())
        if new := complaints(output) - complaints(twin):
            return "broken", f"{source}: {new}"
        if loader_verdict(loader, output) != loader_verdict(loader, twin):
            return "broken", f"{source}: the loader treats it differently"
        return "patched", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="*", default=DIRECTORIES)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    arguments = parser.parse_args()
    headers = output_of("readelf", "-l", "/bin/sh")[1]
    loader = Path(re.findall(r"interpreter: (.*)]", headers)[0])

    files = list(linked_files(arguments.directories))[:: arguments.every]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for outcome, message in pool.map(lambda path: examine(path, loader), files):
            counts[outcome] += 1
            if outcome in ("refused", "broken"):
                print(f"{outcome}: {message}", flush=True)
    print(", ".join(f"{counts[key]} {key}" for key in ("patched", "broken", "refused", "skipped")))
    return int(counts["broken"] > 0 or counts["refused"] > max(1, counts["patched"] / 199))


if __name__ == "__main__":
    sys.exit(main())
