import pytest

from support.commands import INPUTS, need_file
from support.postgres import Postgres


@pytest.fixture
def postgres():
    server = Postgres(need_file("postgresql", INPUTS))
    yield server
    server.remove()
