"""Paired ratios with intervals, as text, JSON and a chart."""

import random
from dataclasses import dataclass
from statistics import median
from xml.sax.saxutils import escape

from workloads import Sample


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
    workload: str, unit: str, samples: dict[str, list[Sample]], arm: str, baseline: str
) -> Row:
    """The median of the rounds' ratios, with a 95% bootstrap interval."""
    own = samples[arm]
    ratios = [base.value / sample.value for base, sample in zip(samples[baseline], own)]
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
        f"{row.workload:8} {row.arm:16} {row.value:8.2f} {row.unit:3} {row.huge_mib:4.0f} MiB huge"
        f"  {row.ratio:.3f} [{row.low:.3f}, {row.high:.3f}] against {row.baseline}{misses}"
    )


def as_svg(all_rows: list[Row]) -> str:
    rows = [
        row
        for row in all_rows
        if row.baseline == "small" != row.arm and row.workload not in ("startup", "memory")
    ]
    low, high = min([0.95] + [r.low for r in rows]), max([1.05] + [r.high for r in rows])
    bottom = 34 + 18 * len(rows)

    def x(ratio: float) -> str:
        return f"{210 + 420 * (ratio - low) / (high - low):.1f}"

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="18">Speed against small pages: median and 95% interval</text>',
        f'<path d="M{x(1)} 28V{bottom}" stroke="#999"/>',
    ]
    for i, row in enumerate(rows):
        y = 42 + 18 * i
        colour = "#1f6fb4" if row.arm.startswith(("file", "copy")) else "#777"
        first = i == 0 or rows[i - 1].workload != row.workload
        parts += [
            f'<text x="10" y="{y + 4}" font-weight="bold">{escape(row.workload)}</text>'
        ] * first
        parts += [
            f'<text x="85" y="{y + 4}">{escape(row.arm)}</text>',
            f'<path d="M{x(row.low)} {y}H{x(row.high)}" stroke="{colour}" stroke-width="2"/>',
            f'<circle cx="{x(row.ratio)}" cy="{y}" r="3.5" fill="{colour}"/>',
            f'<text x="650" y="{y + 4}">{row.ratio:.3f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
