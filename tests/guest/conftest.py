import pytest

from support.guest import Guest


@pytest.fixture(scope="session")
def booted():
    guests = {}
    yield guests
    for guest in guests.values():
        guest.stop()


@pytest.fixture
def guest(request, booted):
    if request.param not in booted:
        booted[request.param] = Guest(request.param)
    return booted[request.param]
