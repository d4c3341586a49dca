"""The programs that run in the guests, built once for each architecture."""

import functools
import shutil

from .commands import FIXTURES, run, tool
from .programs import (
    ARM_CC,
    CACHE,
    Report,
    compiled,
    helper,
    link,
    link_library,
    link_packed,
    link_unpadded,
)


def link_busy(output, cc):
    run(
        cc,
        "-shared",
        compiled(FIXTURES / "busy.c", cc),
        "-Wl,-soname,libbusy.so",
        "-o",
        output.with_name("libbusy.so"),
    )
    return link(output, "-Wl,--no-as-needed,-rpath,/files", output.with_name("libbusy.so"), cc=cc)


def link_plain(output, *extra, cc, **options):
    return link(
        output,
        compiled(FIXTURES / "rodata.c", cc),
        "-Wl,-z,separate-code",
        *extra,
        cc=cc,
        aligned=False,
        **options,
    )


def patched(*extra, **options):
    return lambda output, cc: run(
        tool("patch"), "--widen", "--in-place", link_plain(output, *extra, cc=cc, **options)
    )


BUILDERS = {
    "plain": link_plain,
    "patched": patched(),
    "patched-static": patched("-static"),
    "patched.so": patched("-shared", main=None),
    "musl.so": lambda output, cc: link_library(output, cc="musl-gcc"),
    "linked": link,
    "unpadded": link_unpadded,
    "packed": lambda output, cc: link_packed(output, "-Wl,-z,separate-code", cc=cc),
    "static": lambda output, cc: link(output, "-static", cc=cc),
    "static-pie": lambda output, cc: link(output, "-static-pie", cc=cc),
    "busy": link_busy,
    "libbusy.so": lambda output, cc: built("busy", cc).with_name("libbusy.so"),
    "library.so": link_library,
    "guarded.so": lambda output, cc: link_library(
        output, "-nostartfiles", cc=ARM_CC, cflags=("-mbranch-protection=bti",), without="padding"
    ),
    "opener": lambda output, cc: shutil.copy(helper("probe", cc), output),
    "sharer": lambda output, cc: shutil.copy(helper("sharer", cc), output),
    "launch": lambda output, cc: shutil.copy(helper("launch", cc), output),
}


@functools.cache
def built(name, cc):
    output = CACHE / f"guest-{cc}" / name
    output.parent.mkdir(exist_ok=True)
    BUILDERS[name](output, cc=cc)
    return output


def start_probe(command):
    """Shell code that starts a probe, which stays until the script ends, and sets $pid."""
    return (
        f"mkfifo /tmp/in /tmp/out; {command} wait </tmp/in >/tmp/out & pid=$!\n"
        "exec 3>/tmp/in 4</tmp/out; trap 'exec 3>&-; wait' EXIT; read -r _ <&4\n"
    )


def probe_in(
    guest, options="", *, program="linked", on="ext4", before="", through="", steps="query"
):
    """Copies a program to $p on a filesystem, runs BEFORE, and probes it. The log must be true."""
    path = built(program, guest.cc)
    done = guest.run(
        f"p=/mnt/{on}/{program}\ncp /files/{program} $p\n{before}\n"
        f"HUGEALIGN=log,{options} {through} $p {steps} smaps",
        path,
        built("launch", guest.cc),
    )
    report = Report(done.stdout, done.stderr, path)
    report.assert_log_is_true()
    if "query" in steps:
        report.assert_result_is_true()
    return report
