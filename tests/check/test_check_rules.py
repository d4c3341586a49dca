"""hugealign-check's verdicts."""

import pytest

from support.commands import HUGE, MIB, check, need, run, tool
from support.programs import (
    LINKERS,
    link,
    link_flags,
    link_library_with_text_relocation,
    use_linker,
)
from support.synthetic import (
    PT_GNU_RELRO,
    R,
    RW,
    RX,
    good_layout,
    remove_section_headers,
    segment,
    write_elf,
)
from support.witness import code_segments, segments, window_kinds

pytestmark = [pytest.mark.quick, pytest.mark.tools]
MAX_PAGE = "-Wl,-z,max-page-size=0x200000"
COMMON_PAGE = "-Wl,-z,common-page-size=0x200000"


def expected_rules(path):
    loads, (code,) = segments(path), code_segments(path)
    windows = [(at, w) for at, w in window_kinds(loads).items() if w[0] != "stray"]
    start, (kind, _) = windows[-1]
    offset = start - code.p_vaddr + code.p_offset
    shared_in_file = kind != "code" and any(
        s != code and offset <= s.p_offset < offset + HUGE for s in loads
    )
    broken = {
        "load-align": loads[0].p_vaddr == 0 and max(s.p_align for s in loads) < HUGE,
        "text-start": code.p_vaddr % HUGE or code.p_offset % HUGE,
        "text-tail": kind in ("mixed", "blocked") or shared_in_file,
    }
    return {rule for rule, holds in broken.items() if holds}


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("flags", [[], ["-no-pie"], [MAX_PAGE]], ids=["pie", "fixed", "max-page"])
def test_links_without_the_recipe(tmp_path, linker, flags):
    path = link(tmp_path / "p", *flags, linker=linker, aligned=False)
    entry = check(path)
    assert entry["rules"] == expected_rules(path)
    # bfd separates code by default, which makes max-page-size nearly the whole recipe.
    assert entry["ok"] == (linker == "bfd" and flags == [MAX_PAGE])


def test_patched_file_is_pointed_to_its_gate(tmp_path):
    run(tool("patch"), "--in-place", link(tmp_path / "p", linker="lld", aligned=False))
    (fix,) = {finding["fix"] for finding in check(tmp_path / "p")["findings"]}
    assert fix.startswith("gate a patched file with --min-coverage, or link (lld) with: ")


def test_broken_relro_of_lld_14(tmp_path):
    path = link(tmp_path / "p", COMMON_PAGE, linker="lld-14")
    assert "cannot apply additional memory protection" in run(path, status=127).stderr
    (finding,) = check(path)["findings"]
    assert finding["rule"] == "relro"


def test_text_relocations(tmp_path):
    library = link_library_with_text_relocation(tmp_path / "l.so")
    assert "TEXTREL" in run("readelf", "-d", library).stdout
    assert check(library)["rules"] == {"textrel"}


@pytest.mark.parametrize("linker", LINKERS)
def test_flags_on_a_small_helper_draw_a_warning(tmp_path, linker):
    run(
        "gcc",
        "-xc",
        "-",
        "-xnone",
        *use_linker(linker),
        *link_flags(linker),
        "-o",
        tmp_path / "p",
        input="int main(void) { return 0; }",
    )
    entry = check(tmp_path / "p")
    assert entry["ok"]
    assert [(f["rule"], f["severity"]) for f in entry["findings"]] == [("small-text", "warning")]


def test_stub_is_found_without_section_headers(program):
    remove_section_headers(program)
    entry = check(program, "--require-stub")
    assert (entry["findings"], entry["coverage"], entry["options"]) == ([], 1, "")


@pytest.mark.parametrize("bits, order, machine", [(32, "<", 3), (32, ">", 20), (64, ">", 22)])
def test_any_class_and_byte_order(tmp_path, bits, order, machine):
    layout = good_layout()
    assert check(write_elf(tmp_path / "good", layout, bits, order, machine))["findings"] == []
    layout[1] = segment(RX, HUGE + 0x1000, 2 * HUGE - 0x1000)
    path = write_elf(tmp_path / "bad", layout, bits, order, machine)
    assert code_segments(path)[0].p_vaddr == 0x201000
    (finding,) = check(path)["findings"]
    assert finding["rule"] == "text-start" and "0x201000" in finding["message"]


