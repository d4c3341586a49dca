"""The arms of a comparison: each has files and an environment of its own."""

import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from support.witness import Mapping, parse_smaps

OFF = {"HUGEALIGN": "off"}  # in case the program has a stub already
# No budget, since it would run on while an arm waits for its turn.
FILE = {"HUGEALIGN": "file,budget=0"}
COPY = {"HUGEALIGN": "copy,budget=0"}


@dataclass
class Arm:
    name: str
    backings: set[str] | None  # of the huge code that smaps must show; None if it claims nothing
    env: dict[str, str] = field(default_factory=OFF.copy)
    against: tuple[str, ...] = ("small",)
    preload: Path | None = None
    from_disk: bool = False
    proof: Callable[[list[Mapping]], bool] | None = None  # of what else it claims

    @property
    def patched(self) -> bool:
        return self.env["HUGEALIGN"] != "off"


def standard_arms(peers: list[Path]) -> list[Arm]:
    against = ("small", "disk", *(peer.name for peer in peers))
    return [
        Arm("small", set()),
        Arm("control", set()),
        Arm("disk", None, from_disk=True),
        Arm("file", {"file"}, FILE, against),
        Arm("copy", {"memfd"}, COPY, against),
        Arm("file+heap", {"file"}, FILE | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}, against),
        *(Arm(peer.name, None, preload=peer.resolve()) for peer in peers),
    ]


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE)
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name} failed")
    return done.stdout


def confirm(arm: Arm, smaps: str, home: Path) -> int:
    """The huge bytes of code. Raises unless the arm has the pages that it claims."""
    mappings = parse_smaps(smaps)
    huge: Counter[str] = Counter()
    for m in mappings:
        if "x" in m.access and m.huge and (m.backing != "file" or m.path.startswith(str(home))):
            huge[m.backing] += m.huge
    if arm.backings not in (None, set(huge)) or (arm.proof and not arm.proof(mappings)):
        raise RuntimeError(
            f"the arm {arm.name} lacks the pages that it claims: smaps shows {dict(huge)} of huge"
            " code. Either the method does not work in TMPDIR, which hugealign-doctor tells, or"
            " the program does not use the arm's files or options: it execs another, has a"
            " DT_RPATH, or links the manual form"
        )
    return sum(huge.values())
