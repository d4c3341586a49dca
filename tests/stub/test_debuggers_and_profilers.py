"""The table in docs/compatibility.md, held true by running each real tool beside a control."""

import functools
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.commands import FIXTURES, INPUTS, environment, need, need_file, run, tool
from support.machine import need_method, need_staging
from support.manual import table_in
from support.needrestart import flagged_by_needrestart, watched_directory
from support.perf import profiled_functions, record_profile
from support.programs import CACHE, compiled, copy_on_small_pages, helper, link
from support.runtimes import need_huge_heap
from support.witness import parse_smaps, smaps_of

# The column's heading: whether it is linked with hugealign, the patcher's options, and HUGEALIGN.
WAYS = {
    "control": (False, None, "off"),
    "linked": (True, None, "file"),
    "patched": (False, "file", ""),
    "`widen`": (False, "file,widen", ""),
    "`copy`": (True, None, "copy"),
    "`--tmpfs`": (False, None, ""),
}
HEAP = "`--heap`"  # which has no column, since every tool works
LAUNCHERS = {"`--tmpfs`": ["--tmpfs"], HEAP: ["--code=none", "--heap"]}
NO_FRAMES = "-fomit-frame-pointer"  # or an unwinder could do without the file
HANDLERS = {
    "": [],
    "ABSEIL": ["absl_failure_signal_handler", "absl_symbolize"],
    "GLOG": ["libglog"],
}


@functools.cache
def built(aligned, handler, linker):
    need("g++")
    packages = HANDLERS[handler]
    if packages and run("pkg-config", *packages, status=None).returncode:
        pytest.skip(f"{packages[0]} is not installed")
    libraries = run("pkg-config", "--libs", *packages).stdout.split() if packages else []
    return link(
        CACHE / f"victim-{aligned}-{handler}-{linker}",
        compiled(FIXTURES / "rodata.c"),
        *libraries,
        cc="g++" if handler else "gcc",
        main=None,
        middle=compiled(
            FIXTURES / "victim.cpp", "g++", ("-g", f"-D{handler}" if handler else NO_FRAMES)
        ),
        aligned=aligned,
        linker=linker,
    )


@contextmanager
def victim(way, directory, mode="", handler="", through=(), linker="bfd"):
    """It waits in inner(), which is on a huge page in all but the control and under HEAP."""
    aligned, patch_options, words = (False, None, "") if way == HEAP else WAYS[way]
    path = copy_on_small_pages(built(aligned, handler, linker), directory / "victim")
    if patch_options:
        run(tool("patch"), "--in-place", "--options", patch_options, path)
    launcher = [tool("run"), *LAUNCHERS[way]] if way in LAUNCHERS else []
    with subprocess.Popen(
        [*through, *launcher, path, mode],
        env=environment({"HUGEALIGN": words, "VICTIM_HEAP": "1" if way == HEAP else None}),
        cwd=directory,
        text=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    ) as process:
        address, _, process.own_path = process.stdout.readline().strip().partition(" ")
        mappings = parse_smaps(smaps_of(process.pid))
        (code,) = [m for m in mappings if m.start <= int(address, 16) < m.end]
        if way == HEAP:
            assert any(m.huge for m in mappings if m.path == "[heap]")
        else:
            assert (code.huge > 0) == (way != "control")
        while mode != "spin" and ") S " not in Path(f"/proc/{process.pid}/stat").read_text():
            time.sleep(0.01)
        process.path = path
        yield process


def names_the_stack(text):
    return bool(re.search(r"\binner\b.*\bouter\b.*\bmain\b", text, re.S))


def attached(*command):
    def look(way, directory):
        need(command[0])
        with victim(way, directory) as process:
            return names_the_stack(run(*command, process.pid, status=None).stdout)

    return look


def perf(way, directory):
    need("perf")
    with victim(way, directory, "spin") as process:
        record_profile(directory, process.pid, "sleep", "0.3")
    return "inner" in profiled_functions(directory)


def dump_core(way, directory, **options):
    if Path("/proc/sys/kernel/core_pattern").read_text()[0] in "|/@":
        pytest.skip("cores do not go to the working directory")
    limit = [helper("launch"), "core=0x7fffffff", "--"]
    with victim(way, directory, "crash", through=limit, **options) as process:
        process.communicate()
    return process.path, next(directory.glob("core*"))


def elfutils_on_a_core(way, directory):
    need("eu-stack")
    return names_the_stack(
        run("eu-stack", "--core", dump_core(way, directory)[1], status=None).stdout
    )


