"""A program that does nothing but allocate, so that every cost of a huge page shows.

Each run is alone on the machine. perf says where its time went: the kernel's own counters of
compaction also count kcompactd, for which no program waits.
"""

import random
import re
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from arms import heap_arms
from conditions import Condition
from estimate import estimate_speed
from results import BASELINE, Row, print_table, speed_text
from support.commands import MIB
from turns import Arm
from workload import compiled, output_of, progress, scratch_directory

FILL_MIB = 1434
LARGE_JOB_MIB = 600
SAMPLES_PER_SECOND = 1000


@dataclass
class Fill:
    seconds: float
    worst_stall: float
    peak_kib: float
    samples: int
    in_kernel: int
    in_compaction: int
    in_our_library: int  # or in a system call that it made


def run_once(arm: Arm) -> Fill:
    with scratch_directory() as place:
        sampling = "-g", "-ecpu-clock", f"-F{SAMPLES_PER_SECOND}"
        perf = "perf", "record", "-qBN", "--no-bpf-event", *sampling, f"-o{place}/data"
        seconds, stall, peak = map(float, output_of(*perf, *arm.launcher, *arm.command).split())
        script = output_of("perf", "script", f"-i{place}/data", "-Fip,sym,dso", "--no-inline")
    stacks = script.strip().split("\n\n")
    files = [re.findall(r"\((.*)\)$", stack, re.MULTILINE) for stack in stacks]
    callers = [next((file for file in each if "kernel" not in file), "") for each in files]
    return Fill(
        seconds,
        stall,
        peak,
        samples=len(stacks),
        in_kernel=sum("handle_mm_fault" in stack for stack in stacks),
        in_compaction=sum(bool(re.search("compact|try_to_free_pages", stack)) for stack in stacks),
        in_our_library=sum("/libhugealign" in caller for caller in callers),
    )


def run_rounds(mib: int, arguments: Namespace, condition: Condition) -> dict[str, list[Fill]]:
    arms = heap_arms(arguments.arm or ["heap"], [compiled("fill"), str(mib)], arguments)
    fills: dict[str, list[Fill]] = {arm.name: [] for arm in arms}
    for done in range(arguments.rounds):
        progress(f"round {done + 1} of {arguments.rounds}")
        for arm in random.sample(arms, len(arms)):
            condition.before_start()
            condition.before_growth(mib * MIB)
            fills[arm.name].append(run_once(arm))
    return fills


def share(fills: list[Fill], count: Callable[[Fill], int]) -> str:
    if not any(each.in_kernel for each in fills):
        return "needs root"
    return f"{sum(map(count, fills)) / sum(each.samples for each in fills):.1%}"


def fill(arguments: Namespace, condition: Condition) -> list[Row]:
    mib = arguments.mib or FILL_MIB
    fills = run_rounds(mib, arguments, condition)
    seconds = {arm: [each.seconds for each in runs] for arm, runs in fills.items()}
    lines = [
        [
            arm,
            f"{median(seconds[arm]):.2f} s",
            speed_text(*estimate_speed(seconds[BASELINE], seconds[arm])),
            f"{min(a / b for a, b in zip(seconds[BASELINE], seconds[arm])):.2f}",
            share(runs, lambda each: each.in_compaction),
            f"{max(each.worst_stall for each in runs) * 1000:.1f} ms",
        ]
        for arm, runs in fills.items()
    ]
    heads = "Arm", "Time", "Speed", "Worst round", "In compaction or reclaim", "Worst stall"
    print_table(f"Filling {mib} MiB, {condition.name}, {arguments.rounds} rounds", heads, lines)
    return []


def growth(arguments: Namespace, condition: Condition) -> list[Row]:
    lines = []
    for mib in (times * (arguments.mib or LARGE_JOB_MIB) for times in (1, 10)):
        fills = run_rounds(mib, arguments, condition)
        small = fills.pop(BASELINE)
        for arm, runs in fills.items():
            speed = estimate_speed([one.seconds for one in small], [one.seconds for one in runs])
            ours = median(each.in_our_library for each in runs) / SAMPLES_PER_SECOND
            added = median(a.peak_kib - b.peak_kib for a, b in zip(runs, small)) / 1024
            cells = speed_text(*speed), f"{ours * 1000 / mib * 1024:.0f} ms", f"{added:+.1f} MiB"
            lines.append([f"{mib} MiB", arm, *cells])
    heads = "Heap", "Arm", "Speed", "Time in our library, for each GiB", "Peak RSS"
    print_table(f"Ten times the heap, {condition.name}, {arguments.rounds} rounds", heads, lines)
    return []
