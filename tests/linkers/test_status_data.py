"""What hugealign-status says of heap and shared memory, and its gates for them."""

import sys
from pathlib import Path

import pytest

from support.commands import MIB, run, running, tool, tool_json
from support.machine import need_method
from support.programs import helper
from support.witness import parse_smaps, smaps_of

pytestmark = pytest.mark.tools
HEAP = tool("run"), "--heap"
SHARED = tool("run"), "--shared"


@pytest.fixture(autouse=True)
def huge_pages_only_on_advice():
    need_method("copy")
    if "[always]" in Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text():
        pytest.skip("transparent huge pages are set to always; a guest tests that")


def holder(*flags):
    return helper("holder", "gcc", "-pthread", *flags)


def small_by_cause(pid, kind):
    """It must account for every small byte."""
    entry = tool_json("status", pid)["processes"][0][kind]
    small = {part["cause"]: part["bytes"] for part in entry["small"]}
    assert sum(small.values()) == entry["resident_bytes"] - entry["huge_bytes"]
    return small


@pytest.mark.parametrize(
    "through, steps, kind, cause, words",
    [
        ([], "plain", "heap", "not-advised", "Try hugealign-run --code=none --heap"),
        (SHARED, "plain", "heap", "not-advised", "Try hugealign-run --code=none --heap"),
        (HEAP, "plain", "heap", "out-of-reach", "out of our reach"),
        ([], "refused", "heap", "turned-off", "the program has turned"),
        (HEAP, "disable malloc", "heap", "turned-off", "the program has turned"),
        (HEAP, "pieces", "heap", "small-pieces", "pieces too small"),
        (HEAP, "stack", "heap", "stacks", "stacks of threads"),
        ([], "advised split", "heap", "not-granted", "split since"),
        ([], "shared", "shared_memory", "not-advised", "Try hugealign-run --code=none --shared"),
        ([], "disable shared", "shared_memory", "turned-off", "the program has turned"),
        (SHARED, "file", "shared_memory", "in-a-file", "in a file"),
    ],
)
def test_cause(through, steps, kind, cause, words):
    with running(*through, holder(), *steps.split()) as process:
        small = small_by_cause(process.pid, kind)
        text = run(tool("status"), process.pid).stdout
        gate = "--min-heap=50" if kind == "heap" else "--min-shared=50"
        complaint = run(tool("status"), gate, process.pid, status=1).stderr
    assert small[cause] >= 56 * MIB, small
    assert words in text and words in complaint and "below 50%" in complaint


def test_static_program_is_out_of_reach():
    with running(holder("-static"), "malloc") as process:
        assert small_by_cause(process.pid, "heap")["out-of-reach"] >= 56 * MIB


def test_small_process_is_not_sent_to_the_launcher():
    script = "import sys; b = b'1' * (6 << 20); print('ready', flush=True); sys.stdin.read()"
    with running(sys.executable, "-IS", "-c", script) as process:
        small = small_by_cause(process.pid, "heap")
    assert "too-little" in small and "not-advised" not in small


@pytest.mark.parametrize(
    "through, step, gate", [([], "advised", "--min-heap"), (SHARED, "shared", "--min-shared")]
)
def test_gate_goes_by_smaps(through, step, gate):
    with running(*through, holder(), "pieces", "file", step) as process:
        assert sum(m.huge for m in parse_smaps(smaps_of(process.pid))) >= 62 * MIB
        run(tool("status"), gate, "45 %", process.pid)
        run(tool("status"), gate, "55", process.pid, status=1)


def test_gate_fails_a_named_process_that_has_no_shared_memory():
    with running(holder(), "advised") as process:
        done = run(tool("status"), "--min-shared=1", process.pid, status=1)
    assert "no shared memory" in done.stderr
