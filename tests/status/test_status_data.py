"""What hugealign-status says of heap and shared memory, and its gates for them."""

import sys

import pytest

from support.collapsing import holder, need_small_pages
from support.commands import MIB, run, running, tool, tool_json
from support.witness import parse_smaps, smaps_of

pytestmark = pytest.mark.tools
HEAP = tool("run"), "--heap"
SHARED = tool("run"), "--shared"


@pytest.fixture(autouse=True)
def huge_pages_only_on_advice():
    need_small_pages()


def small_by_cause(pid, kind):
    """It must account for every small byte."""
    entry = tool_json("status", pid)["processes"][0][kind]
    small = {part["cause"]: part["bytes"] for part in entry["small"]}
    assert sum(small.values()) == entry["resident_bytes"] - entry["huge_bytes"]
    return small


@pytest.mark.parametrize(
    "through, steps, kind, cause",
    [
        ([], "plain", "heap", "not-advised"),
        ([], "gap", "heap", "not-advised"),
        (SHARED, "plain", "heap", "not-advised"),
        (HEAP, "plain", "heap", "out-of-reach"),
        (HEAP, "title plain", "heap", "out-of-reach"),
        ([], "refused", "heap", "turned-off"),
        (HEAP, "disable malloc", "heap", "turned-off"),
        (HEAP, "pieces", "heap", "small-pieces"),
        (HEAP, "stack", "heap", "stacks"),
        ([], "advised split", "heap", "not-granted"),
        ([], "plain purged", "heap", "sparse"),
        ([], "plain lazily-freed", "heap", "sparse"),
        ([], "plain workers", "heap", "copy-on-write"),
        ([], "shared", "shared_memory", "not-advised"),
        ([], "disable shared", "shared_memory", "turned-off"),
        (SHARED, "file", "shared_memory", "in-a-file"),
    ],
)
def test_cause(through, steps, kind, cause):
    with running(*through, holder(), *steps.split()) as process:
        entry = tool_json("status", process.pid)["processes"][0][kind]
        small = small_by_cause(process.pid, kind)
        text = run(tool("status"), process.pid).stdout
        gate = "--min-heap=50" if kind == "heap" else "--min-shared=50"
        complaint = run(tool("status"), gate, process.pid, status=1).stderr
    assert small[cause] >= 56 * MIB, small
    (reason,) = [part["reason"] for part in entry["small"] if part["cause"] == cause]
    assert reason in text and reason in complaint and "below 50%" in complaint
    if kind == "heap":
        is_dense = cause in ("not-advised", "out-of-reach", "not-granted")
        assert (entry["dense_bytes"] >= 56 * MIB) == is_dense
        assert (f"hugealign-collapse {process.pid}\n" in text) == is_dense
    if cause == "turned-off":
        assert ("our library" in reason) == (through == HEAP)


def test_children_are_added_up():
    with running("sh", "-c", '"$0" advised workers; :', holder()) as process:
        report = tool_json("status", "--children", process.pid)
        assert "9 descendants" in run(tool("status"), process.pid).stdout
        assert "all: 10 processes" in run(tool("status"), "--children", process.pid).stdout
    assert len(report["processes"]) == report["total"]["read_processes"] == 10
    assert report["total"]["heap"]["huge_bytes"] == pytest.approx(64 * MIB, abs=3 * MIB)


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
