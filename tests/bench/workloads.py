"""What is measured. Each workload gives one sample for an arm; lower is better."""

import os
import platform
import random
import re
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from arms import Arm, confirm, install, is_large, large_libraries, output_of
from support.commands import INPUTS, MIB
from support.postgres import Postgres
from support.witness import parse_smaps, smaps_of

HERE = Path(__file__).parent
CHAIN_PAGES = 4000
CXX_SOURCE = """#include <map>
#include <string>
#include <vector>
#include <algorithm>
int count(std::vector<std::string> words) {
  std::map<std::string, std::vector<int>> index;
  std::sort(words.begin(), words.end());
  for (size_t i = 0; i < words.size(); i++) index[words[i]].push_back(i);
  return index.size();
}
"""


@dataclass
class Sample:
    value: float
    huge_bytes: int
    itlb_misses: int | None = None


@dataclass
class Workload:
    unit: str
    arms: list[Arm]
    sample: Callable[[Arm], Sample]
    rounds: int | None = None  # for what does not vary


@dataclass
class Bench:
    directory: Path
    arms: list[Arm]
    cleanup: ExitStack


def commands_for(bench: Bench, words: list[str]) -> dict[str, tuple[list[str], dict[str, str]]]:
    """Each arm's command and environment, with its own copies of whatever has much code."""
    program = Path(shutil.which(words[0]) or words[0])
    libraries = large_libraries(program)
    commands = {}
    for arm in bench.arms:
        home = bench.directory / arm.name
        home.mkdir()
        for name, path in libraries.items():
            install(arm, path, home / name)
        own = install(arm, program, home / program.name) if is_large(program) else program
        search = {"LD_LIBRARY_PATH": str(home)} if libraries else {}
        commands[arm.name] = [str(own), *words[1:]], {**os.environ, **search, **arm.env}
    return commands


