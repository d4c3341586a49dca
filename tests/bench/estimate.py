"""The statistics of hugealign-bench, called in its own source."""

import ctypes
from functools import cache

from support.commands import TOP
from workload import Command, cached, output_of

SOURCE = TOP / "tools/programs/bench/estimate.c"


class Estimate(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_double) for name in ("speed", "low", "high")),
        ("rounds", ctypes.c_size_t),
    ]


@cache
def library() -> ctypes.CDLL:
    flags = "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{TOP}/tools"
    base = TOP / "tools/lib/base/memory.c"
    command: Command = ["cc", *flags, SOURCE, base, "-o"]
    place = cached("estimate", lambda place: output_of(*command, place / "estimate.so"), SOURCE)
    return ctypes.CDLL(str(place / "estimate.so"))


def estimate_speed(
    baseline: list[float], seconds: list[float]
) -> tuple[float, float | None, float | None]:
    """The speed against BASELINE, and its 95% interval if the rounds are enough for one."""
    function, array = library().estimate_speed, ctypes.c_double * len(seconds)
    function.restype = Estimate
    rounds, error = ctypes.c_size_t(len(seconds)), ctypes.c_double(0.05)
    found = function(array(*baseline), array(*seconds), rounds, error)
    return (found.speed, found.low, found.high) if found.low else (found.speed, None, None)
