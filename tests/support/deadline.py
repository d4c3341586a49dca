"""A pytest plug-in that ends any wait: each set-up, test and tear-down has a deadline."""

import signal

import pytest


def pytest_addoption(parser):
    parser.addini("deadline", "seconds for each phase of a test", default="900")


def pytest_configure(config):
    config.addinivalue_line("markers", "deadline(seconds): for a test that builds a large program")


@pytest.hookimpl(hookwrapper=True)
def phase_with_deadline(item):
    own = item.get_closest_marker("deadline")
    seconds = float(own.args[0] if own else item.config.getini("deadline"))
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"still waiting after {seconds:g} s"))
    # The alarm repeats, since cleaning up may wait for the same process again.
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds / 10)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = phase_with_deadline
