"""The ratios against small pages, as SVG."""

from xml.sax.saxutils import escape

from results import Row

# Their ratios are far from 1, and would squeeze the others.
LEFT_OUT = ("chain", "syscalls", "startup")


def as_svg(all_rows: list[Row]) -> str:
    rows = [row for row in all_rows if row.arm != "small" and row.workload not in LEFT_OUT]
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
        colour = "#1f6fb4" if row.arm != "control" else "#777"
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
