"""The arms of a comparison: each has files and an environment of its own."""

import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from support.commands import HUGE, tool
from support.witness import parse_smaps


@dataclass
class Arm:
    name: str
    backing: str | None  # what smaps must show: "small", "file", "memfd"; None for a peer
    env: dict[str, str] = field(default_factory=dict)
    preload: Path | None = None

    @property
    def patched(self) -> bool:
        return "HUGEALIGN" in self.env


def standard_arms(peers: list[Path]) -> list[Arm]:
    return [
        Arm("small", "small"),
        Arm("control", "small"),
        Arm("file", "file", {"HUGEALIGN": "file"}),
        Arm("copy", "memfd", {"HUGEALIGN": "copy"}),
        Arm("file+heap", "file", {"HUGEALIGN": "file", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}),
        *(Arm(peer.name, None, preload=peer.resolve()) for peer in peers),
    ]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def is_large(path: Path) -> bool:
    headers = subprocess.run(["readelf", "-lW", path], text=True, capture_output=True).stdout
    return sum(int(size, 16) for size in re.findall(r"LOAD .* (\w+) R E ", headers)) >= HUGE


def large_libraries(program: Path) -> dict[str, Path]:
    listing = subprocess.run(["ldd", program], text=True, capture_output=True).stdout
    found = {name: Path(path) for name, path in re.findall(r"(\S+) => (/\S+)", listing)}
    return {name: path for name, path in found.items() if is_large(path)}


def install(arm: Arm, source: Path, target: Path) -> Path:
    """The arm's own copy, since a collapse would reach every process that runs the same file.

    It is written in small pieces, because a large write leaves a huge page in the cache.
    """
    patched = target.with_name(target.name + ".patched")
    if arm.patched:
        output_of(tool("patch"), "--widen", source, "-o", patched)
    with open(patched if arm.patched else source, "rb") as old, open(target, "wb", 0) as new:
        shutil.copyfileobj(old, new, 65536)
    patched.unlink(missing_ok=True)
    target.chmod(0o755)
    return target


def confirm(arm: Arm, smaps: str, home: Path) -> int:
    """The huge bytes of code. Raises unless they are of the kind that the arm claims."""
    huge: Counter[str] = Counter()
    for m in parse_smaps(smaps):
        if "x" in m.access and m.huge and (m.backing != "file" or m.path.startswith(str(home))):
            huge[m.backing] += m.huge
    if arm.backing and set(huge) != {arm.backing} - {"small"}:
        raise RuntimeError(f"{arm.name} should be {arm.backing}, but smaps shows {dict(huge)}")
    return sum(huge.values())
