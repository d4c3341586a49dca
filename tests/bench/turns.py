"""Lets processes take turns on one CPU.

A shared machine's speed drifts by 10% and more within a second, which drowns an effect of 2%. In
turns of 20 ms the drift hits all arms alike, and a turn is still long enough to warm the caches.
"""

import os
import random
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

TURN_SECONDS = 0.02


@dataclass
class Runner:
    process: "subprocess.Popen[bytes]"
    pidfd: int
    stdout: IO[str]
    stderr: IO[str]
    seconds: float = 0

    def take_turn(self, limit: float | None) -> bool:
        """Returns whether it has more to do."""
        started = time.perf_counter()
        os.killpg(self.process.pid, signal.SIGCONT)
        ended = select.select([self.pidfd], [], [], limit)[0]
        if not ended:
            os.killpg(self.process.pid, signal.SIGSTOP)
        self.seconds += time.perf_counter() - started
        return not ended

    def output(self, title: str) -> str:
        self.stdout.seek(0)
        self.stderr.seek(0)
        if self.process.wait():
            raise RuntimeError(f"{title} failed\n{self.stderr.read().rstrip()}")
        return self.stdout.read()


@contextmanager
def held(command: list[str | Path], env: dict[str, str]) -> Iterator[Runner]:
    """A process in a group of its own, stopped just before it would run COMMAND."""
    with ExitStack() as stack:
        out, err = (stack.enter_context(TemporaryFile("w+", errors="replace")) for _ in range(2))
        process = subprocess.Popen(
            ["/bin/sh", "-c", 'kill -STOP $$; exec "$@"', "sh", *command],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            pidfd = os.pidfd_open(process.pid)
            stack.callback(os.close, pidfd)
            yield Runner(process, pidfd, out, err)
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def run_in_turns(runners: list[Runner]) -> None:
    while runners:
        runners = [r for r in random.sample(runners, len(runners)) if r.take_turn(TURN_SECONDS)]


def run_one_by_one(runners: list[Runner]) -> None:
    for runner in runners:
        runner.take_turn(None)
