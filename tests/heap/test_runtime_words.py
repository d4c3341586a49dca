"""The table of runtimes in hugealign-heap(7): its words, run on the real programs."""

import contextlib
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support.commands import TOP, environment, need, run
from support.consumers import TOOLS_ON_PATH
from support.machine import need_staging
from support.witness import parse_smaps, smaps_of

pytestmark = pytest.mark.large
MANUAL = (TOP / "docs/man/hugealign-heap.7.scd").read_text().replace("\\", "")
ROWS = re.findall(r"^\|  (.*)\n:  (.*)\n:  (.*)\n:  (.*)", MANUAL, re.M)
TABLE = {name: cells for name, *cells in ROWS}
PATH = {"PATH": TOOLS_ON_PATH["PATH"] + ":/usr/sbin"}

# For each row of the manual's table: its program, and arguments that make it read its input.
READING_INPUT = {
    "MariaDB": ("mariadbd", "--datadir=$PWD --user=root --bootstrap --skip-grant-tables"),
    "Node": ("node", "-e 'fs.readFileSync(0)'"),
    "JVM": ("javac", "Wait.java"),
    "Python": ("python3", "-"),
    "PHP": ("php", ""),
    "gcc": ("g++", "-xc++ -fsyntax-only -"),
    "clang": ("clang++", "-xc++ -fsyntax-only -"),
    "rustc": ("rustc", "--crate-type=lib --emit=metadata -"),
}
WAIT_JAVA = (
    "class Wait { public static void main(String[] a) throws Exception { System.in.read(); } }"
)


def files_with_huge_code(session):
    found = set()
    for pid in run("pgrep", "--session", session, status=None).stdout.split():
        with contextlib.suppress(OSError):  # it has ended since
            mappings = parse_smaps(smaps_of(pid))
            found |= {Path(m.path).name for m in mappings if m.huge and "x" in m.access}
    return found


@pytest.mark.parametrize("row", READING_INPUT)
def test_the_words_make_the_code_huge(tmp_path, row):
    program, arguments = READING_INPUT[row]
    need(program, "pgrep")
    need_staging()
    cell, words, _ = TABLE[row]
    names, enough = re.split(" or | and ", cell), any if " or " in cell else all
    (tmp_path / "Wait.java").write_text(WAIT_JAVA)
    java_home = Path(shutil.which(program)).resolve().parents[1]
    with subprocess.Popen(
        f"hugealign-run --tmpfs --heap {words} {arguments}",
        shell=True,
        cwd=tmp_path,
        env=environment(PATH | {"JAVA_HOME": java_home}),
        stdin=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        deadline = time.monotonic() + 300
        while process.poll() is None and time.monotonic() < deadline:
            huge = files_with_huge_code(process.pid)
            if enough(any(file.startswith(name) for file in huge) for name in names):
                break
            time.sleep(0.1)
        else:
            pytest.fail(f"{names} did not run on huge pages")
    assert process.returncode == 0


def test_each_row_with_huge_code_is_tried():
    assert {name for name, cells in TABLE.items() if cells[0] != "-"} == set(READING_INPUT)
