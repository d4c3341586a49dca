import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.deadline"]

from support.commands import INPUTS, need, need_file, run  # noqa: E402
from support.guest import Guest  # noqa: E402
from support.machine import need_method  # noqa: E402
from support.packages import package  # noqa: E402
from support.postgres import Postgres  # noqa: E402
from support.programs import CACHE, helper, link  # noqa: E402
from support.services import BIG, Service, traces  # noqa: E402
from support.systemd import SystemdGuest  # noqa: E402


def pytest_collection_modifyitems(items):
    """The guest with systemd keeps one worker busy for longest, so it begins first."""
    items.sort(key=lambda item: not item.get_closest_marker("systemd"))


@pytest.fixture
def tmp_path(tmp_path):
    """Padded programs are large, so they go as soon as their test is over."""
    yield tmp_path
    shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture(params=["file", "copy"])
def method(request):
    need_method(request.param)
    return request.param


@pytest.fixture
def program(tmp_path):
    """The big program with the stub, freshly linked."""
    return link(tmp_path / "program")


@pytest.fixture
def launch():
    """launch(CONDITION...) is a command prefix. See fixtures/launch.c."""

    def prefix(*conditions):
        command = [helper("launch"), *conditions, "--"]
        if "mdwe" in conditions and run(command[0], "mdwe", "--", "true", status=None).returncode:
            pytest.skip("this kernel has no PR_SET_MDWE")
        return command

    return prefix


@pytest.fixture
def go_env():
    need("go")
    return {
        "GOCACHE": CACHE / "go",
        "GOPATH": CACHE / "gopath",
        "CGO_ENABLED": 0,
        "GOFLAGS": "-buildvcs=false",
    }


@pytest.fixture
def public():
    """A folder that other users can reach, as tmp_path is not."""
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture
def postgres():
    server = Postgres(need_file("postgresql", INPUTS))
    yield server
    server.remove()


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
