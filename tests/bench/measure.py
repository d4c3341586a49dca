"""Measures the workloads that the command line names, and prints their tables as Markdown."""

import argparse
import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from arguments import ARMS, WORKLOADS, make_parser
from chains import chain, syscalls
from chart import as_svg
from compilers import cc1plus, clang, startup
from conditions import in_condition
from costs import print_costs
from database import pgbench, pgwarm
from fill import fill, growth
from linked_postgres import postgres
from order import order, rocksdb
from real_programs import PATH
from results import BASELINE, Row, print_by_arm, speed_cell
from servers import latency, lookups, watch
from suite import large, suite
from support.commands import MIB, tool
from workload import Bench, output_of, progress, scratch_directory

MEASURE = {
    each.__name__: each for each in (suite, large, fill, growth, lookups, latency, watch, postgres)
}
# These are measured by hugealign-bench.
PREPARE = {
    prepare.__name__: prepare
    for prepare in (chain, syscalls, pgbench, pgwarm, clang, cc1plus, startup, order, rocksdb)
}


def describe_machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    setting = Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text()
    return (
        f"{(model or [platform.machine()])[0]}, {os.cpu_count()} CPUs, Linux {platform.release()},"
        f" transparent huge pages: {setting.strip()}"
    )


def measure(name: str, peers: list[Path], rounds: int) -> list[Row]:
    with scratch_directory() as place, ExitStack() as cleanup:
        workload = PREPARE[name](Bench(place, cleanup))
        arms = workload.arms | workload.small_arms
        arms |= {peer.name: f"LD_PRELOAD={shlex.quote(str(peer.resolve()))}" for peer in peers}
        options = [f"--rounds={rounds}", *(f"--arm={arm}={words}" for arm, words in arms.items())]
        os.sync()
        report = json.loads(
            output_of(tool("bench"), "--format=json", *options, *workload.arguments)
        )

    rows = [
        Row(
            name,
            a["name"],
            a["speed"],
            a["low"] if a["has_interval"] else None,
            a["high"] if a["has_interval"] else None,
            a["seconds"],
            a["huge_code_bytes"] / MIB,
            a["rounds"],
            a["resident_bytes"] / MIB,
            a["huge_heap_bytes"] / MIB,
        )
        for a in report["arms"]
    ]
    for row in rows:
        if row.arm in (workload.small_arms if row.huge_mib else workload.arms):
            raise RuntimeError(f"the arm {row.arm} lacks the pages that it claims")
    progress(f"{name}: {report['message']}")
    return rows


def read_arguments() -> argparse.Namespace:
    parser = make_parser()
    arguments = parser.parse_args()
    for name in set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {name}. For your own program, use hugealign-bench")
    added = [path.name for path in arguments.peer_preload + arguments.release]
    if len(set(added) - {BASELINE, *ARMS}) < len(added):
        parser.error("a peer's or a release's file name is its arm's name, so it must be unique")
    if os.path.abspath(os.environ.get("TMPDIR") or tempfile.gettempdir()) != tempfile.gettempdir():
        parser.error("TMPDIR is not a directory that can be written")
    return arguments


def main() -> None:
    arguments = read_arguments()
    names = arguments.workloads or ["suite", "large"]
    os.environ["PATH"] = PATH
    print(describe_machine(), flush=True)
    with in_condition(arguments.condition, arguments.crowd_mib) as condition:
        rows = [row for n in names if n in MEASURE for row in MEASURE[n](arguments, condition)]
    of_code = [
        row
        for name in names
        if name in PREPARE
        for row in measure(name, arguments.peer_preload, arguments.rounds)
    ]
    if of_code:
        print_by_arm("Code and shared memory, speed", of_code, speed_cell)
    rows += of_code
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
