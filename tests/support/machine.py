"""What this machine's kernel can do, probed without hugealign."""

import contextlib
import ctypes
import functools
import mmap
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from .commands import HUGE
from .witness import parse_smaps, smaps_of

MADV_COLLAPSE = 25
MAP_FIXED = 0x10
SIZE = ctypes.c_size_t(HUGE)
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p


@contextlib.contextmanager
def mapped_window(fd):
    """The address of an aligned, executable mapping of the file's first huge page."""
    with mmap.mmap(-1, 2 * HUGE) as room, open(f"/proc/self/fd/{fd}", "rb") as file:
        start = ctypes.addressof(ctypes.c_char.from_buffer(room))
        address = ctypes.c_void_p(-(-start // HUGE) * HUGE)
        protection, flags = mmap.PROT_READ | mmap.PROT_EXEC, mmap.MAP_PRIVATE | MAP_FIXED
        libc.mmap(address, SIZE, protection, flags, file.fileno(), ctypes.c_long(0))
        yield address


def collapses(fd):
    with mapped_window(fd) as address:
        ctypes.string_at(address, HUGE)
        return libc.madvise(address, SIZE, MADV_COLLAPSE) == 0


def faults_in_huge(fd):
    os.posix_fadvise(fd, 0, HUGE, os.POSIX_FADV_DONTNEED)
    with mapped_window(fd) as address:
        libc.madvise(address, SIZE, mmap.MADV_HUGEPAGE)
        ctypes.string_at(address, 1)
        return any(m.huge for m in parse_smaps(smaps_of("self")) if m.start == address.value)


def any_route_works(file, *routes):
    with file:
        os.pwrite(file.fileno(), b"\1" * HUGE, 0)
        os.fsync(file.fileno())
        return any(route(file.fileno()) for route in routes)


@functools.cache
def lack(method):
    """Why METHOD cannot work here, or None. "collapse" stands for that one route of file."""
    enabled = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    if not enabled.exists() or "[never]" in enabled.read_text():
        return "transparent huge pages are off"
    if method == "copy":
        works = any_route_works(open(os.memfd_create("probe")), collapses)
        return None if works else "this kernel cannot collapse a memfd"
    if method == "collapse":
        works = any_route_works(tempfile.TemporaryFile(), collapses)
        return None if works else "this kernel cannot collapse a file"
    works = any_route_works(tempfile.TemporaryFile(), collapses, faults_in_huge)
    return None if works else "this kernel cannot map a file huge"


def need_method(*methods):
    for method in methods:
        if lack(method):
            pytest.skip(lack(method))


def working_methods():
    """{method: the backing that smaps then shows}. Debian's kernels collapse no file on ext4."""
    need_method("copy")
    return {m: backing for m, backing in (("file", "file"), ("copy", "memfd")) if not lack(m)}


@functools.cache
def staging_lack():
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    mount = "mount", "-t", "tmpfs", "-o", "huge=always", "probe", "/tmp"
    done = subprocess.run(["unshare", *user, "--mount", *mount], capture_output=True, text=True)
    return done.stderr.strip() if done.returncode else lack("copy")


def need_staging():
    if staging_lack():
        pytest.skip(f"no private tmpfs with huge pages: {staging_lack()}")
