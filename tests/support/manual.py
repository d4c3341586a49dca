"""Reading the manual, for the tests that hold it to the source and to real runs."""

import re

from .commands import TOP


def table_in(guide, first_heading):
    """The rows of cells, headings included, of the table that starts with FIRST_HEADING."""
    text = (TOP / "docs" / guide).read_text()
    (table,) = re.findall(rf"^\| {re.escape(first_heading)} \|.*?\n(?!\|)", text, re.M | re.S)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def section_of(page, section):
    text = (TOP / f"docs/man/{page}.scd").read_text().replace("\\_", "_")
    (found,) = re.findall(rf"^# {section}\n(.*?)(?=^# |\Z)", text, re.M | re.S)
    return found


def bold_words(text):
    return re.findall(r"\*([\w-]+)\*", text)


def terms_in(page, section):
    """The bold words that head an indented paragraph, in order."""
    return bold_words("".join(re.findall(r"^\*.*\n(?=\t)", section_of(page, section), re.M)))


def keys_of(report):
    """Every key, at any depth of a JSON value."""
    if isinstance(report, dict):
        return set(report) | keys_of(list(report.values()))
    return set().union(*map(keys_of, report)) if isinstance(report, list) else set()
