import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.deadline"]

from support.commands import need, run  # noqa: E402
from support.machine import need_method  # noqa: E402
from support.programs import CACHE, helper, link  # noqa: E402


def pytest_collection_modifyitems(items):
    """The guest with systemd keeps one worker busy for longest, so it begins first."""
    items.sort(key=lambda item: item.path.parent.name != "systemd")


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
