"""hugealign-status(1) has each cause, metric, alert and JSON key, and no others."""

import os
import re

import pytest

from support.commands import TOP, tool_json
from support.monitoring import cause_names

pytestmark = [pytest.mark.quick, pytest.mark.tools]
PAGE = (TOP / "docs/man/hugealign-status.1.scd").read_text()


def entries_under(heading, text=PAGE):
    """The bold names in the heads of a section's entries."""
    level = heading.split()[0]
    end = rf"^#{{1,{len(level)}}} |\Z"
    (section,) = re.findall(rf"^{heading}\n(.*?)(?={end})", text, re.M | re.S)
    heads = "".join(re.findall(r"^\*.*\n(?=\t)", section, re.M))
    return sorted(re.findall(r"\*([\w-]+)\*", heads))


def in_source(path, pattern):
    return sorted(re.findall(pattern, (TOP / "tools" / path).read_text()))


@pytest.mark.parametrize(
    "heading, path",
    [("# WHY CODE IS SMALL", "code_causes.c"), ("# WHY DATA IS SMALL", "data_account.c")],
)
def test_causes(heading, path):
    assert set(entries_under(heading)) == cause_names(f"lib/inspect/{path}")


def test_metrics():
    names = in_source("programs/status/metrics.c", r'X\((\w+), "')
    assert entries_under("# METRICS") == [f"hugealign_{name}" for name in names]


def test_alerts():
    rules = "programs/status/monitoring/alerts.yml"
    assert entries_under("# MONITORING") == in_source(rules, r"alert: (\w+)")


def test_json_keys():
    report = tool_json("status", os.getpid(), 4194305, status=2)
    process, gone = report["processes"]
    by_unit = tool_json("status", "--by=unit", "--children", os.getpid())
    for heading, entry in {
        "The report": report | by_unit,
        "A process": gone | process,
        "Data": process["heap"],
        "A part": process["heap"]["small"][0],
        "An object": process["objects"][0],
        "A window": process["objects"][0]["windows"][0],
        "A unit": by_unit["units"][0],
        "A unit's memory": by_unit["units"][0]["code"],
    }.items():
        assert entries_under(f"## {heading}") == sorted(entry), heading
