"""What this machine's kernel can do, probed without hugealign."""

import ctypes
import functools
import mmap
import os
import tempfile
from pathlib import Path

import pytest

from .commands import HUGE

MADV_COLLAPSE = 25
MAP_FIXED = 0x10
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p


def collapses(fd):
    os.pwrite(fd, b"\1" * HUGE, 0)
    os.fsync(fd)
    with mmap.mmap(-1, 2 * HUGE) as room:
        start = ctypes.addressof(ctypes.c_char.from_buffer(room))
        address = ctypes.c_void_p(-(-start // HUGE) * HUGE)
        with open(f"/proc/self/fd/{fd}", "rb") as file:
            libc.mmap(
                address,
                ctypes.c_size_t(HUGE),
                mmap.PROT_READ | mmap.PROT_EXEC,
                mmap.MAP_PRIVATE | MAP_FIXED,
                file.fileno(),
                ctypes.c_long(0),
            )
        ctypes.string_at(address, HUGE)
        return libc.madvise(address, ctypes.c_size_t(HUGE), MADV_COLLAPSE) == 0


@functools.cache
def lack(method):
    enabled = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    if not enabled.exists() or "[never]" in enabled.read_text():
        return "transparent huge pages are off"
    with tempfile.TemporaryFile() if method == "file" else open(os.memfd_create("probe")) as file:
        if not collapses(file.fileno()):
            return f"this kernel cannot collapse a {'file' if method == 'file' else 'memfd'}"
    return None


def need_method(*methods):
    for method in methods:
        if lack(method):
            pytest.skip(lack(method))


def working_methods():
    """{method: the backing that smaps then shows}. Debian's kernels collapse no file on ext4."""
    need_method("copy")
    return {m: backing for m, backing in (("file", "file"), ("copy", "memfd")) if not lack(m)}
