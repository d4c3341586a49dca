"""The rounds of one program's arms, and the figures that follow from them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, median, quantiles

from results import Row
from support.commands import HUGE, MIB
from support.witness import Mapping, parse_smaps, smaps_of
from turns import Arm, Run, run_round, warm_free_memory

RESAMPLES = 2000
TURNS_PER_LOOK = 3  # since reading smaps takes as long as a turn
FEWEST_ROUNDS = 6  # with fewer, not even the extremes hold the median 95 times in 100


def family_of(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(word) for path in lists for word in path.read_text().split()]
    return [pid, *(member for child in children for member in family_of(child))]


class Sighting:
    """The most that smaps showed of any one process of a run."""

    def __init__(self) -> None:
        self.huge_code = self.huge_heap = 0
        self.large_files: set[str] = set()

    def add(self, mappings: list[Mapping]) -> None:
        code = [m for m in mappings if "x" in m.access and m.backing != "anonymous"]
        self.huge_code = max(self.huge_code, sum(m.huge for m in code))
        self.huge_heap = max(self.huge_heap, sum(m.sizes["AnonHugePages"] for m in mappings))
        self.large_files |= {m.path for m in code if m.end - m.start >= HUGE}


def watch(arms: list[Arm], directory: Path) -> dict[str, Sighting]:
    """An untimed round, which also warms the caches."""
    sightings = {arm.name: Sighting() for arm in arms}

    def look(run: Run) -> None:
        if run.turns % TURNS_PER_LOOK:
            return
        with suppress(FileNotFoundError, ProcessLookupError):  # a process may end meanwhile
            for pid in family_of(run.process.pid)[1:]:
                sightings[run.arm.name].add(parse_smaps(smaps_of(pid)))

    run_round(arms, directory, look)
    return sightings


class Comparison:
    """The first arm is the baseline."""

    def __init__(self, name: str, arms: list[Arm], directory: Path) -> None:
        self.name, self.arms, self.directory = name, arms, directory
        self.sightings = watch(arms, directory)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.peaks: dict[str, list[int]] = defaultdict(list)

    def add_round(self, is_cold: bool) -> None:
        def between_turns(_: Run) -> None:
            if not is_cold:
                warm_free_memory()

        runs = run_round(self.arms, self.directory, between_turns)
        for run in runs:
            if run.output() != runs[0].output():
                raise run.failure("printed something else")
            self.seconds[run.arm.name].append(run.seconds)
            self.peaks[run.arm.name].append(run.peak_bytes())

    def speeds(self, arm: str) -> list[float]:
        return [a / b for a, b in zip(self.seconds[self.arms[0].name], self.seconds[arm])]


def speed_with_interval(samples: list[list[float]]) -> tuple[float, float | None, float | None]:
    """The geometric mean of the samples' medians, and its 95% bootstrap interval."""
    speed = geometric_mean(map(median, samples))
    if min(map(len, samples)) < FEWEST_ROUNDS:
        return speed, None, None
    rng = random.Random(1)
    resampled = [
        geometric_mean(median(rng.choices(sample, k=len(sample))) for sample in samples)
        for _ in range(RESAMPLES)
    ]
    low, *_, high = quantiles(resampled, n=40)
    return speed, low, high


def rows_of(name: str, comparisons: Sequence[Comparison]) -> list[Row]:
    """The rows of one comparison, or the geometric means of several that have the same arms."""
    return [
        Row(
            name,
            arm,
            *speed_with_interval([each.speeds(arm) for each in comparisons]),
            seconds=geometric_mean(median(each.seconds[arm]) for each in comparisons),
            huge_mib=median(each.sightings[arm].huge_code for each in comparisons) / MIB,
            rounds=min(len(each.seconds[arm]) for each in comparisons),
            peak_mib=geometric_mean(median(each.peaks[arm]) for each in comparisons) / MIB,
            huge_heap_mib=median(each.sightings[arm].huge_heap for each in comparisons) / MIB,
        )
        for arm in comparisons[0].seconds
    ]
