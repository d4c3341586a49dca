"""Patched files, and patching, on the guests' kernels."""

import pytest

from support.guest import on_all, on_kernels
from support.guest_programs import built, probe_in
from support.programs import Report


@on_all
@pytest.mark.parametrize("on, backing", [("ext4", "memfd"), ("xfs", "file"), ("tmpfs", "file")])
@pytest.mark.parametrize("program", ["patched", "patched-static"])
def test_program(guest, program, on, backing):
    report = probe_in(guest, "file,copy,require", program=program, on=on, steps="")
    assert report.code.coverage >= 0.99 and report.code.backings == {backing}, report.stderr


@on_all
def test_library(guest):
    library = built("patched.so", guest.cc)
    done = guest.run(
        "cp /files/patched.so /mnt/ext4\n"
        "HUGEALIGN=file,copy,log opener open=/mnt/ext4/patched.so smaps",
        library,
        built("opener", guest.cc),
    )
    report = Report(done.stdout, done.stderr, library)
    assert report.code.coverage >= 0.99
    report.assert_log_is_true("patched.so")


@on_kernels("x86_64-6.12")
def test_fs_verity_is_refused_unless_forced(guest):
    done = guest.run(
        "cd /mnt/verity; cp /files/plain p; launch verity=p -- true\n"
        "hugealign-patch --in-place p || cmp p /files/plain\n"
        "hugealign-patch --in-place --force p; HUGEALIGN=copy,require ./p",
        built("plain", "gcc"),
        built("launch", "gcc"),
        *guest.tools("patch")
    )
    assert "it has fs-verity" in done.stderr and "checksum" in done.stdout


@on_kernels("x86_64-6.12")
def test_full_disk(guest):
    done = guest.run(
        "mkdir /tmp/d; unshare -m sh -ec 'mount -t tmpfs -o size=10M none /tmp/d; cd /tmp/d\n"
        "cp /files/plain p; hugealign-patch --in-place p || cmp p /files/plain; ls -A'",
        built("plain", "gcc"),
        *guest.tools("patch")
    )
    assert "No space left on device" in done.stderr and done.stdout == "p\n"
