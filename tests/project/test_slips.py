"""A common slip on the command line gets a message that names it."""

import pytest

from support.commands import run, tool

pytestmark = pytest.mark.tools


@pytest.mark.parametrize("writer", ["patch", "order"])
def test_short_option_with_an_equals_sign(tmp_path, writer):
    done = run(tool(writer), "/bin/sh", "-o=out", cwd=tmp_path, status=2)
    assert "write a space" in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "command, cause",
    [
        ("./crlf", "CRLF"),
        ("ls -l", "words separately"),
        ("A=1", "Set variables"),
        ("./no", "No such"),
    ],
)
def test_command_that_cannot_be_found(tmp_path, command, cause):
    (tmp_path / "crlf").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    (tmp_path / "crlf").chmod(0o755)
    assert cause in run(tool("run"), command, cwd=tmp_path, status=127).stderr


def test_list_of_functions_must_be_text(tmp_path):
    done = run(tool("flags"), "--order=/bin/sh", "--", "gcc", cwd=tmp_path, status=2)
    assert "it is not text" in done.stderr
