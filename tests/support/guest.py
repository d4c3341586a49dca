"""Debian's kernels under QEMU, with software emulation and no network.

A guest boots once and then takes shell scripts. Each goes in as a tar archive on a raw disk, with
the files that it needs, and its output comes back the same way; the console only carries signals.
"""

import io
import re
import select
import shutil
import subprocess
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from .commands import INPUTS, MIB, NO_BUDGET, TOP, need, need_file, run, tool
from .programs import ARM_CC, CACHE

MACHINES = {
    "x86_64": ("gcc", "ttyS0", ["-machine", "q35", "-cpu", "qemu64,+pdpe1gb"]),
    "aarch64": (ARM_CC, "ttyAMA0", ["-machine", "virt", "-cpu", "max,pauth-impdef=on,sve=off"]),
}
# Beside other tests, a second emulated CPU mostly spins while the first waits for a core.
# So only this kernel has one, for the tests of races.
WITH_TWO_CPUS = "x86_64-6.18"
SBIN = {"PATH": "/usr/sbin:/sbin:/usr/bin:/bin"}


def on_kernels(*kernels):
    """Runs a test on each of KERNELS. All tests of a kernel share one worker, and so one boot."""
    mark = pytest.mark
    cases = [pytest.param(k, marks=[mark.guest, mark.xdist_group(k)]) for k in kernels]
    return mark.parametrize("guest", cases, indirect=True)


on_x86 = on_kernels("x86_64-6.1", "x86_64-6.12")
on_every_x86 = on_kernels("x86_64-5.10", "x86_64-6.1", "x86_64-6.12", "x86_64-6.18")
on_every_kernel = on_kernels(
    "x86_64-5.10", "x86_64-6.1", "x86_64-6.12", "x86_64-6.18", "aarch64-6.1"
)
# The oldest and the newest kernel get only the cases in which they differ.
on_all = on_kernels("x86_64-6.1", "x86_64-6.12", "aarch64-6.1")


class Guest:
    def __init__(self, kernel):
        self.arch, self.version = kernel.split("-")
        self.cc, console, machine = MACHINES[self.arch]
        need(f"qemu-system-{self.arch}", "cpio", self.cc)
        image = need_file(f"{kernel}/boot/vmlinuz-*", INPUTS)
        self.directory = CACHE / kernel
        self.directory.mkdir()
        self.sent, self.console = {}, b""
        self.qemu = subprocess.Popen(
            [
                f"qemu-system-{self.arch}",
                *machine,
                "-accel",
                "tcg",
                "-smp",
                "2" if kernel == WITH_TWO_CPUS else "1",
                "-m",
                "1536",
                "-nodefaults",
                "-display",
                "none",
                "-nic",
                "none",
                "-serial",
                "stdio",
                "-no-reboot",
                "-kernel",
                image,
                "-initrd",
                self.make_initramfs(image),
                *self.make_disks(),
                "-append",
                f"console={console} quiet panic=-1 mitigations=off default_hugepagesz=1G",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )
        self.await_turn()

    def make_initramfs(self, image):
        root, package = self.directory / "root", image.parents[1]
        release = image.name.removeprefix("vmlinuz-")
        for name in ("bin", "lib", "modules"):
            (root / name).mkdir(parents=True)
        (root / "lib64").symlink_to("lib")
        shutil.copy(need_file(f"{self.arch}-6.1/**/bin/busybox", INPUTS), root / "bin")
        shutil.copy(TOP / "tests/fixtures/guest_init", root / "init")
        for name in ("libc.so.6", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"):
            path = Path(run(self.cc, f"-print-file-name={name}").stdout.strip())
            if path.is_absolute():
                shutil.copy(path, root / "lib")

        base = need_file("**/lib/modules", package).parents[1]
        run("depmod", "-b", base, release, env=SBIN)
        order = run(
            "modprobe",
            "-C",
            "/dev/null",
            "-d",
            base,
            "-S",
            release,
            "--show-depends",
            "-a",
            *("xfs", "overlay", "ext4", "nvme"),
            env=SBIN,
        ).stdout
        for i, module in enumerate(dict.fromkeys(re.findall(r"^insmod (\S+)", order, re.M))):
            with open(root / f"modules/{i:02}.ko", "wb") as unpacked:
                run("xz", "-dcf", module, stdout=unpacked)
        run("sh", "-c", "find . | cpio --quiet -o -H newc -R 0:0 >../initramfs", cwd=root)
        return self.directory / "initramfs"

    def make_disks(self):
        arguments = ["-device", "nvme,serial=disks"]
        for name, mkfs in (
            ("exchange", []),
            ("ext4", ["mkfs.ext4", "-qF", "-b4096"]),
            ("xfs", ["mkfs.xfs", "-q", "-mreflink=1"]),
            ("verity", ["mkfs.ext4", "-qF", "-b4096", "-Overity"]),  # which rules out large folios
        ):
            with open(self.directory / name, "wb") as disk:
                disk.truncate(512 * MIB)
            if mkfs:
                run(*mkfs, disk.name, env=SBIN)
            arguments += [
                "-drive",
                f"file={disk.name},if=none,format=raw,cache=unsafe,id={name}",
                "-device",
                f"nvme-ns,drive={name}",
            ]
        return arguments

    def await_turn(self):
        self.console = b""
        while b"YOUR TURN" not in self.console:
            ready = select.select([self.qemu.stdout], [], [], 600)[0]
            more = self.qemu.stdout.read(4096) if ready else b""
            assert more, f"the guest hangs or died:\n{self.console.decode(errors='replace')}"
            self.console += more

    def is_new(self, path):
        """Notes it as sent, too. A name alone will not do, since pytest reuses its folders."""
        version = path, path.stat().st_mtime_ns
        known, self.sent[path.name] = self.sent.get(path.name), version
        return known != version

    def run(self, script, *files, status=0):
        """Runs SCRIPT with sh -e, in a fresh state. FILES are in /files, which is on the PATH."""
        script = f"export HUGEALIGN=\n{script}".replace("HUGEALIGN=", f"HUGEALIGN={NO_BUDGET},")
        with open(self.directory / "exchange", "r+b") as disk:
            with tarfile.open(fileobj=disk, mode="w", format=tarfile.GNU_FORMAT) as archive:
                for path in filter(self.is_new, dict.fromkeys(files)):
                    archive.add(path.resolve(), f"files/{path.name}", filter=owned_by_root)
                entry = tarfile.TarInfo("script")
                entry.size = len(script.encode())
                archive.addfile(entry, io.BytesIO(script.encode()))
            mebibytes = disk.tell() // MIB + 1
        self.qemu.stdin.write(b"%d\n" % mebibytes)
        self.await_turn()
        with tarfile.open(self.directory / "exchange") as archive:
            done = SimpleNamespace(
                **{
                    name: archive.extractfile(name).read().decode(errors="replace")
                    for name in ("stdout", "stderr", "status")
                }
            )
        done.returncode = int(done.status)
        assert status in (
            None,
            done.returncode,
        ), f"{done.stdout[-2000:]}\n{done.stderr}\n{self.console}"
        return done

    def tools(self, *names):
        """Files for run(): these programs of hugealign, and the libraries that they need."""
        programs = [tool(name) for name in names]
        return programs + libraries_of(*programs)

    def stop(self):
        self.qemu.kill()
        self.qemu.communicate()


def libraries_of(*programs):
    """Those that a guest lacks."""
    listing = run("ldd", *programs).stdout
    return [Path(path) for path in re.findall(r"(?<!libc.so.6) => (/\S+)", listing)]


def owned_by_root(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    return entry
