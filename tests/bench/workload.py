"""What a workload is given, and what it gives back. hugealign-bench does the measuring."""

import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = Path(__file__).parent
# No budget, since it would run on while an arm waits for its turn. An arm has the launcher's
# preloaded stub, which treats every library, unless it unsets that and relies on a stub of its own.
FILE = "env -u LD_PRELOAD HUGEALIGN=file,budget=0"
COPY = "HUGEALIGN=copy,budget=0"


@dataclass
class Bench:
    directory: Path
    cleanup: ExitStack


@dataclass
class Workload:
    arguments: list[str | Path]  # of hugealign-bench
    arms: dict[str, str] = field(default_factory=dict)  # for its --arm; each must have huge code
    small_arms: dict[str, str] = field(default_factory=dict)  # these must have none


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name} failed")
    return done.stdout
