#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes a template with each `#include "..."` replaced by that file, once."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LOCAL_INCLUDE = re.compile(r'#include "(.*)"')
NOISE = re.compile(r"(//|#) (SPDX-License-Identifier|NOLINT(BEGIN|END))")


def architectures(runtime: Path, seen: set[Path]) -> Iterator[str]:
    for i, header in enumerate(sorted(runtime.glob("arch/*/arch.h"))):
        yield f"#{'el' if i else ''}if defined(__{header.parent.name}__)"
        yield from expand(header, seen)
    yield from ["#else", '#error "hugealign has no stub for this architecture"', "#endif"]


def expand(path: Path, seen: set[Path]) -> Iterator[str]:
    if path.resolve() in seen:
        return
    is_template = not seen
    seen.add(path.resolve())
    for line in path.read_text().splitlines():
        include = LOCAL_INCLUDE.fullmatch(line)
        if not include:
            yield from [line] if is_template or not NOISE.match(line) else []
        elif include[1] == "arch.h":
            yield from architectures(path.parent.parent, seen)
        elif include[1].endswith("hugealign.h"):
            yield '#include "hugealign.h"'
        else:
            yield from expand(path.parent / include[1], seen)


if __name__ == "__main__":
    template, output, depfile = map(Path, sys.argv[1:4])
    inputs: set[Path] = set()
    text = "\n".join(expand(template, inputs)) + "\n"
    for setting in sys.argv[4:]:
        name, _, value = setting.partition("=")
        text = text.replace(f"@{name}@", value)
    output.write_text(re.sub(r"\n{3,}", "\n\n", text))
    depfile.write_text(f"{output}: " + " ".join(str(p).replace(" ", "\\ ") for p in sorted(inputs)))
