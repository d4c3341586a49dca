"""PostgreSQL under selects by primary key, with a server for each arm."""

import os
import sys
from pathlib import Path

from support.commands import INPUTS
from support.postgres import Postgres
from workload import SOURCES, Bench, Workload, output_of

MOST_ARMS = 12
LARGE_FILE = 50 << 20


def make_servers(
    bench: Bench, scale: int, package: Path = INPUTS / "postgresql", arms: int = MOST_ARMS
) -> Postgres:
    """Arm N has the directory N. The tables are only read, so they share the large files."""
    server = Postgres(package)
    bench.cleanup.callback(server.remove)
    with server.serving("postgres", {}):
        server.client("pgbench", "-qi", f"--scale={scale}")
    large = [p for p in (server.home / "data/base").rglob("*") if p.stat().st_size > LARGE_FILE]
    output_of(*as_owner(server), server.bin / "pg_resetwal", server.home / "data")
    for arm in range(arms):
        output_of("cp", "-al", server.home / "data", server.home / str(arm))
        for path in set((server.home / "data").rglob("*")) - set(large):
            if path.is_file():
                twin = server.home / str(arm) / path.relative_to(server.home / "data")
                os.unlink(twin)
                output_of("cp", "-a", path, twin)
    return server


def as_owner(server: Postgres) -> list[str]:
    return ["setpriv", f"--reuid={server.user}", "--clear-groups"] if server.user else []


def server_command(server: Postgres, *settings: str) -> str:
    home = f"{server.home}/$HUGEALIGN_ARM"
    words = [*as_owner(server), f"{server.bin}/postgres", "-D", home, "-k", home, "-h ''", "-F"]
    return " ".join([*words, "-cautovacuum=off", "-chuge_pages=off", *settings])


def client(server: Postgres, name: str) -> str:
    return f"{server.bin}/{name} -h {server.home}/$HUGEALIGN_ARM -U postgres"


def pgbench(bench: Bench) -> Workload:
    server = make_servers(bench, 1)
    return Workload(
        [
            "--turns",
            f"--server={server_command(server)}",
            f"--ready={client(server, 'pg_isready')}",
            f"--load={client(server, 'pgbench')} -nS -t10000 postgres",
        ]
    )


def pgwarm(bench: Bench) -> Workload:
    """A table of 1 GiB in shared buffers, and a backend that has touched all of it already."""
    server = make_servers(bench, 80)
    session = f"{sys.executable} {Path(SOURCES, 'session.py')} {server.home}/$HUGEALIGN_ARM"
    start = server_command(server, "-cshared_buffers=1300MB")
    return Workload(
        [
            "--turns",
            f"--server={start} & {session} hold; wait",
            f"--ready=test -S {server.home}/$HUGEALIGN_ARM/session",
            f"--load={session} select",
        ]
    )
