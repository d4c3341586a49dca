"""Recording programs, and seeing by nm where an order has put their functions."""

import re
import shlex

from .commands import need, run, tool
from .programs import use_linker


def addresses(path):
    table = {}
    for address, name in re.findall(r"^(\w+) [tTwW] (.*)", run("nm", path).stdout, re.M):
        table.setdefault(name, []).append(int(address, 16))
    return table


def in_hot_range(path):
    """By nm alone."""
    table = addresses(path)
    (start,), (end,) = table["hugealign_hot_start"], table["hugealign_hot_end"]
    return {name for name, places in table.items() if all(start < at < end for at in places)}


def flags_for(directory, name, linker, *options):
    """The link arguments for the list of that name in DIRECTORY."""
    command = *options, "--order", name, "--", "gcc", *use_linker(linker)
    return shlex.split(run(tool("flags"), *command, cwd=directory).stdout)


def record(directory, *command, name="perf.data", frequency=4000, options=()):
    need("perf")
    options = "-e", "cpu-clock:u", "-F", frequency, "-o", directory / name, *options
    run("perf", "record", *options, "--", *command, env={"HOME": directory})
    return directory / name


def lines_of(path):
    """From each name in a list to the other words of its line."""
    lines = [line.split() for line in path.read_text().splitlines() if line[0] != "#"]
    return {name: words for name, *words in lines}
