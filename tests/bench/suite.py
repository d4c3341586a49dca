"""Real programs under hugealign-run --heap, beside allocators with huge pages of their own."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from comparison import Comparison, rows_of, watch
from order import linked_arms
from real_programs import PATH, PROGRAMS
from results import Row
from support.commands import tool
from turns import Arm
from workload import output_of

MEAN = "mean"
NOT_IN_THE_MEAN = ("tiny-build", "linked")
PEERS = {
    "mimalloc": ("libmimalloc.so.2", "MIMALLOC_LARGE_OS_PAGES=1"),
    "jemalloc": ("libjemalloc.so.2", "MALLOC_CONF=thp:always,metadata_thp:always"),
}


def peer_arm(name: str, command: list[str]) -> Arm:
    library, switch = PEERS[name]
    path = Path(output_of("cc", f"-print-file-name={library}").strip())
    if not path.is_absolute():
        raise RuntimeError(f"{library} is not installed")
    return Arm(name, ["env", f"LD_PRELOAD={path.resolve()}", switch], command)


def arms_of(command: list[str], directory: Path) -> list[Arm]:
    small = Arm("small", [], command)
    staged = [f"--with={path}" for path in sorted(watch([small], directory)["small"].large_files)]
    # No budget, since it would run on while an arm waits for its turn.
    with_code = ["--tmpfs", "--options=widen,budget=0", *staged]
    return [
        small,
        Arm("control", [], command),
        Arm("heap", [tool("run"), "--code=none", "--heap", "--"], command),
        Arm("code+heap", [tool("run"), *with_code, "--heap", "--"], command),
        *(peer_arm(name, command) for name in PEERS),
    ]


def prepare(name: str, directory: Path) -> Comparison:
    print(f"preparing {name}", file=sys.stderr)
    directory.mkdir()
    if name == "linked":
        return Comparison(name, linked_arms(directory), directory)
    return Comparison(name, arms_of(PROGRAMS[name](directory), directory), directory)


@contextmanager
def on_one_cpu() -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def run_rounds(comparisons: list[Comparison], rounds: int, is_cold: bool) -> None:
    """Each program's rounds are spread over the whole run, so that a bad minute spoils none."""
    for done in range(rounds):
        print(f"round {done + 1} of {rounds}", file=sys.stderr)
        try:
            for comparison in comparisons:
                comparison.add_round(is_cold)
        except KeyboardInterrupt:
            if not done:
                raise
            return


def measure_suite(names: list[str], rounds: int, is_cold: bool) -> list[Row]:
    os.environ["PATH"] = PATH
    with tempfile.TemporaryDirectory(prefix="hugealign-bench-") as place, on_one_cpu():
        comparisons = [prepare(name, Path(place, name).resolve()) for name in names]
        os.sync()
        run_rounds(comparisons, rounds, is_cold)
    averaged = [each for each in comparisons if each.name not in NOT_IN_THE_MEAN]
    groups = [(each.name, [each]) for each in averaged]
    groups += [(MEAN, averaged)] if len(averaged) > 1 else []
    groups += [(each.name, [each]) for each in comparisons if each not in averaged]
    return [row for name, group in groups for row in rows_of(name, group)]