def test_real_file_of_another_architecture(tmp_path):
    need("clang", "ld.lld")
    run(
        "clang",
        "--target=powerpc-linux-gnu",
        "-fuse-ld=lld",
        "-nostdlib",
        "-shared",
        "-fPIC",
        "-xc",
        "-",
        "-o",
        tmp_path / "l.so",
        input="int f(void) { return 1; }",
    )
    assert check(tmp_path / "l.so")["rules"] == {"load-align", "text-start"}


HEAD, DATA = segment(R, 0, 0x1000), segment(RW, 4 * HUGE, 0x1000)
TAIL = 2 * HUGE + MIB


@pytest.mark.parametrize(
    "layout, rule, words",
    [
        ([segment(R, 0x1000, 1), segment(RX, HUGE, 2 * HUGE), DATA], "load-align", "is at 0x1000"),
        (
            [HEAD, segment(RX, HUGE, 3 * MIB), segment(R, TAIL, 1), DATA],
            "text-tail",
            "shared with read-only segment 2 at 0x500000",
        ),
        (
            [HEAD, segment(RX, HUGE, 3 * MIB), segment(RW, TAIL + HUGE, 1, TAIL)],
            "text-tail",
            "shared in the file with writable segment 2 at offset 0x500000",
        ),
        (
            [HEAD, segment(RX, HUGE, 3 * MIB), segment(RW, 4 * HUGE, 1, 0)],
            "text-tail",
            "end inside it",
        ),
        (
            good_layout()[:2] + [segment(RW, 4 * HUGE, 1, 3 * HUGE + 0x1000)],
            "congruence",
            "0x601000",
        ),
        (
            good_layout() + [segment(R, 3 * HUGE, 0x3000, kind=PT_GNU_RELRO)],
            "relro",
            "maps 0x601000",
        ),
        (
            good_layout()[:2] + [segment(RW, 3 * HUGE, 1, align=0x1000)],
            "mixed-align",
            "from 0x1000",
        ),
    ],
)
def test_one_rule_alone(tmp_path, layout, rule, words):
    path = write_elf(tmp_path / "f", layout)
    entry = check(path)
    (finding,) = entry["findings"]
    assert finding["rule"] == rule and words in finding["message"] and finding["fix"]
    assert entry["ok"] == (rule == "mixed-align")
    assert check(path, "--ignore", rule)["findings"] == []


def test_stray_window_is_no_error(tmp_path):
    layout = [HEAD, segment(RX, HUGE, HUGE + 4095), segment(R, 2 * HUGE + 4096, 1), DATA]
    entry = check(write_elf(tmp_path / "f", layout))
    assert (entry["findings"], entry["coverage"]) == ([], 1)


@pytest.fixture
def half_mixed(tmp_path):
    layout = [segment(R, 0, MIB), segment(RX, MIB, 4 * MIB), segment(R, 5 * MIB, 2 * MIB), DATA]
    return write_elf(tmp_path / "f", layout)


def test_threshold_replaces_the_layout_rules(half_mixed):
    assert check(half_mixed)["rules"] == {"text-start", "text-tail"}
    assert check(half_mixed, "--min-coverage=50")["findings"] == []
    assert check(half_mixed, "--min-coverage=50.1")["rules"] == {"min-coverage"}
    assert check(half_mixed, "--min-coverage=100", "--widen")["coverage"] == 1


def test_map(half_mixed):
    assert run(tool("check"), "--map", "--min-coverage=0", half_mixed).stdout.splitlines()[2:] == [
        "           0x0 |rrrrrrrrrrrrrrrr################| mixed",
        "      0x200000 |################################| code",
        "      0x400000 |################rrrrrrrrrrrrrrrr| mixed",
    ]
