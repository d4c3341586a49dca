"""clang and gcc's cc1plus: a compile, the start-up alone, and the memory of many starts."""

import subprocess
from contextlib import ExitStack

from arms import Arm, confirm, output_of
from support.commands import MIB
from support.witness import parse_smaps, smaps_of
from timed import Command, timed_command
from workload import Bench, Sample, Workload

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


def cc1plus_path() -> str:
    return output_of("g++", "-print-prog-name=cc1plus").strip()


def cxx_file(bench: Bench) -> str:
    (bench.directory / "a.cpp").write_text(CXX_SOURCE)
    return str(bench.directory / "a.cpp")


def clang(bench: Bench) -> Workload:
    command = ["clang++", "-O2", "-c", cxx_file(bench), "-o", "/dev/null"]
    return timed_command(bench, command, in_turns=True)


def cc1plus(bench: Bench) -> Workload:
    source = str(bench.directory / "a.ii")
    output_of("g++", "-E", cxx_file(bench), "-o", source)
    return timed_command(
        bench, [cc1plus_path(), "-quiet", "-O2", "-fpreprocessed", source, "-o", "-"], in_turns=True
    )


def startup(bench: Bench) -> Workload:
    return timed_command(
        bench, [cc1plus_path(), "-quiet", "-fpreprocessed", "/dev/null", "-o", "-"], repeat=10
    )


def memory(bench: Bench) -> Workload:
    """The Pss of the code of 20 compilers that wait for input."""
    command = Command(bench, [cc1plus_path(), "-quiet", "-fpreprocessed", "-o", "-"])
    command.renew(bench.arms)

    def start(arm: Arm, stack: ExitStack) -> int:
        process = subprocess.Popen(
            command.words(arm),
            env=command.env(arm, "LD_PRELOAD"),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        stack.enter_context(process)
        assert process.stdin
        process.stdin.write(b"\n" * MIB)  # more than a pipe holds, so it has started
        return process.pid

    def sample(arm: Arm) -> Sample:
        with ExitStack() as stack:
            pids = [start(arm, stack) for _ in range(20)]
            listings = list(map(smaps_of, pids))
        code = [
            m
            for smaps in listings
            for m in parse_smaps(smaps)
            if "x" in m.access and (str(bench.directory) in m.path or not m.path)
        ]
        huge = min(confirm(arm, smaps, bench.directory) for smaps in listings)
        return Sample(sum(m.sizes["Pss"] for m in code) / MIB, huge)

    return Workload("MiB", bench.arms, lambda arms: list(map(sample, arms)), varies=False)
