#!/usr/bin/env python3
# SPDX-License-Identifier: 0BSD
"""Takes the link arguments on the command line out of the .pc files that meson has generated.

pkgconfig.generate() copies the link arguments of a library's dependencies into Libs.private, and a
dependency cannot opt out. Ours would add megabytes to every program that links the library.
"""

import os
import re
import sys
from pathlib import Path

MARK = "-Wl,-u,hugealign_padding"


def cleaned(line: str, arguments: list[str]) -> str:
    if MARK not in line:
        return line
    for argument in arguments:
        # Meson writes a blank in a path with or without a backslash, by version.
        pattern = re.escape(argument).replace("\\ ", r"\\? ")
        line = re.sub(rf" {pattern}(?=\s|$)", "", line)
    return line


if __name__ == "__main__":
    build = Path(os.environ["MESON_BUILD_ROOT"])
    for path in [*build.glob("meson-private/*.pc"), *build.glob("meson-uninstalled/*.pc")]:
        lines = path.read_text().splitlines(keepends=True)
        if any(MARK in line for line in lines):
            path.write_text("".join(cleaned(line, sys.argv[1:]) for line in lines))