def timed_command(bench: Bench, words: list[str], repeat: int = 1) -> Workload:
    stopwatch = bench.directory / "stopwatch"
    output_of("cc", "-O2", HERE / "stopwatch.c", "-o", stopwatch)
    commands = commands_for(bench, words)

    def sample(arm: Arm) -> Sample:
        command, env = commands[arm.name]
        preload = {"STOPWATCH_PRELOAD": str(arm.preload)} if arm.preload else {}
        done = subprocess.run(
            [stopwatch, str(repeat), *command],
            env=env | preload,
            text=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            raise RuntimeError(f"{words[0]} failed in the arm {arm.name}\n{done.stderr}")
        nanoseconds, misses = map(int, done.stdout.partition("\n")[0].split())
        huge = confirm(arm, done.stdout, bench.directory)
        return Sample(nanoseconds / 1e6, huge, misses if misses >= 0 else None)

    return Workload("ms", bench.arms, sample)


def chain(bench: Bench) -> Workload:
    """Direct jumps over shuffled pages, each at its own place in its page."""
    rng = random.Random(1)
    order = [0, *rng.sample(range(1, CHAIN_PAGES), CHAIN_PAGES - 1)]
    jump = "jmp" if platform.machine() == "x86_64" else "b"
    steps = {page: f"{jump} .L{after}" for page, after in zip(order, order[1:])} | {
        order[-1]: "ret"
    }
    lines = [
        f".org {page * 4096 + (page and rng.randrange(64) * 64)}\n.L{page}: {steps[page]}"
        for page in range(CHAIN_PAGES)
    ]
    (bench.directory / "chain.s").write_text(
        ".text\n.globl chain, chain_end\n.balign 4096\nchain:\n"
        + "\n".join(lines)
        + '\nchain_end:\n.section .rodata\n.zero 2 << 20\n.section .note.GNU-stack,"",%progbits\n'
    )
    program = bench.directory / "chain"
    output_of("cc", "-O2", HERE / "chain_main.c", bench.directory / "chain.s", "-o", program)
    bench.arms = [*bench.arms, Arm("handmade", "anonymous", {"HANDMADE": "1"})]
    return timed_command(bench, [str(program)])


def cc1plus_path() -> str:
    return output_of("g++", "-print-prog-name=cc1plus").strip()


def cxx_file(bench: Bench) -> str:
    (bench.directory / "a.cpp").write_text(CXX_SOURCE)
    return str(bench.directory / "a.cpp")


def clang(bench: Bench) -> Workload:
    return timed_command(bench, ["clang++", "-O2", "-c", cxx_file(bench), "-o", "/dev/null"])


def cc1plus(bench: Bench) -> Workload:
    source = str(bench.directory / "a.ii")
    output_of("g++", "-E", cxx_file(bench), "-o", source)
    return timed_command(
        bench, [cc1plus_path(), "-quiet", "-O2", "-fpreprocessed", source, "-o", "-"]
    )


def startup(bench: Bench) -> Workload:
    return timed_command(
        bench, [cc1plus_path(), "-quiet", "-fpreprocessed", "/dev/null", "-o", "-"], 10
    )


def memory(bench: Bench) -> Workload:
    """The Pss of the code of 20 compilers that wait for input."""
    commands = commands_for(bench, [cc1plus_path(), "-quiet", "-fpreprocessed", "-o", "-"])

    def sample(arm: Arm) -> Sample:
        command, env = commands[arm.name]
        preload = {"LD_PRELOAD": str(arm.preload)} if arm.preload else {}
        with ExitStack() as stack:
            starts = [
                stack.enter_context(
                    subprocess.Popen(
                        command,
                        env=env | preload,
                        bufsize=0,
                        stdin=subprocess.PIPE,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                    )
                )
                for _ in range(20)
            ]
            for process in starts:
                assert process.stdin
                process.stdin.write(b"\n" * MIB)  # more than a pipe holds, so it has started
            listings = [smaps_of(process.pid) for process in starts]
        code = [
            m
            for smaps in listings
            for m in parse_smaps(smaps)
            if "x" in m.access and (str(bench.directory) in m.path or not m.path)
        ]
        return Sample(
            sum(m.sizes["Pss"] for m in code) / MIB, confirm(arm, listings[0], bench.directory)
        )

    return Workload("MiB", bench.arms, sample, rounds=1)


def pgbench_round(servers: list[tuple[Arm, Postgres]]) -> dict[str, Sample]:
    """Starts every arm's server, and lets them take turns in short bursts, so that a slow spell
    of the machine hits them alike. The first burst warms the server and is dropped."""
    bursts: dict[str, list[float]] = {arm.name: [] for arm, _ in servers}
    with ExitStack() as stack:
        pids = {}
        for arm, server in random.sample(servers, len(servers)):
            env = arm.env | ({"LD_PRELOAD": str(arm.preload)} if arm.preload else {})
            pids[arm.name] = stack.enter_context(server.serving("arm", env, "-cautovacuum=off"))
        for _ in range(4):
            for arm, server in random.sample(servers, len(servers)):
                output = server.client("pgbench", "-nS", "-Msimple", "-t1500")
                bursts[arm.name].append(1e6 / float(re.findall(r"tps = ([\d.]+)", output)[0]))
        samples = {
            arm.name: Sample(
                median(bursts[arm.name][1:]), confirm(arm, smaps_of(pids[arm.name]), server.home)
            )
            for arm, server in servers
        }
    return samples


def pgbench(bench: Bench) -> Workload:
    servers = []
    for arm in bench.arms:
        server = Postgres(INPUTS / "postgresql")
        bench.cleanup.callback(server.remove)
        install(arm, server.bin / "postgres", server.bin / "arm")
        with server.serving("postgres", {}):
            server.client("pgbench", "-i")
        servers.append((arm, server))
    pending: dict[str, Sample] = {}

    def sample(arm: Arm) -> Sample:
        if not pending:
            pending.update(pgbench_round(servers))
        return pending.pop(arm.name)

    return Workload("µs", bench.arms, sample)


WORKLOADS = {f.__name__: f for f in (chain, pgbench, clang, cc1plus, startup, memory)}
