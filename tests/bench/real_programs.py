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
from workload import SOURCES, output_of

INPUTS = SOURCES.resolve() / "inputs"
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


def gcc(directory: Path) -> list[str]:
    return ["g++", "-O2", "-S", cxx_file(directory), "-o", "-"]


def gcc_large(directory: Path) -> list[str]:
    return ["g++", "-fsyntax-only", written(directory / "large.cpp", LARGE_CXX_SOURCE)]


def clang(directory: Path) -> list[str]:
    return ["clang++", "-O2", "-S", cxx_file(directory), "-o", "-"]


def rustc(_: Path) -> list[str]:
    return ["rustc", "--edition=2021", "-O", "--emit=obj", f"{INPUTS}/table.rs"]


def python(_: Path) -> list[str]:
    return ["python3", f"{INPUTS}/table.py", "400000", "32"]


def mypy(_: Path) -> list[str]:
    return ["mypy", "--strict", "--cache-dir=/dev/null", f"{INPUTS}/table.py"]


def tsc(directory: Path) -> list[str]:
    source = written(directory / "a.ts", "export const words = new Set('a b'.split(' '));\n")
    return ["tsc", "--noEmit", "--strict", "--lib", "es2020", "--typeRoots", "none", source]


def jvm(directory: Path) -> list[str]:
    output_of("javac", "-d", directory, INPUTS / "Table.java")
    return ["java", "-cp", str(directory), "Table", "600000", "32"]


def javac(directory: Path) -> list[str]:
    classes = "".join(JAVA_CLASS.format(n=n) for n in range(10))
    return ["javac", "-d", ".", written(directory / "Steps.java", classes)]


def ruby(_: Path) -> list[str]:
    return ["ruby", f"{INPUTS}/table.rb", "300000", "32"]


def php(_: Path) -> list[str]:
    # -n loads no extensions, which PHP opens in a way that crashes under a preloaded allocator.
    return ["php", "-n", "-dmemory_limit=-1", f"{INPUTS}/table.php", "600000", "32"]


def perl(_: Path) -> list[str]:
    return ["perl", f"{INPUTS}/table.pl", "240000", "32"]


def sqlite(_: Path) -> list[str]:
    return ["sqlite3", "-bail", ":memory:", f".read '{INPUTS}/orders.sql'"]


def xz(directory: Path) -> list[str]:
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(50_000)]
    text = " ".join(rng.choices(words, k=200_000))
    return ["xz", "-6", "-T1", "-c", written(directory / "words.txt", text)]


def tiny_build(directory: Path) -> list[str]:
    """Processes that are too small to gain, and so show what the library costs each of them."""
    source = written(directory / "tiny.c", "int answer(void) { return 42; }\n")
    makefile = (
        "objects := $(addsuffix .o, $(shell seq 30))\nall: $(objects)\n$(objects): %.o:\n"
        f"\t@sed s/42/$*/ '{source}' >$*.c && cc -c $*.c && ar rc all.a $@ && rm $*.c\n"
    )
    return ["make", "-rB", "-f", written(directory / "tiny.mk", makefile)]


PROGRAMS: dict[str, Callable[[Path], list[str]]] = {
    prepare.__name__.replace("_", "-"): prepare
    for prepare in (gcc, gcc_large, clang, rustc, python, mypy, tsc, jvm, javac, ruby, php, perl)
    + (sqlite, xz, tiny_build)
}

if __name__ == "__main__":
    for name in sys.argv[2:]:
        print(shlex.join(PROGRAMS[name](Path(sys.argv[1]).resolve())))
