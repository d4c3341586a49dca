"""PostgreSQL under pgbench -S, with a server for each arm."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from arms import FILE, Arm, confirm, output_of
from copies import Copies
from counter import Counter
from support.commands import HUGE, INPUTS
from support.postgres import Postgres
from support.witness import Mapping
from turns import Runner, held, run_in_turns
from workload import SOURCES, Bench, Sample, Workload

TRANSACTIONS = 10000
QUERY = "select abalance from pgbench_accounts where aid = 1"


def make_server(bench: Bench) -> Postgres:
    server = Postgres(INPUTS / "postgresql")
    bench.cleanup.callback(server.remove)
    with server.serving("postgres", {}):
        server.client("pgbench", "-i")
    return server


def smaps_of_backend(server: Postgres) -> str:
    """Also warms the server, since the query is that of pgbench."""
    smaps = "select pg_read_file('/proc/self/smaps')"
    return server.client("psql", "-XAt", "-c", QUERY, "-c", smaps)


def pgbench(bench: Bench, common_env: dict[str, str] | None = None) -> Workload:
    servers = {arm.name: make_server(bench) for arm in bench.arms}
    client = servers["small"].bin / "pgbench"
    copies = Copies({"arm": client.with_name("postgres")}, bench.directory)

    def start(arm: Arm, stack: ExitStack) -> tuple[Runner, Counter, int]:
        server = servers[arm.name]
        env = (
            arm.env | (common_env or {}) | ({"LD_PRELOAD": str(arm.preload)} if arm.preload else {})
        )
        pid = stack.enter_context(server.serving("arm", env, "-cautovacuum=off"))
        huge = confirm(arm, smaps_of_backend(server), server.home)
        command: list[str | Path] = [client, "-nS", "-Msimple", f"-t{TRANSACTIONS}"]
        return stack.enter_context(held(command, server.env)), Counter(pid), huge

    def finish(runner: Runner, counter: Counter, huge: int) -> Sample:
        runner.output("pgbench")
        return Sample(runner.seconds * 1e6 / TRANSACTIONS, huge, counter.finish(TRANSACTIONS))

    def run_round(arms: list[Arm]) -> list[Sample]:
        copies.renew([(arm, servers[arm.name].bin) for arm in arms])
        with ExitStack() as stack:
            started = [start(arm, stack) for arm in arms]
            run_in_turns([runner for runner, _, _ in started])
            samples = [finish(*run) for run in started]
        return samples

    return Workload("µs", bench.arms, run_round)


# How smaps shows that a part of the server, other than its own code, is on huge pages.
IS_HUGE: dict[str, Callable[[list[Mapping]], bool]] = {
    "rodata": lambda mappings: not any(
        m.path.endswith("/arm") and m.access == "r--p" and m.end - m.start >= HUGE for m in mappings
    ),
    "libc": lambda mappings: any(
        "x" in m.access and m.huge and "/libc.so" in data.path
        for m, data in zip(mappings, mappings[1:])
    ),
    "heap": lambda mappings: any(m.path == "[heap]" and m.huge for m in mappings),
    "shared": lambda mappings: any(m.access == "rw-s" and m.huge for m in mappings),
}


def arm_with(name: str, parts: set[str], *against: str) -> Arm:
    return Arm(
        name,
        {"file", "anonymous"} if "libc" in parts else {"file"},
        FILE | {"HUGE_PARTS": ",".join(parts)},
        ("small", *against),
        proof=lambda mappings: parts == {part for part in IS_HUGE if IS_HUGE[part](mappings)},
    )


def pgparts(bench: Bench) -> Workload:
    """What each part adds when it goes on huge pages as well as the code."""
    bench.directory.chmod(0o755)  # the server may run as another user
    libraries = {}
    for variable, name in ("LD_PRELOAD", "huge_data"), ("LD_AUDIT", "huge_libc"):
        libraries[variable] = library = f"{bench.directory}/{name}.so"
        source = SOURCES / f"{name}.c"
        output_of("cc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library)
    bench.arms = [
        Arm("small", set()),
        Arm("control", set()),
        arm_with("code", set()),
        *(arm_with(f"code+{part}", {part}, "code") for part in IS_HUGE),
        arm_with("all", set(IS_HUGE), "code"),
    ]
    return pgbench(bench, libraries)
