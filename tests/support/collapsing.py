"""What the tests of hugealign-collapse share."""

import contextlib
import subprocess
from pathlib import Path

import pytest

from .commands import need_root, tool
from .machine import need_method
from .programs import helper
from .witness import parse_smaps, smaps_of


def need_small_pages():
    need_method("copy")
    if "[always]" in Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text():
        pytest.skip("THP is set to always, so nothing stays small; a guest tests that")


def need_collapse():
    need_root()
    need_small_pages()


def holder(*flags):
    return helper("holder", "gcc", "-pthread", *flags)


def total(pid, key):
    return sum(m.sizes[key] for m in parse_smaps(smaps_of(pid)))


def huge_share(pid):
    return total(pid, "AnonHugePages") / total(pid, "Anonymous")


@contextlib.contextmanager
def watching(*arguments):
    command = [tool("collapse"), "--watch", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            yield watcher
        finally:
            watcher.terminate()
