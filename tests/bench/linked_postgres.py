"""PostgreSQL 17 from its source, with hugealign in the link and no launcher, under pgbench -S."""

import json
import os
import shlex
import signal
import subprocess
import time
from argparse import Namespace
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from arguments import POSTGRES_ARMS
from comparison import Comparison, family_of, rows_of
from conditions import Condition
from database import make_servers
from results import BASELINE, Row, print_table, speed_cell
from support import postgres_build
from support.commands import MIB, tool
from support.postgres import Postgres
from support.programs import copy_on_small_pages
from support.witness import parse_smaps, smaps_of
from turns import Arm, on_one_cpu
from workload import Bench, Command, cached, output_of, progress, scratch_directory

SCALE, DATA_MIB = 10, 150
TRANSACTIONS = 30_000
LAUNCHED = "tmpfs"  # the yardstick for shared: hugealign-run --shared
LONGEST_WARMING_SECONDS = 90
LOOKS_WITHOUT_CHANGE = 6
READ_ALL = """set enable_seqscan = off; set enable_bitmapscan = off;
set max_parallel_workers_per_gather = 0; select sum(abalance) from pgbench_accounts where aid > 0"""


def link(command: list[str], output: Path, *flags: str | Path) -> None:
    """With the server's own link COMMAND, which is much faster than having meson configure."""
    ours = output_of("env", "-C", output.parent, tool("flags"), *flags, "--", "cc") if flags else ""
    linked = output.with_name("linked")
    output_of("env", "-C", postgres_build.BUILD, *command, *shlex.split(ours), "-o", linked)
    copy_on_small_pages(linked, output)


def write_link_command(place: Path) -> None:
    with postgres_build.configured(None) as build:
        output_of("ninja", "-C", build, "src/backend/postgres")
        steps = json.loads(output_of("ninja", "-C", build, "-t", "compdb", "-x"))
    (line,) = (step["command"] for step in steps if step["output"] == "src/backend/postgres")
    (place / "link").write_text(line)


def write_order(command: list[str], place: Path) -> None:
    server, data = Postgres(postgres_build.package()), place / "perf.data"
    try:
        link(command, server.bin / "plain")
        with server.serving("plain", {}) as pid:
            server.client("pgbench", "-qi")
            perf = "perf", "record", "-qN", "-ecpu-clock:u", "-F10000", f"-p{pid}", f"-o{data}"
            load = f"{server.bin}/pgbench -h {server.home} -U postgres postgres -n -t"
            script = f"{load} 20000 -S && {load} 20000 -S -M prepared && {load} 3000"
            output_of(*perf, "sh", "-c", script)
        progress(output_of(tool("order"), server.bin / "plain", data, "-o", place / "hot"))
    finally:
        server.remove()


def flags_of(arm: str, order: Path) -> Command:
    words = [word for word in arm.split("+") if word not in (BASELINE, "control", LAUNCHED)]
    if not words:
        return []
    if not set(words) <= {"ordered", "file", "heap", "shared"}:
        raise ValueError(f"this workload has no arm {arm}")
    options = ",".join(["no-file", *(word for word in words if word != "ordered")])
    return [f"--options={options}", *[f"--order={order}"] * ("ordered" in words)]


@dataclass
class Backend:
    """What smaps shows of a backend, in MiB."""

    huge_code: float = 0
    buffers: float = 0
    huge_buffers: float = 0


class Instance:
    def __init__(self, server: Postgres, number: int, arm: str, cleanup: ExitStack) -> None:
        home = server.home / str(number)
        self.bin, self.address = server.bin, ["-h", str(home), "-U", "postgres"]
        settings = "autovacuum=off", "huge_pages=off", "shared_buffers=256MB", "listen_addresses="
        command: Command = [server.bin / f"postgres-{number}", "-D", home, "-k", home, "-F"]
        command += [f"-c{setting}" for setting in (*settings, "log_min_messages=fatal")]
        user = server.user
        if LAUNCHED in arm:
            command, user = [tool("run"), "--shared", *server.user_option, "--", *command], None
        process = subprocess.Popen(command, env=server.env, user=user, cwd=home)
        self.process = cleanup.enter_context(process)
        cleanup.callback(process.send_signal, signal.SIGINT)
        while subprocess.run([server.bin / "pg_isready", "-q", *self.address]).returncode:
            if process.poll() is not None:
                raise RuntimeError("postgres has ended")
            time.sleep(0.05)

    def load(self, length: str) -> Command:
        script = 'exec "$@" >/dev/null'  # its figures differ from run to run
        options = *self.address, "-nS", "-Mprepared", length, "postgres"
        return ["sh", "-c", script, "sh", self.bin / "pgbench", *options]

    def busiest_backend(self) -> Backend:
        found = [Backend()]
        with suppress(FileNotFoundError, ProcessLookupError):
            for pid in family_of(self.process.pid):
                mappings = parse_smaps(smaps_of(pid))
                shared = [m for m in mappings if m.access == "rw-s"]
                buffers = [m for m in shared if m.end - m.start > DATA_MIB * MIB]
                code = sum(m.huge for m in mappings if "x" in m.access)
                sizes = code, sum(m.sizes["Rss"] for m in buffers), sum(m.huge for m in buffers)
                found.append(Backend(*(size / MIB for size in sizes)))
        return max(found, key=lambda backend: backend.buffers)


