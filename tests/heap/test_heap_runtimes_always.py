"""Real programs under hugealign-run --heap, where transparent huge pages are set to always."""

import re
import shlex
import tarfile
from pathlib import Path

import pytest

from support.commands import BUILD, run, tool
from support.guest import on_kernels, owned_by_root
from support.runtimes import RUNTIMES, WATCHER, huge_share, largest_small_mappings

# The others get their memory as one of these does.
IN_A_GUEST = ["perl", "php", "redis"]


def with_libraries(paths):
    files = [file for path in paths for file in (path, *path.glob("*.so")) if file.is_file()]
    listing = run("ldd", *files, status=None).stdout
    return {*paths, *map(Path, re.findall(r"(/\S+) \(0x", listing))}


def pack_root(archive_path, paths):
    with tarfile.open(archive_path, "w") as archive:
        for path in sorted(with_libraries(paths)):
            archive.add(path.resolve(), str(path), filter=owned_by_root)
    return archive_path


def smaps_in(guest, job, directory, launcher):
    """The guest has only busybox, so the job runs in a root made of this machine's files."""
    named = [word for word in (*launcher, *job.command, *job.load) if isinstance(word, Path)]
    ours = [WATCHER, *(BUILD / "tools").glob("**/libhugealign-data.so")]
    root = pack_root(directory.with_suffix(".tar"), [directory, *ours, *named, *job.files])
    script = f"""
        grep -qF [always] $THP/enabled
        cd /mnt/ext4
        tar -xf /files/{root.name}
        rm /files/{root.name}
        mkdir -p proc sys dev tmp bin
        cp -a /bin/* bin
        unshare -m sh -ec 'for at in proc sys dev; do mount -o bind /$at $at; done
            exec chroot . sh -c "cd {directory} && exec \\"\\$@\\"" sh "$@"' sh \\
            {shlex.join(job.watched(*launcher))}
    """
    try:
        return guest.run(script, root).stdout
    finally:
        root.unlink()


# This guest has one CPU. With two, QEMU can crash a JVM that patches its code from the other.
# With one, the JVM uses its serial collector, which grows its heap in small pieces.
@on_kernels("x86_64-6.1")
@pytest.mark.parametrize("name", IN_A_GUEST)
def test_most_of_the_heap_is_huge(guest, tmp_path, name):
    prepare, least = RUNTIMES[name]
    launcher = [tool("run"), "--options=budget=0", "--"]
    smaps = smaps_in(guest, prepare(tmp_path), tmp_path, launcher)
    assert "libhugealign-data.so" in smaps
    assert huge_share(smaps) >= least, largest_small_mappings(smaps)
