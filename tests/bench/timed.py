"""A workload that is the time of one command."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

from arms import Arm, confirm, output_of
from copies import Copies, large_ones, libraries_of, private_directories
from counter import Counter
from turns import held, run_in_turns, run_one_by_one
from workload import SOURCES, Bench, Sample, Workload


class Command:
    """A command whose program and libraries are each arm's own copies, if they have much code."""

    def __init__(self, bench: Bench, words: list[str]) -> None:
        found = shutil.which(words[0])
        if not found:
            hint = ": set variables in front of tests/bench/run" if "=" in words[0] else ""
            raise ValueError(f"there is no program {words[0]}{hint}")
        self.program, self.arguments = Path(found).absolute(), words[1:]
        needed = libraries_of(self.program)
        self.libraries = large_ones(needed)
        self.own_program = large_ones({self.program.name: self.program})
        if not self.libraries and not self.own_program:
            raise ValueError(
                f"{words[0]} and its libraries each have less than 2 MiB of code, so there is"
                " nothing to gain. If it is a script or a launcher, name the program that it starts"
            )
        self.search = private_directories(needed) if self.own_program else []
        self.copies = Copies(self.libraries | self.own_program, bench.directory)
        self.homes = {arm.name: bench.directory / "arms" / arm.name for arm in bench.arms}
        for home in self.homes.values():
            home.mkdir(parents=True)

    def renew(self, arms: list[Arm]) -> None:
        self.copies.renew([(arm, self.homes[arm.name]) for arm in arms])

    def words(self, arm: Arm) -> list[str]:
        program = self.homes[arm.name] / self.program.name if self.own_program else self.program
        return [str(program), *self.arguments]

    def env(self, arm: Arm, preload_variable: str) -> dict[str, str]:
        env = os.environ | arm.env | ({preload_variable: str(arm.preload)} if arm.preload else {})
        if self.libraries or self.search:
            search = [str(self.homes[arm.name]), *self.search, env.get("LD_LIBRARY_PATH", "")]
            env["LD_LIBRARY_PATH"] = ":".join(search).rstrip(":")
        return env


def timed_command(
    bench: Bench, words: list[str], repeat: int = 1, in_turns: bool = False
) -> Workload:
    """IN_TURNS suits only a command that never waits, since it then counts CPU time."""
    stopwatch = bench.directory / "stopwatch"
    output_of("cc", "-O2", SOURCES / "stopwatch.c", "-o", stopwatch)
    command = Command(bench, words)
    title = words[0] + (", run from a copy in another directory" if command.own_program else "")

    def sample(arm: Arm, report: str, counter: Counter) -> Sample:
        wall_ns, cpu_ns = map(int, report.partition("\n")[0].split())
        huge = confirm(arm, report, bench.directory)
        return Sample((cpu_ns if in_turns else wall_ns) / 1e6, huge, counter.finish(repeat))

    def run_all(arms: list[Arm]) -> list[Sample]:
        with ExitStack() as stack:
            runners = [
                stack.enter_context(
                    held(
                        [stopwatch, str(repeat), *command.words(arm)],
                        command.env(arm, "STOPWATCH_PRELOAD"),
                    )
                )
                for arm in arms
            ]
            counters = [Counter(runner.process.pid) for runner in runners]
            (run_in_turns if in_turns else run_one_by_one)(runners)
            reports = [
                runner.output(f"{title}, in the arm {arm.name},")
                for arm, runner in zip(arms, runners)
            ]
        return list(map(sample, arms, reports, counters))

    def run_round(arms: list[Arm]) -> list[Sample]:
        command.renew(arms)
        run_all(arms)  # fills the page cache, with huge pages in the file arms
        return run_all(arms)

    return Workload("ms", bench.arms, run_round)
