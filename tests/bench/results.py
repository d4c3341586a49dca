"""The arms of hugealign-bench's report, as rows."""

from dataclasses import dataclass

LEGEND = """\
small and control are alike, on small pages. Trust no ratio that is within the control's interval.
workload arm                    median huge code  speed [95% interval] against small"""


@dataclass
class Row:
    workload: str
    arm: str
    ratio: float
    low: float
    high: float
    seconds: float
    huge_mib: float
    rounds: int


def as_text(row: Row) -> str:
    return (
        f"{row.workload:8} {row.arm:20} {row.seconds:6.3f} s {row.huge_mib:5.0f} MiB"
        f"  {row.ratio:.3f} [{row.low:.3f}, {row.high:.3f}] in {row.rounds} rounds"
    )
