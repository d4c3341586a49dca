"""A profile by perf, in a folder that also takes its cache of build ids."""

from .commands import run


def record_profile(directory, pid, *while_running):
    record = "perf", "record", "-operf.data", "-ecpu-clock:u", f"-p{pid}", "--", *while_running
    run(*record, cwd=directory, env={"HOME": directory})


def profiled_functions(directory):
    report = "perf", "report", "-iperf.data", "--stdio", "--sort=sym"
    return run(*report, cwd=directory, env={"HOME": directory}).stdout
