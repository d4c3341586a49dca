"""Debian's needrestart, with its default settings, only listing what it finds."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from .commands import INPUTS, need_file, need_root, run


@contextmanager
def watched_directory():
    """needrestart ignores files in temporary directories, where the source tree may be."""
    need_root()
    is_ignored = any(map(INPUTS.parent.resolve().is_relative_to, ("/tmp", "/var/tmp", "/run")))
    with tempfile.TemporaryDirectory(dir="/var/cache" if is_ignored else INPUTS.parent) as name:
        yield Path(name).resolve()


def flagged_by_needrestart(pid):
    home = need_file("needrestart", INPUTS)
    settings = home / "etc/needrestart/needrestart.conf"
    done = run(
        *("perl", home / "usr/sbin/needrestart", "-c", settings, "-b", "-l", "-v", "-rl"),
        env={"PERL5LIB": home / "usr/share/perl5"},
        status=None,
    )
    assert "NEEDRESTART-VER" in done.stdout, done.stderr
    return f"#{pid} uses" in done.stderr
