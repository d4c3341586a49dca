"""Real programs with their heap on huge pages, beside other ways to get huge pages."""

import os
from argparse import Namespace
from pathlib import Path

from arguments import HEAP_ARMS, LARGE, SUITE
from arms import heap_arms
from comparison import Comparison, rows_of, watch
from conditions import Condition
from large_programs import LARGE_PROGRAMS
from order import linked_arms
from real_programs import PROGRAMS
from results import BASELINE, MEAN, Row, memory_cell, print_by_arm, speed_cell
from support.commands import MIB, tool
from turns import Arm, on_one_cpu
from workload import Command, progress, scratch_directory

NOT_IN_THE_MEAN = ("tiny-build", "linked")
WITH_CODE = "code+heap"


def arm_with_code(command: Command, directory: Path) -> Arm:
    files = sorted(watch(Arm(BASELINE, [], command), directory).large_files)
    # No budget, since it would run on while an arm waits for its turn.
    options = "--tmpfs", "--options=widen,budget=0", *(f"--with={path}" for path in files)
    return Arm(WITH_CODE, [tool("run"), *options, "--heap", "--"], command)


def prepare(name: str, directory: Path, arguments: Namespace) -> Comparison:
    directory.mkdir()
    if name == "linked":
        return Comparison(name, linked_arms(directory), directory, 16 * MIB)
    command = (PROGRAMS | LARGE_PROGRAMS)[name](directory)
    names = arguments.arm or HEAP_ARMS
    arms = heap_arms([arm for arm in names if arm != WITH_CODE], command, arguments)
    if WITH_CODE in names:
        arms.append(arm_with_code(command, directory))
    elif arguments.condition == "crowded":
        watch(arms[0], directory)  # since the crowd has pushed its files out of the page cache
    return Comparison(name, arms, directory, (96 if name in LARGE else 16) * MIB)


def run_rounds(comparisons: list[Comparison], arguments: Namespace, condition: Condition) -> None:
    """Each program's rounds are spread over the whole run, so that a bad minute spoils none."""
    for done in range(arguments.rounds):
        progress(f"round {done + 1} of {arguments.rounds}")
        try:
            for comparison in comparisons:
                comparison.add_round(condition, arguments.cpu_time)
        except KeyboardInterrupt:
            if not done:
                raise
            return


def measure(title: str, known: list[str], arguments: Namespace, condition: Condition) -> list[Row]:
    names = [name for name in known if name in (arguments.program or set(known) - {"linked"})]
    if not names:
        return []
    with scratch_directory() as place, on_one_cpu():
        comparisons = [prepare(name, place / name, arguments) for name in names]
        os.sync()
        run_rounds(comparisons, arguments, condition)
    averaged = [each for each in comparisons if each.name not in NOT_IN_THE_MEAN]
    groups = [(each.name, [each]) for each in averaged]
    groups += [(MEAN, averaged)] if len(averaged) > 1 else []
    groups += [(each.name, [each]) for each in comparisons if each not in averaged]
    rows = [row for name, group in groups for row in rows_of(name, group)]
    title = f"{title}, {condition.name}, {min(row.rounds for row in rows)} rounds"
    print_by_arm(f"{title}, speed{' by CPU time' * arguments.cpu_time}", rows, speed_cell)
    print_by_arm(f"{title}, peak RSS (and MiB of huge heap)", rows, memory_cell)
    return rows


def suite(arguments: Namespace, condition: Condition) -> list[Row]:
    return measure("The suite", SUITE, arguments, condition)


def large(arguments: Namespace, condition: Condition) -> list[Row]:
    return measure("The large jobs", LARGE, arguments, condition)
