"""Debian 12 with real systemd and Docker, under QEMU. tests/service/build-root makes its disk.

It takes scripts as the small guests do, but keeps its state from one to the next. Nothing that it
writes outlasts it.
"""

import subprocess

from .commands import INPUTS, MIB, TOP, need, need_file, run
from .guest import Guest
from .programs import CACHE


class SystemdGuest(Guest):
    def __init__(self):
        need("qemu-system-x86_64", "mmdebstrap")
        need_file("x86_64-6.1/lib/modules", INPUTS)
        # Built here and not before the tests, so that the other workers need not wait for it.
        run(TOP / "tests/service/build-root", INPUTS, timeout=840)
        self.directory = CACHE / "systemd"
        self.directory.mkdir()
        self.sent, self.console = {}, b""
        with open(self.directory / "exchange", "wb") as disk:
            disk.truncate(512 * MIB)
        self.qemu = subprocess.Popen(
            self.command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )
        self.await_turn()

    def command(self):
        root = need_file("systemd/root.ext4", INPUTS)
        # Under madvise no page is huge unless we made it so.
        kernel_words = (
            "root=/dev/nvme0n1 rw rootwait console=ttyS0 quiet panic=-1 mitigations=off "
            "transparent_hugepage=madvise systemd.wants=agent.service systemd.getty_auto=no "
            "systemd.mask=serial-getty@ttyS0.service systemd.default_timeout_start_sec=600"
        )
        return [
            *("qemu-system-x86_64", "-machine", "q35", "-cpu", "qemu64", "-accel", "tcg"),
            *("-smp", "1", "-m", "3072", "-nodefaults", "-display", "none", "-nic", "none"),
            *("-serial", "stdio", "-no-reboot", "-append", kernel_words),
            *("-kernel", need_file("x86_64-6.1/boot/vmlinuz-*", INPUTS)),
            *("-drive", f"file={root},if=none,format=raw,snapshot=on,id=root"),
            *("-device", "nvme,serial=root,drive=root"),
            *("-drive", f"file={self.directory}/exchange,if=virtio,format=raw,cache=unsafe"),
        ]

    def output(self, script, *files):
        return self.run(script, *files).stdout.strip()
