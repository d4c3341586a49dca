"""Runs several commands side by side on one CPU, in short turns, and times each.

This is the method of hugealign-bench --turns. That program chooses its own arms, and spends half
of its time on confirming the best. A suite needs the same arms for every program, and the time of
every round, to give its geometric mean an interval.
"""

import os
import random
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

TURN_SECONDS = 0.02
LONGEST_RUN_SECONDS = 300
# Between the launcher and the command, so that the clock starts once the launcher's work is done.
STARTING_LINE = ["sh", "-c", 'kill -STOP $$; exec /usr/bin/time -f %M -o peak "$@"', "sh"]


@dataclass
class Arm:
    name: str
    launcher: Sequence[str | Path]
    command: Sequence[str | Path]


@dataclass
class Run:
    arm: Arm
    directory: Path
    process: subprocess.Popen[bytes]
    pidfd: int
    seconds: float = 0
    cpu_seconds: float = 0
    turns: int = 0

    def peak_bytes(self) -> int:
        """Of its largest process."""
        return int((self.directory / "peak").read_text()) * 1024

    def output(self) -> bytes:
        return (self.directory / "stdout").read_bytes()

    def failure(self, what: str) -> RuntimeError:
        said = (self.directory / "stderr").read_text(errors="replace")[-2000:]
        return RuntimeError(f"{self.arm.command[0]} {what}, in the arm {self.arm.name}\n{said}")


@contextmanager
def at_starting_line(arm: Arm, directory: Path) -> Iterator[Run]:
    directory.mkdir(exist_ok=True)
    with open(directory / "stdout", "w") as stdout, open(directory / "stderr", "w") as stderr:
        process = subprocess.Popen(
            [*arm.launcher, *STARTING_LINE, *arm.command],
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            cwd=directory,
            process_group=0,
        )
    run = Run(arm, directory, process, os.pidfd_open(process.pid))
    try:
        event = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if not event or event.si_code != os.CLD_STOPPED:
            raise run.failure("did not start")
        run.cpu_seconds = -int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9
        yield run
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        os.close(run.pidfd)


@contextmanager
def on_one_cpu() -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def take_turn(run: Run) -> None:
    started = time.perf_counter()
    os.killpg(run.process.pid, signal.SIGCONT)
    has_ended = select.select([run.pidfd], [], [], TURN_SECONDS)[0]
    os.killpg(run.process.pid, signal.SIGSTOP)
    run.seconds += time.perf_counter() - started
    run.turns += 1
    if has_ended:
        _, status, usage = os.wait4(run.process.pid, 0)
        run.cpu_seconds += usage.ru_utime + usage.ru_stime
        run.process.returncode = os.waitstatus_to_exitcode(status)
        if status:
            raise run.failure(f"exited with status {run.process.returncode}")
    if run.seconds > LONGEST_RUN_SECONDS:
        raise run.failure("hangs")


def run_round(arms: list[Arm], directory: Path, after_turn: Callable[[Run], None]) -> list[Run]:
    """The finished runs, in the order of ARMS."""
    with ExitStack() as stack:
        started = {
            arm.name: stack.enter_context(at_starting_line(arm, directory / arm.name))
            for arm in random.sample(arms, len(arms))
        }
        runs = [started[arm.name] for arm in arms]
        while waiting := [run for run in runs if run.process.returncode is None]:
            for run in random.sample(waiting, len(waiting)):
                take_turn(run)
                after_turn(run)
    return runs
