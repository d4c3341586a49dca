"""Long-lived servers, whose memory hugealign-collapse puts on huge pages from outside."""

import os
import random
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles

from conditions import Condition
from estimate import estimate_speed
from real_programs import INPUTS
from results import BASELINE, Row, memory_cell, print_by_arm, print_table, speed_cell
from support.commands import MIB, tool
from support.witness import parse_smaps, smaps_of
from turns import on_one_cpu
from workload import Command, cached, output_of, progress

TABLE_MIB, RECORDS_PER_MIB = 600, 4200
TURNS_PER_ROUND, LOOKUPS_PER_TURN = 8, 50_000
REQUESTS_PER_SECOND, LOOKUPS_PER_REQUEST = 1000, 200
LATENCY_SECONDS = 12
IDLE_MIB, SMALL_PROCESSES = 8192, 500
YOUNGEST_WATCHED_SECONDS, WATCH_SECONDS = 10, 30


class Server:
    """A process that answers each line with a number."""

    def __init__(self, command: Command, cleanup: ExitStack) -> None:
        pipe = subprocess.PIPE
        self.process = cleanup.enter_context(subprocess.Popen(command, -1, None, pipe, pipe))
        self.answer()

    def answer(self) -> int:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(f"{self.process.args!r} has ended")
        return int(line)

    def ask(self, lookups: int) -> int:
        assert self.process.stdin
        os.write(self.process.stdin.fileno(), b"%d\n" % lookups)
        return self.answer()

    def mib_of(self, key: str) -> float:
        return float(sum(m.sizes[key] for m in parse_smaps(smaps_of(self.process.pid))) / MIB)


@contextmanager
def collapsing(*arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([tool("collapse"), *arguments], stdout=sys.stderr) as process:
        try:
            yield process
            if process.poll():
                raise RuntimeError("hugealign-collapse failed")
        finally:
            process.terminate()


def records(arguments: Namespace) -> str:
    return str((arguments.mib or TABLE_MIB) * RECORDS_PER_MIB)


def go_server(arguments: Namespace) -> Command:
    source = INPUTS / "lookups.go"
    place = cached("go", lambda at: output_of("go", "build", "-o", at / "lookups", source), source)
    return [place / "lookups", records(arguments)]


def time_round(servers: dict[str, Server]) -> dict[str, float]:
    seconds = dict.fromkeys(servers, 0.0)
    for _ in range(TURNS_PER_ROUND):
        answers = set()
        for arm in random.sample(list(servers), len(servers)):
            started = time.perf_counter()
            answers.add(servers[arm].ask(LOOKUPS_PER_TURN))
            seconds[arm] += time.perf_counter() - started
        if len(answers) > 1:
            raise RuntimeError("the servers gave different answers")
    return seconds


def compare(name: str, commands: dict[str, Command], rounds: int) -> list[Row]:
    with ExitStack() as cleanup, on_one_cpu():
        progress(f"starting the servers of {name}")
        servers = {arm: Server(command, cleanup) for arm, command in commands.items()}
        time_round(servers)  # the runtime's compiler and collector settle
        for arm in (arm for arm in servers if "collapse" in arm):
            progress(output_of(tool("collapse"), str(servers[arm].process.pid)).rstrip())
        times = [time_round(servers) for _ in range(rounds)]
        rows = [
            Row(
                name,
                arm,
                *estimate_speed([each[BASELINE] for each in times], [each[arm] for each in times]),
                seconds=median(each[arm] for each in times),
                huge_mib=server.mib_of("FilePmdMapped"),
                rounds=rounds,
                peak_mib=server.mib_of("Rss"),
                huge_heap_mib=server.mib_of("AnonHugePages"),
            )
            for arm, server in servers.items()
        ]
    return rows


def lookups(arguments: Namespace, _: Condition) -> list[Row]:
    go = go_server(arguments)
    node: Command = ["node", "--max-old-space-size=8192", INPUTS / "lookups.js", records(arguments)]
    packed: Command = [tool("run"), "--options=pack", "--", *node]
    rows = compare("go", {BASELINE: go, "control": go, "collapse": go}, arguments.rounds)
    arms = {BASELINE: node, "control": node, "collapse": node, "pack+collapse": packed}
    rows += compare("node", arms, arguments.rounds)
    print_by_arm(f"Look-ups in a large table, {arguments.rounds} rounds, speed", rows, speed_cell)
    print_by_arm("Look-ups in a large table, RSS (and MiB of huge heap)", rows, memory_cell)
    return rows


def latencies(server: Server, goes_on: Callable[[], bool]) -> list[float]:
    """Each counts from when its request was due, so a stall counts for all that it delays."""
    found: list[float] = []
    started = time.perf_counter()
    while len(found) < 2 or len(found) < LATENCY_SECONDS * REQUESTS_PER_SECOND and goes_on():
        due = started + len(found) / REQUESTS_PER_SECOND
        time.sleep(max(0, due - time.perf_counter()))
        server.ask(LOOKUPS_PER_REQUEST)
        found.append(time.perf_counter() - due)
    return found


def latency(arguments: Namespace, _: Condition) -> list[Row]:
    def line(when: str, found: list[float]) -> list[str]:
        figures = median(found), quantiles(found, n=100, method="inclusive")[-1], max(found)
        huge = f"{server.mib_of('AnonHugePages'):.0f} of {server.mib_of('Rss'):.0f} MiB"
        return [when, str(len(found)), *(f"{each * 1000:.2f} ms" for each in figures), huge]

    with ExitStack() as cleanup:
        with on_one_cpu():
            server = Server(go_server(arguments), cleanup)
            server.ask(10 * LOOKUPS_PER_TURN)
            lines = [line("before", latencies(server, lambda: True))]
        with collapsing(str(server.process.pid)) as first_pass, on_one_cpu():
            found = latencies(server, lambda: first_pass.poll() is None)
        lines.append(line("during the first pass", found))
    heads = "When", "Requests", "Median", "p99", "Worst", "Huge by then"
    print_table("The Go server's latency", heads, lines)
    return []


def watch(arguments: Namespace, _: Condition) -> list[Row]:
    def cpu_share(process: subprocess.Popen[bytes]) -> str:
        nanoseconds = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])
        return f"{nanoseconds / 1e9 / WATCH_SECONDS:.2%}"

    mib = arguments.mib or IDLE_MIB
    script = f"exec 3<&0; for i in $(seq {SMALL_PROCESSES}); do cat <&3 & done; echo 0; wait"
    with ExitStack() as cleanup:
        small = Server(["sh", "-c", script], cleanup)
        old_enough = time.monotonic() + YOUNGEST_WATCHED_SECONDS
        large = Server([sys.executable, INPUTS / "idle.py", str(mib)], cleanup)
        time.sleep(max(0, old_enough - time.monotonic()))
        watched = {f"one idle process of {mib} MiB": large, f"{SMALL_PROCESSES} small ones": small}
        watchers = {
            name: cleanup.enter_context(collapsing("--watch", "--children", str(each.process.pid)))
            for name, each in watched.items()
        }
        time.sleep(WATCH_SECONDS)
        lines = [[name, cpu_share(watcher)] for name, watcher in watchers.items()]
    print_table(f"The first {WATCH_SECONDS} s of a watcher", ["Watching", "Share of a CPU"], lines)
    return []
