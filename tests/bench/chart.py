"""Speed and peak memory against small pages, side by side, as SVG."""

import math
from dataclasses import dataclass
from itertools import cycle
from xml.sax.saxutils import escape

from results import Row

# The first three have ratios far from 1, which would squeeze the others. The last has other arms.
LEFT_OUT = ("chain", "syscalls", "startup", "linked")
COLOURS = ("#999999", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
WIDTH, TOP, ARM_HEIGHT, GAP = 860, 84, 7, 12
MOST_TICKS = 9


@dataclass
class Axis:
    left: int
    width: int
    ticks: list[float]

    def x(self, ratio: float) -> float:
        share = (ratio - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.left + self.width * share, 1)


def axis_over(ratios: list[float], left: int, width: int) -> Axis:
    low, high = min([0.99, *ratios]), max([1.01, *ratios])
    steps = (0.02, 0.05, 0.1, 0.2, 0.5)
    step = next((s for s in steps if (high - low) / s < MOST_TICKS - 1), 1.0)
    numbers = range(math.floor(low / step), math.ceil(high / step) + 1)
    return Axis(left, width, [round(number * step, 2) for number in numbers])


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def panel(axis: Axis, title: str, bottom: int) -> list[str]:
    parts = [text(axis.left, TOP - 28, title, 'font-weight="bold"')]
    for tick in axis.ticks:
        colour = "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{axis.x(tick)} {TOP - 4}V{bottom}" stroke="{colour}"/>')
        for y in (TOP - 9, bottom + 14):
            parts.append(text(axis.x(tick), y, f"{tick:.2f}", 'text-anchor="middle"'))
    return parts


def legend(colours: dict[str, str]) -> list[str]:
    parts, x = [], 100
    for arm, colour in colours.items():
        parts += [f'<rect x="{x}" y="15" width="12" height="12" fill="{colour}"/>']
        parts += [text(x + 17, 25, arm)]
        x += 40 + 7 * len(arm)
    return parts


def bar(axis: Axis, ratio: float, y: int, colour: str) -> str:
    stroke = f'stroke="{colour}" stroke-width="{ARM_HEIGHT - 1}"'
    return f'<path d="M{axis.x(1)} {y}H{axis.x(ratio)}" {stroke}/>'


def interval_of(row: Row) -> tuple[float, float]:
    return row.low or row.ratio, row.high or row.ratio


def as_svg(all_rows: list[Row]) -> str:
    baselines = {row.workload: row for row in all_rows if row.arm == "small"}
    rows = [row for row in all_rows if row.arm != "small" and row.workload not in LEFT_OUT]
    growths = [row.peak_mib / baselines[row.workload].peak_mib for row in rows]
    colours = dict(zip(dict.fromkeys(row.arm for row in rows), cycle(COLOURS)))
    speed = axis_over([end for row in rows for end in interval_of(row)], 100, 430)
    memory = axis_over(growths, 580, 255)

    marks, y, workload = [], TOP, None
    for row, growth in zip(rows, growths):
        if row.workload != workload:
            marks.append(f'<path d="M10 {y}H{WIDTH - 10}" stroke="#eee"/>')
            y, workload = y + GAP, row.workload
            weight = 'font-weight="bold"' if workload == "mean" else ""
            marks.append(text(10, y + 14, workload, weight))
        low, high = interval_of(row)
        marks += [
            bar(speed, row.ratio, y, colours[row.arm]),
            f'<path d="M{speed.x(low)} {y}H{speed.x(high)}" stroke="#222"/>',
            bar(memory, growth, y, colours[row.arm]),
        ]
        y += ARM_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 24}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        *legend(colours),
        *panel(speed, "Speed against small pages (right is faster)", y),
        *panel(memory, "Peak memory (right is more)", y),
    ]
    return "\n".join([*parts, *marks, "</svg>\n"])
