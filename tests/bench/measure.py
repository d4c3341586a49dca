"""Measures the workloads that the command line names: all but the suite by hugealign-bench."""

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

from arguments import ON_REQUEST, SUITE, WORKLOADS, make_parser
from chains import chain, syscalls
from chart import as_svg
from compilers import cc1plus, clang, startup
from costs import print_costs
from database import pgbench, pgwarm
from order import order, rocksdb
from results import LEGEND, Row, as_text
from suite import measure_suite
from support.commands import MIB, tool
from workload import Bench, output_of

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
    with ExitStack() as cleanup:
        place = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hugealign-bench-"))
        workload = PREPARE[name](Bench(Path(place).resolve(), cleanup))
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
    print(*map(as_text, rows), report["message"], sep="\n", flush=True)
    return rows


def read_arguments() -> argparse.Namespace:
    parser = make_parser()
    arguments = parser.parse_args()
    for name in set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {name}. For your own program, use hugealign-bench")
    for peer in arguments.peer_preload:
        if not peer.is_file():
            parser.error(f"there is no file {peer}")
    if len({peer.name for peer in arguments.peer_preload}) < len(arguments.peer_preload):
        parser.error("a peer's file name is its arm's name, so it must differ from the others")
    if os.path.abspath(os.environ.get("TMPDIR") or tempfile.gettempdir()) != tempfile.gettempdir():
        parser.error("TMPDIR is not a directory that can be written")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = read_arguments()
    by_default = ["suite"] if arguments.program else [n for n in WORKLOADS if n not in ON_REQUEST]
    names = arguments.workloads or by_default
    print(describe_machine(), LEGEND, sep="\n", flush=True)
    rows = []
    if "suite" in names:
        programs = list(dict.fromkeys(arguments.program or SUITE))
        rows = measure_suite(programs, arguments.rounds, arguments.cold)
        print(*map(as_text, rows), sep="\n", flush=True)
    rows += [
        row
        for name in names
        if name in PREPARE
        for row in measure(name, arguments.peer_preload, arguments.rounds)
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
