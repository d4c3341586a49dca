"""PostgreSQL 17 from its source, with the manual's lines added by the manual's script."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest

from support import postgres_build
from support.commands import INPUTS, MIB, NO_BUDGET, check, need, need_file, run
from support.machine import need_method
from support.postgres import Postgres
from support.release import installed_environment
from support.witness import Code, smaps_of

pytestmark = [pytest.mark.large, pytest.mark.xdist_group("postgresql"), pytest.mark.deadline(3600)]
OPTIONS = "file,shared"


@pytest.fixture(scope="module", autouse=True)
def source():
    need("bison", "flex", "perl")
    return need_file("sources/postgresql-17/tree", INPUTS)


@pytest.fixture(scope="module")
def server():
    postgres = Postgres(postgres_build.package())
    postgres_build.link_server(postgres.bin / "linked", OPTIONS)
    yield postgres
    postgres.remove()


def test_gate_passes_and_fails_without_hugealign():
    for options, status, said in ((OPTIONS, 0, "postgres: ok: 100.0%"), (None, 1, "no-stub")):
        with postgres_build.configured(options) as build:
            gate = run("meson", "test", "-vC", build, "layout", status=status, timeout=3000)
        assert said in gate.stdout


def test_regression_suite(server, source):
    regress, modules = "src/test/regress", server.home / "modules"
    inputs = shutil.copytree(source / regress, server.home / "regress")
    modules.mkdir()
    for module in (postgres_build.BUILD / regress).glob("*.so"):
        shutil.copy(module, modules)
    shutil.copy(postgres_build.BUILD / regress / "pg_regress", server.bin)
    with server.serving("linked", {}):
        done = run(
            server.bin / "pg_regress",
            f"--bindir={server.bin}",
            f"--inputdir={inputs}",
            f"--dlpath={modules}",
            f"--schedule={inputs}/parallel_schedule",
            "--max-connections=4",
            **{"env": server.env, "user": server.user, "cwd": server.home, "status": None},
        )
    differences = server.home / "regression.diffs"
    assert not done.returncode, differences.read_text()[:4000] if differences.exists() else done
    assert int(re.search(r"All (\d+) tests passed", done.stdout)[1]) > 200


def huge_share_of_buffers(pid):
    """By the backend's own page tables. Its largest shared mapping has the buffers."""
    text = Path(f"/proc/{pid}/smaps").read_text()
    pattern = r" rw-s .*\nSize: +(\d+)(?s:.*?)Rss: +(\d+)(?s:.*?)ShmemPmdMapped: +(\d+)"
    found = re.findall(pattern, text)
    _, resident, huge = max(tuple(map(int, sizes)) for sizes in found)
    return huge / resident if resident << 10 > 100 * MIB else None


def backend_under_load(server, program, is_enough):
    """Runs selects on a table larger than the buffers, until the huge share of those is enough."""
    with server.serving(program, {}, "-cshared_buffers=128MB", "-chuge_pages=off"):
        with server.in_background("pgbench", "-nS", "-T600", "postgres") as load:
            pid, share = "", None
            while load.poll() is None and (share is None or not is_enough(share)):
                time.sleep(0.5)
                query = "select pid from pg_stat_activity where query like 'SELECT abalance%'"
                pid = server.client("psql", "-Atc", query).strip()
                share = huge_share_of_buffers(pid) if pid else None
            return Code(smaps_of(pid), server.bin / program), share


@pytest.fixture(scope="module")
def tables(server):
    need_method("file")
    if "[always]" in Path("/sys/kernel/mm/transparent_hugepage/shmem_enabled").read_text():
        pytest.skip("all shared memory is huge here, so the control would be too")
    with server.serving("postgres", {}):
        server.client("pgbench", "-qi", "--scale=10")


def test_code_and_shared_buffers_are_huge(server, tables):
    code, share = backend_under_load(server, "postgres", lambda share: True)
    assert share == 0
    code, share = backend_under_load(server, "linked", lambda share: share >= 0.9)
    assert code.coverage >= 0.9 and share >= 0.9


def page_faults_while_buffers_fill(server, program):
    settings = "-chuge_pages=off", "-cautovacuum=off"
    with server.serving(program, {"HUGEALIGN": NO_BUDGET}, *settings) as pid:
        children = Path(f"/proc/{pid}/task/{pid}/children")
        helpers = children.read_text().split()
        server.client("pgbench", "-nS", "-Mprepared", "-t15000", "postgres")
        while len(children.read_text().split()) > len(helpers):
            time.sleep(0.1)
        return int(Path(f"/proc/{pid}/stat").read_text().split()[10])  # of its ended children


def test_buffers_fill_with_few_page_faults(server, tables):
    small, ours = (page_faults_while_buffers_fill(server, name) for name in ("postgres", "linked"))
    assert 0 < ours < small / 2


def test_autoconf(tmp_path, source):
    need("autoconf", "make")
    tree = shutil.copytree(source, tmp_path / "tree")
    options = {"cwd": tree, "env": installed_environment(), "timeout": 3000}
    run(postgres_build.ADD_HUGEALIGN, "autoconf", tree, **options)
    without = "--without-icu", "--without-readline", "--without-zlib"
    run("./configure", "--enable-hugealign", *without, "CFLAGS=-O0 -w", **options)
    run("make", "-sCsrc/backend", "generated-headers", **options)
    done = run("make", f"-sj{os.cpu_count()}", "-Csrc/backend", "check-layout", **options)
    assert "postgres: ok: 100.0%" in done.stdout
    assert check(tree / "src/backend/postgres", f"--options={OPTIONS}")["findings"] == []
    assert "PostgreSQL) 17" in run(tree / "src/backend/postgres", "--version").stdout
