"""Programs from static libraries, in the order of a profile of other input: cc1 and RocksDB."""

import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from arms import launcher_of
from compilers import cxx_file
from support.commands import tool
from turns import Arm
from workload import FILE, SOURCES, Bench, Workload, output_of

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


@dataclass
class Program:
    directory: Path
    link_inputs: list[str | Path]
    training_arguments: list[str]

    def link_command(self, linker: str, *flags: str | Path) -> list[str | Path]:
        driver = "g++", f"-fuse-ld={linker}"
        # hugealign-flags writes the linker's form of a list into its current directory.
        ours = output_of("env", "-C", self.directory, tool("flags"), *flags, "--", *driver)
        return [*driver, *self.link_inputs, *shlex.split(ours), "-Wl,--build-id"]


def cc1_arguments(source: str | Path) -> list[str]:
    command = ["clang++-14", "-###", "-O2", "-c", str(source), "-o", "/dev/null"]
    return shlex.split(output_of("sh", "-c", '"$@" 2>&1', "sh", *command).splitlines()[-1])[2:]


def cc1(directory: Path) -> Program:
    main, training = directory / "cc1.o", directory / "training.cpp"
    output_of("g++", "-O1", "-c", f"-I{LLVM}/include", SOURCES / "cc1.cpp", "-o", main)
    training.write_text(TRAINING_SOURCE)
    archives = sorted([*LLVM.glob("lib/libclang[A-Z]*.a"), *LLVM.glob("lib/libLLVM[A-Za-z]*.a")])
    grouped: list[str | Path] = ["-Wl,--start-group", *archives, "-Wl,--end-group"]
    libraries = "-lz", "-ltinfo", "-lz3", "-lxml2", "-lffi"
    return Program(directory, [main, *grouped, *libraries], cc1_arguments(training))


def store(directory: Path) -> Program:
    main = directory / "store.o"
    output_of("g++", "-O2", "-ffunction-sections", "-c", SOURCES / "store.cpp", "-o", main)
    libraries = "-l:librocksdb.a", "-lsnappy", "-lz", "-lbz2", "-llz4", "-lzstd"
    return Program(directory, [main, *libraries], ["300000", "500000", "40"])


def record(program: Program, binary: Path) -> Path:
    data, hot = program.directory / "perf.data", program.directory / "hot.txt"
    perf = "perf", "record", "-qN", "-e", "cpu-clock:u", "-F", "20000", "-o", str(data)
    thrice = "sh", "-c", '"$@"; "$@"; "$@"', "sh"
    output_of("env", "HUGEALIGN=off", *perf, *thrice, binary, *program.training_arguments)
    print(output_of(tool("order"), binary, data, "-o", hot), end="", flush=True)
    return hot


def build_both(program: Program) -> tuple[Path, Path]:
    plain, ordered = program.directory / "unordered", program.directory / "ordered"
    output_of(*program.link_command("lld"), "-o", plain)
    hot = record(program, plain)
    output_of(*program.link_command("lld", "--order", hot), "-o", ordered)
    return plain, ordered


def check_order(program: Program, binary: Path) -> None:
    output_of(tool("check"), "--order", program.directory / "hot.txt", binary)


def comparison(plain: Path, ordered: Path, arguments: list[str]) -> Workload:
    on_disk = ordered.with_name("ordered-on-disk")  # since the other is staged on small pages
    output_of("cp", ordered, on_disk)
    return Workload(
        ["--turns", "--with", ordered, plain, *arguments],
        {
            "ordered, file": f"shift; {FILE} {on_disk}",
            "ordered, copy,hot": f"shift; env -u LD_PRELOAD HUGEALIGN=copy,hot,budget=0 {ordered}",
        },
        {"ordered, small": f"shift; {ordered}"},
    )


def order(bench: Bench) -> Workload:
    program = cc1(bench.directory)
    plain, ordered = build_both(program)
    check_order(program, ordered)
    return comparison(plain, ordered, cc1_arguments(cxx_file(bench.directory)))


def linked_arms(directory: Path) -> list[Arm]:
    """The ordered cc1 with the word heap in its link, and the same without, under the launcher."""
    program = cc1(directory)
    plain, ordered = build_both(program)
    with_heap = directory / "with-heap"
    flags: list[str | Path] = ["--order", directory / "hot.txt", "--options=file,heap"]
    output_of(*program.link_command("lld", *flags), "-o", with_heap)
    arguments = cc1_arguments(cxx_file(directory))
    off, on = ["env", "HUGEALIGN=off"], ["env", "HUGEALIGN=file,budget=0"]
    return [
        Arm("small", off, [plain, *arguments]),
        Arm("control", off, [plain, *arguments]),
        Arm("launcher", [*launcher_of("heap"), *on], [ordered, *arguments]),
        Arm("linked", ["env", "HUGEALIGN=budget=0"], [with_heap, *arguments]),
    ]


def rocksdb(bench: Bench) -> Workload:
    """Debian builds it without -ffunction-sections, so only inline functions and templates move."""
    return comparison(*build_both(store(bench.directory)), ["150000", "30000", "200"])


def print_link_times(directory: Path) -> None:
    def seconds(command: list[str | Path]) -> float:
        started = time.perf_counter()
        output_of(*command, "-o", directory / "timed")
        return time.perf_counter() - started

    program = cc1(directory)
    build_both(program)
    for linker in ("lld", "gold", "bfd"):
        plain = program.link_command(linker)
        ordered = program.link_command(linker, "--order", directory / "hot.txt")
        rounds = [(seconds(plain), seconds(ordered)) for _ in range(3)]
        check_order(program, directory / "timed")
        ratio = median(b / a for a, b in rounds)
        print(
            f"ordered link, {linker}: {rounds[-1][1]:.1f} s, {ratio:.2f} times unordered",
            flush=True,
        )