def gdb_on_a_core(way, directory):
    need("gdb")
    return names_the_stack(run("gdb", "-nx", "-batch", "-ex=bt", *dump_core(way, directory)).stdout)


@functools.cache
def unwinder(version):
    prefix = INPUTS / "libunwind" if version == "1.8" else Path("/usr")
    header = need_file("include/**/libunwind-common.h", prefix).read_text()
    if not re.search(rf"UNW_VERSION_MINOR\s+{version[-1]}", header):
        pytest.skip(f"the libunwind in {prefix} is not {version}")
    places = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"
    output = CACHE / f"unwind-{version}"
    run("gcc", FIXTURES / "unwind.c", *places, "-lunwind-ptrace", "-lunwind-generic", "-o", output)
    return str(output)


def crash_handler(handler):
    def look(way, directory):
        with victim(way, directory, "crash", handler) as process:
            # Without frame pointers in libc, Abseil gets no further than the crash itself.
            return "inner" in process.communicate()[1]

    return look


def own_path(way, directory):
    with victim(way, directory) as process:
        return process.own_path == str(process.path)


def needrestart(way, _):
    with watched_directory() as home, victim(way, home) as process:
        assert not flagged_by_needrestart(process.pid)
        os.rename(shutil.copy(process.path, home / "new"), process.path)
        return any(flagged_by_needrestart(process.pid) for _ in range(20))


TOOLS = {
    "`perf record -p`": perf,
    "gdb on a process": attached("gdb", "-nx", "-batch", "-ex=bt", "-p"),
    "gdb on a core": gdb_on_a_core,
    "lldb": attached("lldb", "--batch", "-o", "bt", "-p"),
    "elfutils on a process": attached("eu-stack", "-p"),
    "elfutils on a core": elfutils_on_a_core,
    "libunwind 1.6 over ptrace": lambda *a: attached(unwinder("1.6"))(*a),
    "libunwind 1.8 over ptrace": lambda *a: attached(unwinder("1.8"))(*a),
    "Abseil's crash handler": crash_handler("ABSEIL"),
    "glog's crash handler": crash_handler("GLOG"),
    "finding its own path in its maps": own_path,
    "needrestart": needrestart,
}


def documented(name):
    rows = table_in("compatibility.md", "Tool")
    cells = next(row for row in rows if row[0] == name)
    return {
        "control": True,
        **{way: cell[:5] == "works" for way, cell in zip(rows[0][1:], cells[1:])},
    }


@pytest.mark.parametrize("name", TOOLS)
def test_row(tmp_path, name):
    need_method("file", "copy")
    need_staging()
    found = {}
    for i, way in enumerate(WAYS):
        (tmp_path / str(i)).mkdir()
        found[way] = TOOLS[name](way, tmp_path / str(i))
    assert found == documented(name)
    assert found["linked"] and (found["`--tmpfs`"] or name == "gdb on a core")


@pytest.mark.parametrize("name", TOOLS)
def test_tool_works_beside_a_huge_heap(tmp_path, name):
    need_huge_heap()
    assert TOOLS[name](HEAP, tmp_path)


@pytest.mark.parametrize(
    "flags, through, complaint",
    [
        ([], ["valgrind", "-q"], "0 bytes after a block of size 67,108,864"),
        (["-fsanitize=address"], [], "heap-buffer-overflow"),
    ],
    ids=["valgrind", "asan"],
)
def test_memory_checker_still_finds_an_overflow_under_heap(tmp_path, flags, through, complaint):
    need(*through[:1])
    source = "#include <stdlib.h>\nint main(void) { return ((char *)malloc(1 << 26))[1 << 26]; }"
    run("gcc", *flags, "-xc", "-", "-o", tmp_path / "p", input=source)
    done = run(tool("run"), *LAUNCHERS[HEAP], *through, tmp_path / "p", status=None)
    assert complaint in done.stderr


def test_core_of_a_realigned_copy_is_read_under_the_launcher(tmp_path):
    """lld's code moves in the copy, which so has a build id of its own."""
    need("eu-stack", "gdb")
    need_staging()
    path, core = dump_core("`--tmpfs`", tmp_path, linker="lld")
    for reader in (["eu-stack", "--core"], ["gdb", "-nx", "-batch", "-ex=bt", path]):
        assert names_the_stack(run(tool("run"), "--tmpfs", "--with", path, *reader, core).stdout)
