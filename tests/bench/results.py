"""Paired ratios with intervals, and their text."""

import random
from dataclasses import dataclass
from statistics import median

from workload import Sample

LEGEND = """\
small and control are alike, on small pages; disk is untouched too, but read by the kernel.
Trust no ratio that is within the control's interval.
workload arm                    median huge code  ratio [95% interval]: above 1 is better"""


@dataclass
class Row:
    workload: str
    arm: str
    baseline: str
    ratio: float  # the baseline's value over the arm's: above 1 is better
    low: float
    high: float
    value: float
    unit: str
    huge_mib: float
    itlb_misses: float | None
    rounds: int


def compare(
    workload: str, unit: str, rounds: list[dict[str, Sample]], arm: str, baseline: str
) -> Row:
    """The median of the rounds' ratios, with a 95% bootstrap interval."""
    own = [samples[arm] for samples in rounds]
    ratios = [samples[baseline].value / samples[arm].value for samples in rounds]
    rng = random.Random(0)
    medians = sorted(median(rng.choices(ratios, k=len(ratios))) for _ in range(2000))
    misses = [s.itlb_misses for s in own if s.itlb_misses is not None]
    return Row(
        workload,
        arm,
        baseline,
        median(ratios),
        medians[50],
        medians[-51],
        median(s.value for s in own),
        unit,
        min(s.huge_bytes for s in own) / 2**20,
        median(misses) if misses else None,
        len(own),
    )


def as_text(row: Row) -> str:
    misses = "" if row.itlb_misses is None else f"  {row.itlb_misses:,.0f} iTLB misses"
    return (
        f"{row.workload:8} {row.arm:16} {row.value:8.2f} {row.unit:3} {row.huge_mib:5.0f} MiB"
        f"  {row.ratio:.3f} [{row.low:.3f}, {row.high:.3f}] against {row.baseline}{misses}"
    )