def is_warm(arm: str, looks: list[Backend]) -> bool:
    """Whether most buffers are mapped, and with shared, are huge and have stopped becoming so."""
    now, earlier = looks[-1], looks[-LOOKS_WITHOUT_CHANGE:][0]
    is_huge = earlier.huge_buffers == now.huge_buffers > 0.8 * now.buffers
    return now.buffers > 0.9 * DATA_MIB and (is_huge or "shared" not in arm)


def warm_up(instances: dict[str, Instance]) -> dict[str, Backend]:
    seen: dict[str, list[Backend]] = {arm: [] for arm in instances}
    deadline = time.monotonic() + LONGEST_WARMING_SECONDS
    with ExitStack() as cleanup:
        loads = {}
        for arm, instance in instances.items():
            output_of(instance.bin / "psql", "-X", *instance.address, "-c", READ_ALL)
            loads[arm] = cleanup.enter_context(subprocess.Popen(instance.load("-T600")))
            cleanup.callback(loads[arm].terminate)
        while loads:
            time.sleep(0.5)
            for arm in list(loads):
                seen[arm].append(instances[arm].busiest_backend())
                if is_warm(arm, seen[arm]) or time.monotonic() > deadline:
                    progress(f"{arm}: {seen[arm][-1]}")
                    loads.pop(arm).terminate()
    return {arm: looks[-1] for arm, looks in seen.items()}


def start_servers(server: Postgres, arms: list[str], cleanup: ExitStack) -> dict[str, Instance]:
    return {arm: Instance(server, number, arm, cleanup) for number, arm in enumerate(arms)}


def loads_on(instances: dict[str, Instance]) -> list[Arm]:
    return [Arm(arm, [], each.load(f"-t{TRANSACTIONS}")) for arm, each in instances.items()]


def time_from_start(
    server: Postgres, arms: list[str], place: Path, rounds: int, condition: Condition
) -> list[Row]:
    """Each round has new servers, whose buffers fill from the page cache as it runs."""
    comparison = Comparison("postgres", [], place, 4 * MIB)
    for done in range(rounds):
        progress(f"from the start: round {done + 1} of {rounds}")
        with on_one_cpu(), ExitStack() as cleanup:
            comparison.arms = loads_on(start_servers(server, arms, cleanup))
            comparison.add_round(condition, by_cpu_time=False)
    return rows_of("postgres", [comparison])


def time_when_full(
    server: Postgres, arms: list[str], place: Path, rounds: int, condition: Condition
) -> tuple[list[Row], dict[str, Backend]]:
    with ExitStack() as cleanup:
        instances = start_servers(server, arms, cleanup)
        backends = warm_up(instances)
        comparison = Comparison("postgres", loads_on(instances), place, 2 * MIB)
        with on_one_cpu():
            for instance in instances.values():
                os.sched_setaffinity(instance.process.pid, os.sched_getaffinity(0))
            for done in range(rounds):
                progress(f"with full buffers: round {done + 1} of {rounds}")
                comparison.add_round(condition, by_cpu_time=False)
    return rows_of("postgres", [comparison]), backends


def postgres(arguments: Namespace, condition: Condition) -> list[Row]:
    arms = [BASELINE, *dict.fromkeys(arguments.arm or POSTGRES_ARMS)]
    package = postgres_build.package()
    line = cached("postgres-link", write_link_command, postgres_build.HOME / "request") / "link"
    command = [word for word in shlex.split(line.read_text()) if "HUGEALIGN" not in word]
    order = cached("postgres-order", lambda place: write_order(command, place), line) / "hot"
    with scratch_directory() as place, ExitStack() as cleanup:
        server = make_servers(Bench(place, cleanup), SCALE, package, len(arms))
        for number, arm in enumerate(arms):
            progress(f"linking {arm}")
            link(command, server.bin / f"postgres-{number}", *flags_of(arm, order))
        os.sync()
        new = time_from_start(server, arms, place, arguments.rounds, condition)
        full, backends = time_when_full(server, arms, place, arguments.rounds, condition)
    lines = [
        [
            f"`{arm}`",
            speed_cell(new[number], new[0]),
            speed_cell(full[number], full[0]),
            f"{backends[arm].huge_code:.0f} MiB",
            f"{backends[arm].huge_buffers:.0f} of {backends[arm].buffers:.0f} MiB",
        ]
        for number, arm in enumerate(arms)
    ]
    heads = "Arm", "From the start", "With full buffers", "Huge code", "Huge buffers"
    print_table(f"PostgreSQL 17, pgbench -S, {arguments.rounds} rounds", heads, lines)
    return []  # the rows' memory is that of pgbench
