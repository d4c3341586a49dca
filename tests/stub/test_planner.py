"""Seeded random layouts: the planner against a model that lists every page."""

import random

import pytest

from support.commands import tool_json
from support.synthetic import R, RW, RX, segment, write_elf
from support.witness import PAGE, window_kinds

pytestmark = [pytest.mark.quick, pytest.mark.tools]
SIZE = 0x20000  # small windows make every coincidence likely


def near_a_boundary(rng, at_least):
    unit = rng.choice([1, PAGE, SIZE])
    nudge = rng.choice([0, 0, 1, PAGE - 1, PAGE, SIZE - PAGE, SIZE - 1, rng.randrange(3 * SIZE)])
    return -(-at_least // unit) * unit + nudge


def random_layout(rng, align):
    kinds = [rng.choice([R, RX, RX]) for _ in range(rng.randrange(1, 4))]
    kinds = rng.sample(kinds + [RX], len(kinds) + 1) + [RW] * rng.randrange(3)
    layout, address, distance = [], 0, 0
    for flags in kinds:
        end = near_a_boundary(rng, address + 1)
        layout.append(segment(flags, address, end - address, address - distance, align))
        address = near_a_boundary(rng, end)
        distance += rng.choice([0, 0, (address - end) // PAGE * PAGE])
    return layout


def coverage(layout, bias, eligible):
    windows = [w for w in window_kinds(layout, bias, SIZE).values() if w[0] != "stray"]
    return sum(size for kind, size in windows if kind in eligible) / (
        sum(w[1] for w in windows) or 1
    )


def judge_layouts(tmp_path, seed, count, align, *options):
    rng = random.Random(seed)
    layouts = [random_layout(rng, align) for _ in range(count)]
    paths = [write_elf(tmp_path / str(i), layout) for i, layout in enumerate(layouts)]
    report = tool_json("check", "--map", f"--page-size={SIZE}", *options, *paths, status=1)
    return zip(layouts, report["files"], strict=True)


@pytest.mark.parametrize("seed", range(4))
def test_windows_match_the_model(tmp_path, seed):
    widen = seed % 2
    kinds_seen = set()
    for layout, entry in judge_layouts(tmp_path, seed, 400, SIZE, *["--widen"] * widen):
        windows = {int(w["address"], 16): (w["kind"], w["code_bytes"]) for w in entry["windows"]}
        assert windows == window_kinds(layout, 0, SIZE), layout
        assert sum(w[1] for w in windows.values()) == sum(
            s.p_filesz for s in layout if s.p_flags == RX
        )
        eligible = ["code", "padded"] + ["mixed"] * widen
        assert entry["coverage"] == pytest.approx(coverage(layout, 0, eligible))
        kinds_seen |= {w[0] for w in windows.values()}
    assert len(kinds_seen) == 5


def test_one_file_mapping_keeps_every_byte_in_place(tmp_path):
    answers = set()
    for layout, entry in judge_layouts(tmp_path, 7, 600, SIZE):
        for w in (w for w in entry["windows"] if w["kind"] in ("code", "padded", "mixed")):
            start = int(w["address"], 16)
            inside = [
                s for s in layout if s.p_vaddr < start + SIZE and s.p_vaddr + s.p_memsz > start
            ]
            offsets = {start - s.p_vaddr + s.p_offset for s in inside}
            offset = min(offsets)
            intruders = [
                s
                for s in layout
                if s not in inside
                and w["kind"] != "code"
                and s.p_offset < offset + SIZE
                and s.p_offset + s.p_filesz > offset
            ]
            reaches = max(s.p_offset + s.p_filesz for s in layout) > offset + SIZE - PAGE
            expected = len(offsets) == 1 and offset % SIZE == 0 and reaches and not intruders
            assert w["from_file"] == expected, layout
            answers.add(expected)
    assert answers == {True, False}


def test_coverage_of_an_unaligned_file_holds_at_every_address(tmp_path):
    for layout, entry in judge_layouts(tmp_path, 11, 60, PAGE):
        worst = min(coverage(layout, bias, ["code", "padded"]) for bias in range(0, SIZE, PAGE))
        assert entry["coverage"] == pytest.approx(worst), layout
