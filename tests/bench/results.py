"""What was measured of each arm, as rows."""

from dataclasses import dataclass

LEGEND = """\
small and control are alike, on small pages. Trust no ratio that is within the control's interval.
workload   arm                    median huge code peak memory  huge heap  speed [95% interval]"""


@dataclass
class Row:
    workload: str
    arm: str
    ratio: float  # speed against small pages, with its interval if there were enough rounds
    low: float | None
    high: float | None
    seconds: float
    huge_mib: float  # of code
    rounds: int
    peak_mib: float
    huge_heap_mib: float


def as_text(row: Row) -> str:
    interval = f" [{row.low:.3f}, {row.high:.3f}]" if row.high else ""
    return (
        f"{row.workload:10} {row.arm:20} {row.seconds:6.3f} s {row.huge_mib:5.0f} MiB"
        f" {row.peak_mib:7.1f} MiB {row.huge_heap_mib:6.0f} MiB"
        f"  {row.ratio:.3f}{interval} in {row.rounds} rounds"
    )
