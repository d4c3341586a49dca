"""The rounds of one program's arms, and the figures that follow from them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, median

from conditions import Condition
from estimate import estimate_speed
from results import Row
from support.commands import HUGE, MIB
from support.witness import parse_smaps, smaps_of
from turns import Arm, Run, run_round

TURNS_PER_LOOK = 5  # since reading smaps takes as long as a turn


def family_of(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(word) for path in lists for word in path.read_text().split()]
    return [pid, *(member for child in children for member in family_of(child))]


class Sighting:
    """The most that smaps showed of any one process."""

    def __init__(self) -> None:
        self.huge_code = self.huge_heap = 0
        self.large_files: set[str] = set()

    def look_at(self, run: Run) -> None:
        if run.turns % TURNS_PER_LOOK:
            return
        with suppress(FileNotFoundError, ProcessLookupError):  # a process may end meanwhile
            for pid in family_of(run.process.pid)[1:]:
                mappings = parse_smaps(smaps_of(pid))
                code = [m for m in mappings if "x" in m.access and m.backing != "anonymous"]
                heap = sum(m.sizes["AnonHugePages"] for m in mappings)
                self.huge_code = max(self.huge_code, sum(m.huge for m in code))
                self.huge_heap = max(self.huge_heap, heap)
                self.large_files |= {m.path for m in code if m.end - m.start >= HUGE}


def watch(arm: Arm, directory: Path) -> Sighting:
    """An untimed run, which also brings the program's files into the page cache."""
    sighting = Sighting()
    run_round([arm], directory, sighting.look_at)
    return sighting


class Comparison:
    """The first arm is the baseline. No arm grows by more than GROWTH bytes in a turn."""

    def __init__(self, name: str, arms: list[Arm], directory: Path, growth: int) -> None:
        self.name, self.arms, self.directory, self.growth = name, arms, directory, growth
        self.sightings: dict[str, Sighting] = defaultdict(Sighting)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.peaks: dict[str, list[int]] = defaultdict(list)

    def add_round(self, condition: Condition, by_cpu_time: bool) -> None:
        def between_turns(run: Run) -> None:
            if not self.seconds:
                self.sightings[run.arm.name].look_at(run)
            condition.before_growth(self.growth)

        condition.before_start()
        runs = run_round(self.arms, self.directory, between_turns)
        for run in runs:
            if run.output() != runs[0].output():
                raise run.failure("printed something else")
            self.seconds[run.arm.name].append(run.cpu_seconds if by_cpu_time else run.seconds)
            self.peaks[run.arm.name].append(run.peak_bytes())


def rows_of(name: str, comparisons: Sequence[Comparison]) -> list[Row]:
    """The rows of one comparison, or the geometric means of several that have the same arms."""
    seconds = {
        arm: [geometric_mean(times) for times in zip(*(each.seconds[arm] for each in comparisons))]
        for arm in comparisons[0].seconds
    }
    baseline = seconds[comparisons[0].arms[0].name]
    return [
        Row(
            name,
            arm,
            *estimate_speed(baseline, times),
            seconds=median(times),
            huge_mib=median(each.sightings[arm].huge_code for each in comparisons) / MIB,
            rounds=len(times),
            peak_mib=geometric_mean(median(each.peaks[arm]) for each in comparisons) / MIB,
            huge_heap_mib=median(each.sightings[arm].huge_heap for each in comparisons) / MIB,
        )
        for arm, times in seconds.items()
    ]
