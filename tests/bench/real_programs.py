"""real_programs.py DIRECTORY NAME...: writes the inputs of the suite's programs, prints commands.

Each command reads no standard input, writes only to its standard output and its current
directory, and prints the same at every run.
"""

import random
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from compilers import cxx_file
from workload import SOURCES, Command, cached, output_of

INPUTS = SOURCES / "inputs"
# Debian's programs, and not those of a version manager that comes first on the caller's PATH.
PATH = "/usr/bin:/bin:/usr/sbin"

LARGE_CXX_SOURCE = """#include <filesystem>
#include <regex>
bool is_source(const std::filesystem::path &path) {
  return std::regex_match(path.string(), std::regex(".*[.]c"));
}
"""
JAVA_CLASS = """class Step{n} {{
  java.util.Map<String, java.util.List<Integer>> index = new java.util.HashMap<>();
  long count(String word) {{
    return index.get(word).stream().filter(i -> i > {n}).map(i -> word + i).distinct().count();
  }}
}}
"""


def written(path: Path, text: str) -> str:
    path.write_text(text)
    return str(path)


def gcc(directory: Path) -> Command:
    return ["g++", "-O2", "-S", cxx_file(directory), "-o", "-"]


def gcc_large(directory: Path) -> Command:
    return ["g++", "-fsyntax-only", written(directory / "large.cpp", LARGE_CXX_SOURCE)]


def clang(directory: Path) -> Command:
    return ["clang++", "-O2", "-S", cxx_file(directory), "-o", "-"]


def rustc(_: Path) -> Command:
    return ["rustc", "--edition=2021", "-O", "--emit=obj", f"{INPUTS}/table.rs"]


def python(_: Path) -> Command:
    return ["python3", f"{INPUTS}/table.py", "400000", "32"]


def mypy(_: Path) -> Command:
    return ["mypy", "--strict", "--cache-dir=/dev/null", f"{INPUTS}/table.py"]


def tsc(directory: Path) -> Command:
    source = written(directory / "a.ts", "export const words = new Set('a b'.split(' '));\n")
    return ["tsc", "--noEmit", "--strict", "--lib", "es2020", "--typeRoots", "none", source]


def java_classes() -> Path:
    source = INPUTS / "Table.java"
    return cached("java", lambda place: output_of("javac", "-d", place, source), source)


def jvm(_: Path) -> Command:
    return ["java", "-cp", java_classes(), "Table", "600000", "32"]


def javac(directory: Path) -> Command:
    classes = "".join(JAVA_CLASS.format(n=n) for n in range(10))
    return ["javac", "-d", ".", written(directory / "Steps.java", classes)]


def ruby(_: Path) -> Command:
    return ["ruby", f"{INPUTS}/table.rb", "300000", "32"]


def php(_: Path) -> Command:
    # -n loads no extensions, which PHP opens in a way that crashes under a preloaded allocator.
    return ["php", "-n", "-dmemory_limit=-1", f"{INPUTS}/table.php", "600000", "32"]


def perl(_: Path) -> Command:
    return ["perl", f"{INPUTS}/table.pl", "240000", "32"]


def sqlite(_: Path) -> Command:
    return ["sqlite3", "-bail", ":memory:", f".read '{INPUTS}/orders.sql'"]


def xz(directory: Path) -> Command:
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(50_000)]
    text = " ".join(rng.choices(words, k=200_000))
    return ["xz", "-6", "-T1", "-c", written(directory / "words.txt", text)]


def tiny_build(directory: Path) -> Command:
    """Processes that are too small to gain, and so show what the library costs each of them."""
    source = written(directory / "tiny.c", "int answer(void) { return 42; }\n")
    makefile = (
        "objects := $(addsuffix .o, $(shell seq 30))\nall: $(objects)\n$(objects): %.o:\n"
        f"\t@sed s/42/$*/ '{source}' >$*.c && cc -c $*.c && ar rc all.a $@ && rm $*.c\n"
    )
    return ["make", "-rB", "-f", written(directory / "tiny.mk", makefile)]


PROGRAMS: dict[str, Callable[[Path], Command]] = {
    prepare.__name__.replace("_", "-"): prepare
    for prepare in (gcc, gcc_large, clang, rustc, python, mypy, tsc, jvm, javac, ruby, php, perl)
    + (sqlite, xz, tiny_build)
}

if __name__ == "__main__":
    for name in sys.argv[2:]:
        print(shlex.join(map(str, PROGRAMS[name](Path(sys.argv[1]).resolve()))))
