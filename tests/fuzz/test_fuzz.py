"""A short, seeded run of each fuzzer. FUZZ_SECONDS=600 makes it a long one, with random seeds."""

import os
import re
from pathlib import Path

import pytest

from support.commands import BUILD, TOP, build_tree, need, run, tool
from support.programs import LINKERS, use_linker
from support.synthetic import R, RW, RX, segment, write_elf

FUZZERS = BUILD / "fuzz"
pytestmark = [pytest.mark.large, pytest.mark.xdist_group("fuzz")]


@pytest.fixture(scope="module")
def fuzzers():
    need("clang")
    build_tree(
        TOP,
        FUZZERS,
        "-Dfuzzers=true",
        "-Db_sanitize=address,undefined",
        "-Db_lundef=false",
        "-Doptimization=1",
        "-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all",
        env={"CC": "clang"},
    )
    return FUZZERS / "tests/fuzz"


def elf_seeds(corpus):
    source = "__thread int t; int data = 1, zero; int main(void) { return t + data + zero; }"
    for linker in LINKERS:
        for kind in ("-pie", "-no-pie", "-shared"):
            run(
                "gcc",
                "-xc",
                "-",
                "-fPIC",
                kind,
                *use_linker(linker),
                "-o",
                corpus / f"{linker}{kind}",
                input=source,
            )
    run(tool("patch"), "--page-size=64K", "--widen", corpus / "lld-pie", "-o", corpus / "patched")
    write_elf(
        corpus / "narrow",
        [segment(R, 0, 512), segment(RX, 4096, 8192), segment(RW, 1 << 17, 8, 0)],
        32,
        ">",
    )


def option_seeds(corpus):
    for i, text in enumerate(
        ["file,copy,log", "hugetlb=2MiB,no-widen", " budget = 5ms,'off'", "0x200000"]
    ):
        (corpus / str(i)).write_text(text)


def proc_seeds(corpus):
    for path in ("/proc/self/smaps", "/proc/self/maps", "/proc/self/status", "/proc/buddyinfo"):
        (corpus / Path(path).name).write_bytes(Path(path).read_bytes()[:3000])


SEEDERS = {"reader": elf_seeds, "patcher": elf_seeds, "options": option_seeds, "proc": proc_seeds}


@pytest.mark.parametrize("name", SEEDERS)
def test_fuzzer(fuzzers, tmp_path, name):
    SEEDERS[name](tmp_path)
    seconds = os.environ.get("FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=5000"]
    done = run(
        fuzzers / f"fuzz-{name}",
        *length,
        "-timeout=120",
        "-malloc_limit_mb=256",
        "-close_fd_mask=1",
        f"-artifact_prefix={FUZZERS}/{name}-",
        tmp_path,
        timeout=None,
    )
    runs, edges = re.findall(r"#(\d+)\s+DONE +cov: (\d+)", done.stderr)[0]
    print(f"{name}: {runs} runs, {edges} edges")
    assert int(runs) >= 5000 and int(edges) > 50
