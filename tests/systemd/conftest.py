import pytest

from support.packages import package
from support.programs import CACHE, link
from support.services import BIG, Service, traces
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


@pytest.fixture
def app(machine):
    """A stopped service. Afterwards all units of the test are gone, and nothing else is left."""
    app = Service(machine, "app.service").install(f"ExecStart={BIG}\nUser=daemon")
    app.run(f"install -D /files/big {BIG}")
    yield app
    app.run(
        """cd /etc/systemd/system
        echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
        systemctl stop 'app*'
        hugealign-service disable --all
        rm -rf app* /opt/app
        systemctl reset-failed 'app*'"""
    )
    assert traces(machine) == ""
