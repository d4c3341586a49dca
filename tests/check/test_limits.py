"""Memory does not depend on a file's size, nor on what its headers claim."""

import os
import shutil

import pytest

from support.commands import HUGE, run, tool
from support.synthetic import R, RW, RX, edit, segment, write_elf

pytestmark = pytest.mark.quick
GIB = 1 << 30


def many_sections(path):
    write_elf(path, [segment(RX, 0, 4 * GIB)])
    edit(path, 40, "<Q", 4096)
    edit(path, 58, "<HH", 64, 0)
    edit(path, 4096 + 32, "<Q", 60_000_000)


@pytest.mark.parametrize(
    "command", [["check"], ["patch", "--dry-run"], ["doctor"]], ids=lambda c: c[0]
)
@pytest.mark.parametrize(
    "make, words",
    [
        (many_sections, "limit of 65279"),
        (
            lambda path: write_elf(path, [segment(RX, i * HUGE, 1, 0) for i in range(257)]),
            "limit of 256",
        ),
        (lambda path: write_elf(path, [segment(RX, 0, 17 * GIB)]), "limit of 16 GiB"),
        (
            lambda path: write_elf(path, [segment(RX, 0, 4096), segment(R, 0, GIB, kind=4)]),
            "limit of 16 MiB",
        ),
        (os.mkfifo, "is a FIFO"),
        (lambda path: path.symlink_to("/dev/zero"), "is a device"),
    ],
    ids=["sections", "segments", "code", "notes", "fifo", "device"],
)
def test_refused_under_a_small_heap(tmp_path, launch, command, make, words):
    make(tmp_path / "f")
    done = run(
        *launch("data=0x10000000", "cpu=1"),
        tool(command[0]),
        *command[1:],
        tmp_path / "f",
        status=2,
    )
    assert words in done.stderr


def test_growth_of_the_output(tmp_path):
    layout = [segment(RX, i * 2 * HUGE, 8192, 0, align=4096) for i in range(40)]
    done = run(tool("patch"), "--no-stub", "--dry-run", write_elf(tmp_path / "f", layout), status=2)
    assert "limit of 32 huge pages" in done.stderr


def test_large_file_needs_no_more_memory(tmp_path, launch):
    layout = [segment(R, 0, 4096), segment(RX, HUGE, 8 * GIB), segment(RW, 8 * GIB + HUGE, 1)]
    assert (
        "100.0% of 8 GiB"
        in run(*launch("data=0x400000"), tool("check"), write_elf(tmp_path / "f", layout)).stdout
    )

    program = shutil.copy("/bin/true", tmp_path / "p")
    (tmp_path / "zeros").touch()
    os.truncate(tmp_path / "zeros", 64 << 20)
    run("objcopy", f"--add-section=.large={tmp_path}/zeros", program)
    run(*launch("data=0x1000000"), tool("patch"), "--in-place", program)
    run(program)
