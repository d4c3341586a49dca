"""The state of the machine's free memory, which decides what a new huge page costs."""

import mmap
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from support.commands import HUGE
from workload import compiled, progress

PAUSE_SECONDS = 3  # free page reporting starts 2 seconds after a page is freed


@dataclass
class Condition:
    name: str
    crowd: subprocess.Popen[bytes] | None = None

    def before_start(self) -> None:
        if self.name == "cold":
            time.sleep(PAUSE_SECONDS)
        elif self.crowd:
            self.fragment()

    def fragment(self) -> int:
        """Needed anew each time, since the huge pages that a run has freed stay whole."""
        assert self.crowd and self.crowd.stdin and self.crowd.stdout
        with suppress(BrokenPipeError, ValueError):
            self.crowd.stdin.write(b"\n")
            return int(self.crowd.stdout.readline())
        raise RuntimeError("the crowd has ended, since memory ran short. Choose fewer arms")

    def before_growth(self, size: int) -> None:
        """If warm, touches and frees the huge pages that the kernel will hand out next.

        A guest with a balloon gives free huge pages back to its host within seconds. Whoever takes
        one next pays for the host's 512 page faults, which no other machine would charge.
        """
        if self.name == "warm":
            with mmap.mmap(-1, size, mmap.MAP_PRIVATE) as memory:
                memory.madvise(mmap.MADV_HUGEPAGE)
                for at in range(0, size, HUGE):
                    memory[at] = 1


@contextmanager
def in_condition(name: str, crowd_mib: int | None) -> Iterator[Condition]:
    if name != "crowded":
        yield Condition(name)
        return
    command = [str(word) for word in (compiled("crowd"), crowd_mib) if word]
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as crowd:
        condition = Condition(name, crowd)
        progress(f"the crowd took {condition.fragment()} MiB, and gave back an eighth")
        progress(f"free blocks of 1, 2, 4... pages:\n{Path('/proc/buddyinfo').read_text()}")
        yield condition
