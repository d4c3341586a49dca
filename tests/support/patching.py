"""Patching a file, and judging the result without hugealign."""

import re

import pytest

from .commands import MIB, need, run, tool_json
from .witness import sections, segments

MOVABLE = re.compile(r"\.interp|\.note\..*|\.(gnu\.)?hash|\.dyn(sym|str|amic)|\.gnu\.version.*")


def lint(path):
    """eu-elflint's complaints, less the numbers that patching changes."""
    done = run("eu-elflint", "--gnu-ld", "--quiet", path, status=None)
    # For a note that it cannot read, it gives whichever error libelf had last.
    varying = r" *(0x\w+|\d+)|(?<=content of note section).*"
    return {re.sub(varying, "", line) for line in done.stdout.splitlines()}


def assert_grew_little(source, output):
    """Nearly all of the growth is a hole, in front of the stub."""
    assert output.stat().st_size <= source.stat().st_size + 6 * MIB
    assert output.stat().st_blocks * 512 <= source.stat().st_size + 2 * MIB


def patch(source, *options, output=None):
    """Returns the output's path and the report, after checking what must never change."""
    need("eu-elflint")
    output = output or source.with_name(source.name + ".huge")
    report = tool_json("patch", source, "-o", output, *options)
    assert not lint(output) - lint(source)

    places = {(s.p_vaddr, s.p_flags) for s in segments(output)}
    assert {(s.p_vaddr, s.p_flags) for s in segments(source)} <= places
    assert min(places)[0] == segments(source)[0].p_vaddr
    after = sections(output)
    for name, before in sections(source).items():
        assert MOVABLE.fullmatch(name) or after[name].sh_addr == before.sh_addr, name
    return output, report


def assert_as_predicted(code, report):
    """The witness also counts stray code, which is under a page at each end."""
    assert code.coverage == pytest.approx(report["coverage_after"], abs=8192 / code.size)
