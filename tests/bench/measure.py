"""Runs the rounds of the workloads that the command line names."""

import argparse
import json
import os
import platform
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path

from arguments import ON_REQUEST, make_parser
from arms import standard_arms
from chains import chain, syscalls
from chart import as_svg
from compilers import cc1plus, clang, memory, startup
from costs import print_costs
from database import pgbench, pgparts
from reach import reach
from results import LEGEND, Row, as_text, compare
from timed import timed_command
from workload import Bench, Sample, Workload

Prepare = Callable[[Bench], Workload]

IN_ORDER: list[Prepare] = [
    reach,
    chain,
    syscalls,
    pgbench,
    pgparts,
    clang,
    cc1plus,
    startup,
    memory,
]
WORKLOADS = {prepare.__name__: prepare for prepare in IN_ORDER}


def describe_machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{(model or [platform.machine()])[0]}, {os.cpu_count()} CPUs, Linux {platform.release()}"
    )


def show_progress(name: str, done: int, rounds: int) -> None:
    if sys.stderr.isatty() or done % 10 == 0:
        end = "\r" if sys.stderr.isatty() else "\n"
        print(f"{name}: round {done + 1} of {rounds}", end=end, file=sys.stderr)


def shuffled_round(workload: Workload) -> dict[str, Sample]:
    arms = random.sample(workload.arms, len(workload.arms))
    return {arm.name: sample for arm, sample in zip(arms, workload.run_round(arms))}


def measure(name: str, prepare: Prepare, peers: list[Path], count: int) -> list[Row]:
    with ExitStack() as cleanup:
        place = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hugealign-bench-"))
        workload = prepare(Bench(Path(place).resolve(), standard_arms(peers), cleanup))
        os.sync()
        count = count if workload.varies else 1
        rounds = []
        for done in range(count):
            show_progress(name, done, count)
            rounds.append(shuffled_round(workload))
    pairs = [(arm.name, baseline) for arm in workload.arms for baseline in arm.against]
    pairs.sort(key=lambda pair: "" if pair[1] == "small" else pair[1])
    rows = [compare(name, workload.unit, rounds, arm, baseline) for arm, baseline in pairs]
    print("\n".join(map(as_text, rows)), flush=True)
    return rows


def read_arguments() -> argparse.Namespace:
    parser = make_parser()
    arguments = parser.parse_args()
    for name in set(arguments.workloads) - {*WORKLOADS, "costs"}:
        hint = ": put the whole command in quotes" if arguments.command else ""
        parser.error(f"there is no workload {name}{hint}")
    for peer in arguments.peer_preload:
        if not peer.is_file():
            parser.error(f"there is no file {peer}")
    names = [arm.name for arm in standard_arms(arguments.peer_preload)]
    if len(set(names)) < len(names):
        parser.error("a peer's file name is its arm's name, so it must differ from the others")
    if os.path.abspath(os.environ.get("TMPDIR") or tempfile.gettempdir()) != tempfile.gettempdir():
        parser.error("TMPDIR is not a directory that can be written")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = read_arguments()
    usual = [name for name in (*WORKLOADS, "costs") if name not in ON_REQUEST]
    names = arguments.workloads or ([] if arguments.command else usual)
    chosen = {name: WORKLOADS[name] for name in names if name != "costs"}
    if arguments.command:
        chosen["command"] = partial(timed_command, words=arguments.command)
    if arguments.rounds < 10:
        print("With fewer than 10 rounds, the intervals mean little.", file=sys.stderr)
    print(describe_machine(), LEGEND, sep="\n", flush=True)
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
    except KeyboardInterrupt:
        sys.exit(130)
