"""Reading hugealign-status's metrics, and Prometheus's own checker."""

import re
import shutil

import pytest

from .commands import INPUTS, TOP, run


def promtool(*arguments, **options):
    path = shutil.which("promtool", path=INPUTS / "prometheus/usr/bin") or shutil.which("promtool")
    if not path:
        pytest.skip("promtool is not installed")
    return run(path, *arguments, **options)


def unit_series(text, unit):
    """{"missing_bytes code": 0, "processes read": 3, "enabled": 1, ...} for one unit."""
    pattern = rf'^hugealign_unit_(\w+)\{{unit="{re.escape(unit)}"(?:,\w+="(\w+)")?\}} (\d+)$'
    return {
        f"{name} {label}".strip(): int(value)
        for name, label, value in re.findall(pattern, text, re.M)
    }


def cause_names(*paths):
    """The names of the causes that these files under tools/ use."""
    names = dict(re.findall(r'X\((\w+), "(.*?)"', (TOP / "tools/lib/base/cause.h").read_text()))
    sources = "".join((TOP / "tools" / path).read_text() for path in paths)
    return {names[word] for word in re.findall(r"\bCAUSE_(\w+)", sources) if word in names}
