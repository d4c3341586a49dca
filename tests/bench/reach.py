"""Whether a huge page takes one TLB entry. In a guest, only if the host's page is huge too."""

from arms import Arm, confirm, output_of
from support.witness import Mapping
from workload import SOURCES, Bench, Sample, Workload

ARGUMENTS = {"small": ["4096"], "control": ["4096"], "huge": ["4096", "huge"], "packed": ["64"]}


def has_huge_data(mappings: list[Mapping]) -> bool:
    return any(m.huge and not m.path for m in mappings)


def reach(bench: Bench) -> Workload:
    """If it does, the arm huge is as fast as packed, which touches only 4 small pages."""
    program = bench.directory / "reach"
    output_of("cc", "-O2", SOURCES / "reach.c", "-o", program)

    def sample(arm: Arm) -> Sample:
        nanoseconds, _, smaps = output_of(program, *ARGUMENTS[arm.name]).partition("\n")
        return Sample(float(nanoseconds), confirm(arm, smaps, bench.directory))

    arms = [
        Arm("small", set()),
        Arm("control", set()),
        Arm("huge", set(), against=("small", "packed"), proof=has_huge_data),
        Arm("packed", set()),
    ]
    return Workload("ns", arms, lambda order: list(map(sample, order)))
