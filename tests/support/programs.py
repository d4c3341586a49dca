"""Builds the programs that the tests work on."""

import functools
import hashlib
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from .commands import BUILD, FIXTURES, INPUTS, TOP, need, need_file, run, tool
from .witness import PAGE, Code

LINKERS = ["bfd", "gold", "lld", "mold"]
OTHER_VERSIONS = ["lld-14", "lld-19", "bfd-current", "lld-current", "mold-current"]
FUNCTIONS = 1400  # a page each: 5.5 MiB, so that the last window needs padding
ARM_CC = "aarch64-linux-gnu-gcc"
INCLUDE = f"-I{TOP}/tools/runtime/include"

# Lives as long as this test process.
_cache = tempfile.TemporaryDirectory(prefix="hugealign-tests-")
CACHE = Path(_cache.name)
CACHE.chmod(0o755)


def expected_checksum():
    value = 0
    for i in range(FUNCTIONS):
        value = (value * 31 + i) % 2**32
    return f"checksum {value}"


@functools.cache
def half_source(half):
    """Half of the big program's functions, and a table of them."""
    numbers = range(half * FUNCTIONS // 2, (half + 1) * FUNCTIONS // 2)
    source = CACHE / f"half{half}.c"
    source.write_text(
        "typedef unsigned step(unsigned, void (*)(void));\n"
        + "".join(
            f"__attribute__((aligned(4096))) unsigned step{i}(unsigned x, void (*hook)(void))"
            f" {{ if (hook) hook(); return x * 31 + {i}; }}\n"
            for i in numbers
        )
        + f"step *const half{half}[] = {{{', '.join(f'step{i}' for i in numbers)}, 0}};\n"
    )
    return source


@functools.cache
def compiled(source, cc="gcc", flags=()):
    need(cc)
    output = CACHE / (hashlib.md5(repr((source, cc, flags)).encode()).hexdigest() + ".o")
    run(cc, "-c", "-fPIC", "-D_GNU_SOURCE", INCLUDE, *flags, source, "-o", output)
    return output


def halves(cc="gcc", flags=()):
    return [compiled(half_source(half), cc, flags) for half in (0, 1)]


@functools.cache
def use_linker(name):
    """Compiler arguments that select a linker of LINKERS or OTHER_VERSIONS."""
    linker, _, version = name.partition("-")
    if not version:
        need(f"ld.{linker}")
        return (f"-fuse-ld={linker}",)
    directory = CACHE / name
    real = (
        need_file(f"current/bin/*ld.{linker}", INPUTS)
        if version == "current"
        else need_file(f"/usr/bin/ld.lld-{version}")
    )
    directory.mkdir()
    (directory / f"ld.{linker}").symlink_to(real)
    return (f"-B{directory}", f"-fuse-ld={linker}")


@functools.cache
def hugealign_flags(*arguments):
    return tuple(shlex.split(run(tool("flags"), *arguments).stdout))


def cross_file(directory, cc=ARM_CC, cpu="aarch64", system="linux"):
    path = directory / "cross.ini"
    path.write_text(
        f"[binaries]\nc = {shlex.split(cc)}\nar = 'ar'\nstrip = 'strip'\n"
        f"[properties]\nneeds_exe_wrapper = true\n"
        f"[host_machine]\nsystem = '{system}'\n"
        f"cpu_family = '{cpu}'\ncpu = '{cpu}'\nendian = 'little'\n"
    )
    return path


@functools.cache
def archive_built_by(cc):
    need(cc)
    build = CACHE / f"build-{cc}"
    build.mkdir()
    cross = [f"--cross-file={cross_file(build)}"] if cc == ARM_CC else []
    run(
        "meson",
        "setup",
        build,
        TOP,
        "-Dtools=disabled",
        "-Dman=disabled",
        *cross,
        env={} if cross else {"CC": cc},
    )
    run("ninja", "-C", build, "tools/runtime/libhugealign.a")
    return build / "tools/runtime/libhugealign.a"


def assembly_file(path: Path, text: str) -> Path:
    path.write_text(text + '\n.section .note.GNU-stack,"",%progbits\n')
    return path


def link_flags(linker="bfd", stub=(), cc="gcc"):
    flags = hugealign_flags(*stub, "--", "gcc", *use_linker(linker))
    if cc in (ARM_CC, "musl-gcc"):
        return [
            archive_built_by(cc) if flag == str(BUILD / "tools/runtime/libhugealign.a") else flag
            for flag in flags
        ]
    return flags


def link(
    output,
    *extra,
    linker="bfd",
    stub=(),
    aligned=True,
    without=None,
    cc="gcc",
    cflags=(),
    main="probe.c",
    middle=None,
):
    """Links the big program, with the stub, and a static libc, between its two halves.

    MIDDLE is an object to go between them in place of MAIN.
    WITHOUT is a pattern for arguments of the recipe to leave out.
    """
    first, second = halves("gcc" if cc == "g++" else cc, cflags)
    mains = [compiled(FIXTURES / main, cc, cflags)] if main else [middle] * bool(middle)
    flags = link_flags(linker, stub, cc) if aligned else []
    flags = [flag for flag in flags if not (without and re.search(without, str(flag)))]
    done = run(
        cc,
        *use_linker(linker),
        *cflags,
        first,
        *mains,
        *flags,
        *(["-lc"] if any("static" in str(flag) for flag in extra) else []),
        second,
        *extra,
        "-Wl,--build-id",
        "-o",
        output,
    )
    assert done.stderr == ""
    return Path(output)


def link_unpadded(output, *extra, **options):
    """Its last window is a padded one."""
    return link(output, *extra, without="padding|-T,", **options)


def link_packed(output, *extra, **options):
    """A default layout at a fixed address: a mixed, a code and another mixed window."""
    return link(
        output,
        "-no-pie",
        compiled(FIXTURES / "rodata.c", options.get("cc", "gcc")),
        *extra,
        without="padding|-z,",
        **options,
    )


def link_library(output, *extra, **options):
    return link(output, "-shared", *extra, main=None, **options)


def link_library_with_text_relocation(output):
    source = assembly_file(output.with_suffix(".s"), ".text\n.quad half0")
    return link_library(output, source, "-Wl,-z,notext")


@functools.cache
def helper(name, cc="gcc", *flags):
    """A small program of tests/fixtures, without hugealign."""
    output = CACHE / f"{name}-{cc}{len(flags)}"
    run(cc, compiled(FIXTURES / f"{name}.c", cc), *flags, "-o", output)
    return output


def copy_on_small_pages(source: Path, target: Path) -> Path:
    """Larger writes leave larger folios in the cache, up to huge pages that nobody asked for."""
    with open(source, "rb") as reader, open(target, "wb", buffering=0) as writer:
        shutil.copyfileobj(reader, writer, PAGE)
    os.chmod(target, 0o755)
    return Path(target)


class Report:
    """What the probe printed, and what its smaps says about the file at PATH."""

    def __init__(self, stdout, stderr, path, name=None):
        assert expected_checksum() in stdout, stdout[:2000] + stderr
        self.stdout, self.stderr = stdout, stderr
        self.code = Code(stdout, path, name)
        self.result = {
            key: int(value) for key, value in re.findall(r"^@(\w+) (-?\d+)$", stdout, re.M)
        }

    def assert_log_is_true(self, name=""):
        (percent,) = re.findall(
            rf"^hugealign: .*{re.escape(name)}: ([\d.]+)% of", self.stderr, re.M
        )
        assert abs(float(percent) - 100 * self.code.coverage) < 0.35, self.stderr

    def assert_result_is_true(self):
        by_backing = self.code.by_backing
        assert self.result["verified"] == 1
        assert self.result["huge_bytes"] == self.code.huge
        assert self.result["file_bytes"] == by_backing["file"]
        assert self.result["copy_bytes"] == by_backing["memfd"] + by_backing["anonymous"]
        assert self.result["hugetlb_bytes"] == by_backing["hugetlb"]


def probe(program, options, *steps, through=(), of=None, env=None, **run_options):
    """Runs the probe with HUGEALIGN set to OPTIONS, and reads the code of it or of OF."""
    env = {**({} if options is None else {"HUGEALIGN": options}), **(env or {})}
    done = run(*through, program, *steps, "smaps", env=env, **run_options)
    return Report(done.stdout, done.stderr, of or program)
