import pytest

from support.arms import Host
from support.machine import need_method


@pytest.fixture
def eager():
    """For the tests that do not take it as a parameter."""
    return True


@pytest.fixture
def host(eager):
    need_method("copy")  # for MADV_COLLAPSE
    return Host(eager)
