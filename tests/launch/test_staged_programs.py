"""The distribution's own programs under hugealign-run --tmpfs."""

import os
import re
import subprocess
import time

import pytest

from support.commands import check, need, run, tool
from support.compilers import SOURCE
from support.machine import need_staging
from support.perf import profiled_functions, record_profile
from support.witness import Code, smaps_of

pytestmark = pytest.mark.large
STAGED = [str(tool("run")), "--tmpfs", "--options=require"]


def test_postgresql_serves_pgbench(postgres, tmp_path):
    need("perf")
    need_staging()
    program = postgres.bin / "postgres"
    with postgres.serving("postgres", {}, launcher=[*STAGED, *postgres.user_option]) as pid:
        postgres.client("pgbench", "--initialize")
        load = postgres.bin / "pgbench", "-h", postgres.home, "-Upostgres", "-St20000", "postgres"
        record_profile(tmp_path, pid, *load)
        seen = profiled_functions(tmp_path)
        code = Code(smaps_of(pid), program)
    predicted = check(program, "--min-coverage=0")["aligned_coverage"]
    assert code.coverage == pytest.approx(predicted, abs=0.002) and predicted > 0.3
    assert "hash_search_with_hash_value" in seen


def test_make_builds_with_a_staged_compiler(tmp_path):
    need("g++", "make", "perf")
    need_staging()
    compiler = os.path.realpath(run("g++", "-print-prog-name=cc1plus").stdout.strip())
    (tmp_path / "a.cpp").write_text(SOURCE)
    os.mkfifo(tmp_path / "b.cpp")
    run("g++", "-O2", "-c", "a.cpp", "-o", "expected", cwd=tmp_path)
    command = [*STAGED, "--with", compiler, "make", "-sj2", "CXXFLAGS=-O2", "a.o", "b.o"]
    with subprocess.Popen(command, cwd=tmp_path) as make:
        with open(tmp_path / "b.cpp", "w") as source:  # which the compiler has opened by now
            pid = run("pgrep", "-f", f"^{compiler} .* b.cpp").stdout.strip()
            assert Code(smaps_of(pid), compiler).coverage > 0.3
            record = ["perf", "record", "-operf.data", "-e", "cpu-clock:u", "-p", pid]
            perf = subprocess.Popen(
                record, cwd=tmp_path, env={"HOME": tmp_path, "PATH": "/usr/bin"}
            )
            while "perf_event" not in run("ls", "-l", f"/proc/{perf.pid}/fd").stdout:
                time.sleep(0.05)
            source.write('#include <regex>\nstd::regex pattern("a");')
        perf.wait()
    assert make.returncode == 0
    assert (tmp_path / "a.o").read_bytes() == (tmp_path / "expected").read_bytes()
    assert re.search(r"ggc_internal_alloc|bitmap_set_bit", profiled_functions(tmp_path))
