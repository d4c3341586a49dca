"""Running fixtures/allocate.c, and reading its smaps."""

from pathlib import Path
from types import SimpleNamespace

from .commands import BUILD
from .witness import parse_smaps

DATA_LIBRARY = BUILD / "tools/runtime/libhugealign-data.so"
LARGE = 200 << 10  # in KiB, as the fixture's sizes are


def is_always():
    return "[always]" in Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text()


def readings_in(output):
    """One for each step "smaps": the anonymous bytes, those that are huge, and the mappings."""
    readings = []
    for text in output.split("--\n")[:-1]:
        mappings = parse_smaps(text)
        anonymous = sum(m.sizes["Anonymous"] for m in mappings)
        huge = sum(m.sizes["AnonHugePages"] for m in mappings)
        readings.append(
            SimpleNamespace(
                anonymous=anonymous, huge=huge, share=huge / anonymous, mappings=mappings
            )
        )
    assert readings, output
    return readings
