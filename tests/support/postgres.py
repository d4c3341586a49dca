"""A private PostgreSQL server on a Unix socket, from a copy of a package's files."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

NOBODY = 65534


class Postgres:
    def __init__(self, package: Path) -> None:
        # Not in pytest's directory, which the unprivileged server could not enter.
        self.home = Path(tempfile.mkdtemp(prefix="hugealign-pg-"))
        self.user = NOBODY if os.geteuid() == 0 else None
        self.user_option = [f"--user={self.user}"] if self.user else []
        for part in package.glob("usr/*/postgresql"):
            shutil.copytree(
                part,
                self.home / part.relative_to(package),
                symlinks=True,
                ignore=shutil.ignore_patterns("bitcode", "man"),
            )
        (self.bin,) = self.home.glob("usr/lib/postgresql/*/bin")
        os.chown(self.home, self.user or -1, -1)
        self.env = {
            "PGHOST": str(self.home),
            "PGDATA": str(self.home / "data"),
            "PGUSER": "postgres",
            "PATH": "/usr/bin:/bin",
        }
        if (self.bin.parent / "lib/libpq.so").exists():
            self.env["LD_LIBRARY_PATH"] = str(self.bin.parent / "lib")
        self.client("initdb", "--no-sync", "--locale=C", "--auth=trust", "--username=postgres")

    def client(self, name: str, *arguments: str) -> str:
        return subprocess.run(
            [self.bin / name, *arguments],
            env=self.env,
            user=self.user,
            cwd=self.home,
            check=True,
            text=True,
            capture_output=True,
        ).stdout

    @contextmanager
    def in_background(self, name: str, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        command = [str(self.bin / name), *arguments]
        with subprocess.Popen(command, env=self.env, user=self.user, cwd=self.home) as client:
            try:
                yield client
            finally:
                client.terminate()

    @contextmanager
    def serving(
        self, program: str, env: dict[str, str], *settings: str, launcher: Sequence[str] = ()
    ) -> Iterator[int]:
        """Runs PROGRAM of the bin directory as the server, and yields its process id."""
        command = [str(self.bin / program), "-k", str(self.home), "-h", "", "-F", *settings]
        # A launcher changes the user itself, since an unprivileged one may be unable to reach it.
        command, user = [*launcher, *command], None if launcher else self.user
        with open(self.home / "log", "w") as log, subprocess.Popen(
            command, env=self.env | env, user=user, cwd=self.home, stderr=log
        ) as server:
            try:
                while "ready to accept" not in (said := (self.home / "log").read_text()):
                    if server.poll() is not None:
                        raise RuntimeError(said)
                    time.sleep(0.01)
                yield server.pid
            finally:
                server.send_signal(signal.SIGINT)

    def remove(self) -> None:
        shutil.rmtree(self.home)
