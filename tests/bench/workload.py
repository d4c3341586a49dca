"""What a workload is given, and what it gives back."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from arms import Arm

SOURCES = Path(__file__).parent


@dataclass
class Bench:
    directory: Path
    arms: list[Arm]
    cleanup: ExitStack


@dataclass
class Sample:
    value: float  # lower is better
    huge_bytes: int
    itlb_misses: float | None = None


@dataclass
class Workload:
    unit: str
    arms: list[Arm]
    run_round: Callable[[list[Arm]], list[Sample]]  # a sample for each arm, in the given order
    varies: bool = True  # if not, one round is enough
