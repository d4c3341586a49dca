"""No wait in these tests can hold up a run for good."""

import signal
import sys

import pytest

from support.commands import TOP, run

pytestmark = pytest.mark.quick

WAITS_TWICE = """
import threading

def test_waits():
    try:
        threading.Event().wait()
    finally:
        threading.Event().wait()
"""


def test_this_run_has_a_deadline():
    assert signal.getitimer(signal.ITIMER_REAL)[0] > 0


def test_wait_and_the_wait_in_its_clean_up_both_end(tmp_path):
    (tmp_path / "test_waits.py").write_text(WAITS_TWICE)
    command = sys.executable, "-m", "pytest", "-p", "support.deadline", "-o", "deadline=1"
    done = run(*command, status=1, timeout=60, cwd=tmp_path, env={"PYTHONPATH": TOP / "tests"})
    assert "still waiting after 1 s" in done.stdout
