"""clang and gcc's cc1plus: a compile, and the start-up alone."""

import re
import shutil
from pathlib import Path

from support.commands import tool
from workload import COPY, FILE, Bench, Workload, output_of

CXX_SOURCE = """#include <map>
#include <string>
#include <vector>
#include <algorithm>
int count(std::vector<std::string> words) {
  std::map<std::string, std::vector<int>> index;
  std::sort(words.begin(), words.end());
  for (size_t i = 0; i < words.size(); i++) index[words[i]].push_back(i);
  return index.size();
}
"""


def cc1plus_path() -> str:
    return output_of("g++", "-print-prog-name=cc1plus").strip()


def cxx_file(directory: Path) -> str:
    (directory / "a.cpp").write_text(CXX_SOURCE)
    return str(directory / "a.cpp")


def large_libraries_of_clang() -> list[Path]:
    listing = output_of("ldd", shutil.which("clang++") or "clang++")
    return [Path(path) for path in re.findall(r"lib(?:LLVM|clang|z3)\S* => (\S+)", listing)]


def clang(bench: Bench) -> Workload:
    for library in large_libraries_of_clang():
        output_of(tool("patch"), library, "-o", bench.directory / library.name)
    return Workload(
        ["--turns", "clang++", "-O2", "-c", cxx_file(bench.directory), "-o", "/dev/null"],
        {"file": f"{FILE} LD_LIBRARY_PATH={bench.directory}", "copy": COPY},
    )


def cc1plus(bench: Bench) -> Workload:
    source = str(bench.directory / "a.ii")
    output_of("g++", "-E", cxx_file(bench.directory), "-o", source)
    command = [cc1plus_path(), "-quiet", "-O2", "-fpreprocessed", source, "-o", "-"]
    return Workload(["--turns", *command], {"copy": COPY})


def startup(bench: Bench) -> Workload:
    script = f"for i in $(seq 10); do {cc1plus_path()} -quiet -fpreprocessed /dev/null -o -; done"
    return Workload(["--turns", "sh", "-ec", script], {"copy": COPY})
