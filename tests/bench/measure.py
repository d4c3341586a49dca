"""Measures what huge pages for code gain on this machine. See docs/benchmarks.md."""

import argparse
import json
import os
import platform
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path

from arms import standard_arms
from costs import print_costs
from results import Row, as_svg, as_text, compare
from workloads import WORKLOADS, Bench, Sample, Workload, timed_command


def describe_machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{(model or [platform.machine()])[0]}, {os.cpu_count()} CPUs, Linux {platform.release()}"
    )


def collect(name: str, workload: Workload, rounds: int) -> dict[str, list[Sample]]:
    samples: dict[str, list[Sample]] = {arm.name: [] for arm in workload.arms}
    os.sync()
    # The first round warms the caches and is dropped.
    for done in range(rounds + 1):
        if sys.stderr.isatty() or done % 10 == 0:
            print(
                f"{name}: round {done} of {rounds}",
                end="\r" if sys.stderr.isatty() else "\n",
                file=sys.stderr,
            )
        for arm in random.sample(workload.arms, len(workload.arms)):
            samples[arm.name].append(workload.sample(arm))
    return {arm: taken[1:] for arm, taken in samples.items()}


def measure(
    name: str, prepare: Callable[[Bench], Workload], peers: list[Path], rounds: int
) -> list[Row]:
    with ExitStack() as cleanup:
        directory = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hugealign-bench-"))
        )
        workload = prepare(Bench(directory.resolve(), standard_arms(peers), cleanup))
        samples = collect(name, workload, workload.rounds or rounds)
    rivals = [arm.name for arm in workload.arms if arm.backing in (None, "anonymous")]
    pairs = [(arm, "small") for arm in samples]
    pairs += [(arm.name, rival) for rival in rivals for arm in workload.arms if arm.patched]
    rows = [compare(name, workload.unit, samples, arm, baseline) for arm, baseline in pairs]
    print("\n".join(map(as_text, rows)), flush=True)
    return rows


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help=f"any of {', '.join(WORKLOADS)}, costs (default: all)",
    )
    parser.add_argument("--command", help="measure this command of your own instead")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument(
        "--peer-preload",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="add an arm that preloads this library",
    )
    parser.add_argument("--json", type=Path, metavar="FILE")
    parser.add_argument("--svg", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    for name in set(arguments.workloads) - {*WORKLOADS, "costs"}:
        parser.error(f"there is no workload {name}")
    for peer in arguments.peer_preload:
        if not peer.is_file():
            parser.error(f"there is no file {peer}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = read_arguments()
    names = arguments.workloads or ([] if arguments.command else [*WORKLOADS, "costs"])
    chosen: dict[str, Callable[[Bench], Workload]] = {
        n: WORKLOADS[n] for n in names if n != "costs"
    }
    if arguments.command:
        chosen["command"] = partial(timed_command, words=shlex.split(arguments.command))
    print(describe_machine(), flush=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    rows = [
        row
        for name, prepare in chosen.items()
        for row in measure(name, prepare, arguments.peer_preload, arguments.rounds)
    ]
    if arguments.json:
        report = {"schema": 1, "machine": describe_machine(), "rows": [asdict(row) for row in rows]}
        arguments.json.write_text(json.dumps(report, indent=2) + "\n")
    if arguments.svg:
        arguments.svg.write_text(as_svg(rows))
    if "costs" in names:
        print_costs()


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"tests/bench/run: {error}")
