"""Chains of direct jumps over shuffled pages: nothing but instruction fetch."""

import platform
import random

from support.programs import assembly_file
from workload import COPY, SOURCES, Bench, Workload, output_of

PAGES = 4000
PADDING = 2 << 20


def assembly(stops: int) -> str:
    """A chain over the first STOPS pages. Each jump is in a random cache line of its page."""
    rng = random.Random(1)
    order = [0, *rng.sample(range(1, stops), stops - 1)]
    jump = "jmp" if platform.machine() == "x86_64" else "b"
    steps = {page: f"{jump} .L{after}" for page, after in zip(order, order[1:])}
    # Behind padding, since the first window of an untouched program stays small.
    lines = [".globl chain, chain_end", f".zero {PADDING}", ".balign 4096", "chain:"]
    for page in range(PAGES):
        lines += [
            f".org chain + {page * 4096 + (page and rng.randrange(64) * 64)}",
            f".L{page}: {steps.get(page, 'ret')}",
        ]
    return "\n".join([*lines, "chain_end:", ".section .rodata", ".zero 2 << 20"])


def timed_chain(bench: Bench, stops: int, *arguments: str) -> Workload:
    program = bench.directory / "chain"
    source = assembly_file(program.with_suffix(".s"), assembly(stops))
    output_of("cc", "-O2", SOURCES / "chain_main.c", source, "-o", program)
    return Workload(["--turns", program, *arguments], {"copy": COPY, "handmade": "HANDMADE=1"})


def chain(bench: Bench) -> Workload:
    """Far more pages than a TLB holds: the best case for huge pages."""
    return timed_chain(bench, PAGES, "1500")


def syscalls(bench: Bench) -> Workload:
    """Few pages, and a system call after each lap: the worst case on some machines."""
    return timed_chain(bench, 128, "300000", "syscall")
