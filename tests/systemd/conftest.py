import pytest

from support.packages import package
from support.programs import CACHE, link
from support.systemd import SystemdGuest


@pytest.fixture(scope="session")
def machine():
    """The guest, with the .deb installed, and fixtures/service.c as /usr/local/bin/big."""
    guest = SystemdGuest()
    try:
        deb, big = package("deb"), link(CACHE / "big", aligned=False, main="service.c")
        guest.run(f"dpkg -i /files/{deb.name}; install /files/big /usr/local/bin/", deb, big)
        yield guest
    finally:
        guest.stop()
