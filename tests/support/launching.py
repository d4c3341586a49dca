"""What the tests of hugealign-run share."""

import functools
import os
import re
import shutil
import time
from pathlib import Path

from .commands import BUILD, FIXTURES, run
from .programs import CACHE, compiled, copy_on_small_pages, link

NOBODY = 65534
AS_NOBODY = ["setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]


def untouched(path, *extra, build=link, **options):
    built = build(path.with_name("built"), compiled(FIXTURES / "rodata.c"), *extra, **options)
    return copy_on_small_pages(built, path)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@functools.cache
def public_launcher():
    """hugealign-run and its libraries where every user can reach them, as the build may not be."""
    tools = CACHE / "public/tools"
    (tools / "runtime").mkdir(parents=True)
    for library in (BUILD / "tools/runtime").glob("libhugealign-*.so"):
        shutil.copy(library, tools / "runtime")
    return Path(shutil.copy(BUILD / "tools/hugealign-run", tools))


def staging_device(pid):
    (device, *_) = re.findall(
        r" (0:\d+) .* - tmpfs hugealign ", Path(f"/proc/{pid}/mountinfo").read_text()
    )
    return device


def holders_of(device):
    found = run("sh", "-c", f"grep -ls ' {device} .* hugealign ' /proc/*/mountinfo", status=None)
    return [int(path.split("/")[2]) for path in found.stdout.split()]


def watcher_of(pid):
    (watcher,) = [other for other in holders_of(staging_device(pid)) if other != pid]
    return watcher


def status_of(pid):
    return parse_status(Path(f"/proc/{pid}/status").read_text())


def parse_status(text):
    return {key: value.split() for key, value in re.findall(r"^(\w+):(.*)$", text, re.M)}


def shows_as_deleted(pid):
    return "(deleted)" in os.readlink(f"/proc/{pid}/exe")
