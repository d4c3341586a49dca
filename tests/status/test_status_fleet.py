"""hugealign-status over many processes, and what would mislead a monitor."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.commands import run, running, tool, tool_json
from support.machine import need_method, need_staging
from support.programs import copy_on_small_pages, helper, link, link_library
from support.witness import Code, smaps_of

pytestmark = pytest.mark.tools
SAMPLE = re.compile(r'(\w+)\{((?:\w+="(?:[^"\\\n]|\\["\\n])*",?)+)\} (\d+)')


def metrics(*arguments):
    """{name: {labels: value}}, read as strictly as Prometheus does."""
    found, current = {}, None
    for line in run(tool("status"), "--format=prometheus", *arguments).stdout.splitlines():
        if line.startswith("# TYPE "):
            current = line.split()[2]
            assert found.setdefault(current, {}) == {}
        elif not line.startswith("# HELP "):
            name, labels, value = SAMPLE.fullmatch(line).groups()
            assert name == current and labels not in found[name]
            found[name][labels] = int(value)
    return found


def test_all_with_a_strange_name(program):
    need_method("copy")
    strange = program.rename(program.with_name(f'a"b\\c\n{os.getpid()}'))
    with running(strange, "wait", env={"HUGEALIGN": "copy"}) as process:
        found = metrics("--all", f"--object=a?b?c?{os.getpid()}")
        (total,) = tool_json("status", process.pid)["processes"]
        assert len(metrics("--all")["hugealign_heap_bytes"]) > 1
    ((labels, huge),) = found["hugealign_code_huge_bytes"].items()
    assert f'pid="{process.pid}"' in labels and huge == total["huge_bytes"] > 5 << 20
    assert "no process" in run(tool("status"), "--all", "--object=none-such", status=1).stderr


@pytest.mark.parametrize("options, small", [("file", False), ("off", True)])
def test_fresh_worker_does_not_trip_an_alert(program, options, small):
    need_method("file")
    program = copy_on_small_pages(program, program.with_name("small"))
    with running(program, "fork", "state", "wait", env={"HUGEALIGN": options}) as parent:
        parent.stdout.readline()
        worker = run("pgrep", "-P", parent.pid).stdout.strip()
        code = Code(smaps_of(worker), program)
        found = {name: sum(samples.values()) for name, samples in metrics(worker).items()}
        run(tool("status"), "--min-coverage=99", worker, status=int(small))
    assert code.coverage < 0.9 and found["hugealign_code_huge_bytes"] == pytest.approx(
        code.huge, abs=4096
    )
    assert found["hugealign_code_small_bytes"] == (found["hugealign_code_bytes"] if small else 0)


def test_library_that_a_worker_has_not_run_yet(tmp_path):
    need_method("file")
    library = link_library(tmp_path / "big.so")
    with running(
        helper("probe"), f"open={library}", "fork", "state", "wait", env={"HUGEALIGN": "file"}
    ) as parent:
        parent.stdout.readline()
        worker = run("pgrep", "-P", parent.pid).stdout.strip()
        assert Code(smaps_of(worker), library).huge == 0
        assert sum(metrics("--object=big.so", worker)["hugealign_code_small_bytes"].values()) == 0


def test_small_libraries_take_one_line():
    with running("bash", "-c", "echo; read") as process:
        said = run(tool("status"), process.pid).stdout
        process.stdin.write("\n")
    assert len(re.findall(r"\d+ libraries smaller than a huge page", said)) == 1
    assert "libc.so" not in said and re.search(r"total: code .*, heap ", said)


def test_second_mapping_of_the_program(program):
    """As V8 makes one for its built-in functions."""
    need_method("copy")
    with running(program, "map-again", "state", "wait") as process:
        process.stdout.readline()
        objects = tool_json("status", process.pid, "--min-coverage=99")["processes"][0]["objects"]
        assert "of this file again" in run(tool("status"), process.pid).stdout
    assert [o["second_mapping_bytes"] for o in objects if o["main"]] == [1 << 20]


def test_library_that_libs_came_too_early_for(tmp_path):
    library = copy_on_small_pages(
        link_library(tmp_path / "l", stub=["--no-stub"]), tmp_path / "late.so"
    )
    program = link(tmp_path / "program")
    with running(program, f"open={library}", "wait", env={"HUGEALIGN": "libs"}) as process:
        process.stdout.readline()
        assert "came later" in run(tool("status"), "--object=late.so", process.pid).stdout


def test_staged_files_keep_their_names_after_an_upgrade(tmp_path):
    need_staging()
    program = link(tmp_path / "a-server-with-a-long-name", aligned=False)
    library = link_library(tmp_path / "libbig.so.1", "-Wl,-soname,libbig.so.1", stub=["--no-stub"])
    launcher = tool("run"), "--tmpfs", "--with", library
    with running(*launcher, program, f"open={library}", "state", "wait") as process:
        while not process.first_line.startswith("state:"):
            process.first_line = process.stdout.readline()
        for path in program, library:
            os.rename(shutil.copy(helper("launch"), tmp_path / "new"), path)
        (report,) = tool_json("status", process.pid)["processes"]
        run(tool("status"), process.pid, f"--object={program.name}", "--min-coverage=30")
    staged = [o["path"] for o in report["objects"] if o["staged"]]
    assert staged[0] == f"{program} (deleted)"
    # Only root can open a mapped file that has no path.
    assert staged[1] == f"{library.name if os.geteuid() == 0 else 'a staged library'} (deleted)"


def test_worker_that_has_overwritten_its_environment(program):
    """As PostgreSQL's do, with their titles."""
    source = program.with_name("wiper.c")
    source.write_text(
        "#include <pthread.h>\n#include <string.h>\nextern char **environ;\n"
        "static void wipe(void) { for (char **v = environ; *v; v++) memset(*v, 0, strlen(*v)); }\n"
        "__attribute__((constructor)) static void start(void) { pthread_atfork(0, 0, wipe); }\n"
    )
    program = copy_on_small_pages(link(program, source), program.with_name("small"))
    with running(program, "fork", "state", "wait", env={"HUGEALIGN": "off"}) as parent:
        parent.stdout.readline()
        worker = run("pgrep", "-P", parent.pid).stdout.strip()
        assert b"=" not in Path(f"/proc/{worker}/environ").read_bytes()
        assert "the options say off" in run(tool("status"), worker).stdout
