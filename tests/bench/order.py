"""clang's cc1, linked statically, in the order of a profile of other input."""

import shlex
import time
from pathlib import Path
from statistics import median

from compilers import cxx_file
from support.commands import tool
from workload import FILE, HEAP, SOURCES, Bench, Workload, output_of

LLVM = Path("/usr/lib/llvm-14")
TRAINING_SOURCE = """#include <regex>
#include <sstream>
#include <unordered_map>
#include <functional>
std::string replace(const std::string &text, std::unordered_map<int, std::function<int(int)>> f) {
  std::ostringstream out;
  out << std::regex_replace(text, std::regex("a+b"), "c") << f[1](2);
  return out.str();
}
"""


def link_command(directory: Path, linker: str, *flags: str | Path) -> list[str | Path]:
    main = directory / "cc1.o"
    if not main.exists():
        output_of("g++", "-O1", "-c", f"-I{LLVM}/include", SOURCES / "cc1.cpp", "-o", main)
    archives = sorted([*LLVM.glob("lib/libclang[A-Z]*.a"), *LLVM.glob("lib/libLLVM[A-Za-z]*.a")])
    # hugealign-flags writes the linker's form of a list into its current directory.
    ours = output_of(
        "env", "-C", directory, tool("flags"), *flags, "--", "g++", f"-fuse-ld={linker}"
    )
    libraries = "-lz", "-ltinfo", "-lz3", "-lxml2", "-lffi"
    grouped = "-Wl,--start-group", *archives, "-Wl,--end-group"
    return [
        "g++",
        f"-fuse-ld={linker}",
        main,
        *grouped,
        *libraries,
        *shlex.split(ours),
        "-Wl,--build-id",
    ]


def cc1_arguments(source: str | Path) -> list[str]:
    command = ["clang++-14", "-###", "-O2", "-c", str(source), "-o", "/dev/null"]
    return shlex.split(output_of("sh", "-c", '"$@" 2>&1', "sh", *command).splitlines()[-1])[2:]


def record(directory: Path, program: Path) -> Path:
    source, data = directory / "training.cpp", directory / "perf.data"
    source.write_text(TRAINING_SOURCE)
    perf = "perf", "record", "-qN", "-e", "cpu-clock:u", "-F", "20000", "-o", str(data)
    thrice = "sh", "-c", '"$@"; "$@"; "$@"', "sh"
    output_of("env", "HUGEALIGN=off", *perf, *thrice, program, *cc1_arguments(source))
    print(output_of(tool("order"), program, data, "-o", directory / "hot.txt"), end="", flush=True)
    return directory / "hot.txt"


def build_both(directory: Path) -> tuple[Path, Path]:
    plain, ordered = directory / "unordered", directory / "ordered"
    output_of(*link_command(directory, "lld"), "-o", plain)
    hot = record(directory, plain)
    output_of(*link_command(directory, "lld", "--order", hot), "-o", ordered)
    output_of(tool("check"), "--order", hot, ordered)
    return plain, ordered


def order(bench: Bench) -> Workload:
    plain, ordered = build_both(bench.directory)
    on_disk = bench.directory / "ordered-on-disk"  # since the other is staged on small pages
    output_of("cp", ordered, on_disk)
    return Workload(
        ["--turns", "--with", ordered, plain, *cc1_arguments(cxx_file(bench))],
        {
            "ordered, file": f"shift; {FILE} {on_disk}",
            "ordered, file, heap": f"shift; {FILE} {HEAP} {on_disk}",
            "ordered, copy,hot": f"shift; HUGEALIGN=copy,hot,budget=0 {ordered}",
        },
        {"ordered, small": f"shift; {ordered}"},
    )


def print_link_times(directory: Path) -> None:
    def seconds(command: list[str | Path]) -> float:
        started = time.perf_counter()
        output_of(*command, "-o", directory / "timed")
        return time.perf_counter() - started

    build_both(directory)
    for linker in ("lld", "gold", "bfd"):
        plain = link_command(directory, linker)
        ordered = link_command(directory, linker, "--order", directory / "hot.txt")
        rounds = [(seconds(plain), seconds(ordered)) for _ in range(3)]
        output_of(tool("check"), "--order", directory / "hot.txt", directory / "timed")
        ratio = median(b / a for a, b in rounds)
        print(
            f"ordered link, {linker}: {rounds[-1][1]:.1f} s, {ratio:.2f} times unordered",
            flush=True,
        )
