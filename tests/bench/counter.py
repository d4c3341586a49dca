"""Counting instruction-TLB misses, where the machine can."""

import ctypes
import os
import platform
import struct

PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}[platform.machine()]
ITLB_READ_MISSES = 3, 4 | 1 << 16  # the type and config of a perf_event_attr
INHERIT, USER_ONLY = 1 << 1, 1 << 5 | 1 << 6
CLOSE_ON_EXEC = 8


class Counter:
    """Counts for a process, and for the children that it starts from now on."""

    def __init__(self, pid: int, event: tuple[int, int] = ITLB_READ_MISSES) -> None:
        attributes = struct.pack("IIQ24xQ16x", event[0], 64, event[1], INHERIT | USER_ONLY)
        numbers = map(ctypes.c_long, (pid, -1, -1, CLOSE_ON_EXEC))
        self.fd: int = ctypes.CDLL(None).syscall(PERF_EVENT_OPEN, attributes, *numbers)

    def finish(self, repeat: int = 1) -> float | None:
        """The count for each of REPEAT runs, or None if the machine has no such counter."""
        if self.fd < 0:
            return None
        count: int = struct.unpack("Q", os.read(self.fd, 8))[0]
        os.close(self.fd)
        return count / repeat
