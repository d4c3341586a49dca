"""hugealign-order, on recordings by the real perf."""

import os
import re
import resource
import shutil

import pytest

from support.commands import TOP, need, run, tool, tool_json
from support.consumers import TOOLS_ON_PATH
from support.machine import need_staging
from support.ordering import lines_of, record
from support.programs import use_linker

pytestmark = pytest.mark.tools
SOURCE = r"""
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define SPIN(name) __attribute__((noipa)) void name(void) { \
  for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;) \
    for (volatile int i = 0; i < 1000000; i++) continue; }
#define FILL(name) __asm__(".text\n" #name ": .fill 3 << 20, 1, 0");
FILL(before) SPIN(in_parent) SPIN(never) FILL(between) SPIN(in_worker) SPIN(on_request)
int main(int argc, char **argv) {
  if (argc > 1) return on_request(), 0;
  if (fork() == 0) return in_worker(), 0;
  in_parent();
  wait(NULL);
  return 0;
}
"""


def build(directory, *flags, name="server"):
    command = "gcc", "-xc", "-", "-fno-toplevel-reorder", *use_linker("lld"), "-Wl,--build-id"
    run(*command, *flags, "-o", directory / name, input=SOURCE)
    return directory / name


def hot_functions(binary, *recordings):
    output = binary.with_name("hot.txt")
    report = tool_json("order", binary, *recordings, "-o", output)
    names = list(lines_of(output))
    assert report["hot_functions"] == len(names) and report["hot_bytes"] > 0
    return [name for name in names if name.startswith(("in_", "on_", "never"))]


@pytest.mark.parametrize("launcher", [[], ["--tmpfs"], ["--options=copy"]], ids=str)
def test_forking_server(tmp_path, launcher):
    """lld's code is at other offsets in a staged copy."""
    need_staging()
    server = build(tmp_path)
    through = [tool("run"), *launcher] if launcher else []
    assert hot_functions(server, record(tmp_path, *through, server)) == ["in_parent", "in_worker"]


def test_library_and_several_recordings_of_its_stripped_copy(tmp_path):
    library = build(tmp_path, "-shared", "-fPIC", name="full.so")
    run("strip", library, "-o", tmp_path / "libserver.so")
    run("gcc", tmp_path / "libserver.so", "-o", tmp_path / "p")
    first = record(tmp_path, tmp_path / "p", "request", name="first")
    second = record(tmp_path, tmp_path / "p", name="second")
    assert hot_functions(library, first, second) == ["in_parent", "in_worker", "on_request"]
    text = (tmp_path / "hot.txt").read_text()
    hot_functions(library, second, first)
    assert (tmp_path / "hot.txt").read_text() == text


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_the_stub_is_never_listed(tmp_path, linker):
    """The program runs the stub again and again."""
    source = """#include <hugealign.h>
        #include <stddef.h>
        __attribute__((noipa)) static void ask(void) { hugealign_apply("file", NULL); }
        __attribute__((noipa, visibility("hidden"))) void work(void) {
          for (volatile int i = 0; i < 10000; i++) continue;
          ask();
        }
        int main(void) {
          for (int i = 0; i < 30000; i++) work();
        }"""
    driver, program = ["gcc", *use_linker(linker)], tmp_path / "p"
    flags = run(tool("flags"), "--options=file", "--", *driver).stdout.split()
    include = f"-I{TOP}/tools/runtime/include"
    run(*driver, include, "-xc", "-", "-xnone", *flags, "-o", program, input=source)
    hot_functions(program, record(tmp_path, program, frequency=20000))
    listed = set(lines_of(tmp_path / "hot.txt"))
    assert {"work"} <= listed <= {"main", "work", "ask", "_start"}


def test_each_failure_names_its_cause_and_keeps_the_old_list(tmp_path):
    server, output = build(tmp_path, "-g"), tmp_path / "hot.txt"
    data = record(tmp_path, server)
    assert "without -ffunction-sections" in run(tool("order"), server, data, "-o", output).stderr
    before = output.read_text()
    few = record(tmp_path, server, name="few", frequency=100)
    run("strip", server, "-o", tmp_path / "stripped")
    (tmp_path / "other").mkdir()
    for arguments, words in (
        ([tmp_path / "stripped", data], "is stripped"),
        ([build(tmp_path / "other", "-O1"), data], "another build"),
        ([build(tmp_path, "-O2", name="unseen"), data], "has no samples in"),
        ([server, few], "Record for longer"),
        ([server, TOP / "README.md"], "perf buildid-list cannot read it"),
        ([data, server], "The binary comes first"),
        ([server, data, "-o", server], "not a list"),
    ):
        assert words in run(tool("order"), "-o", output, *arguments, status=2).stderr
    assert output.read_text() == before


def record_as(directory, way, server):
    if way != "pipe":
        return record(directory, server, options=[way])
    need("perf")
    with open(directory / "perf.data", "wb") as file:
        run("perf", "record", "-e", "cpu-clock:u", "-o", "-", server, stdout=file)
    return directory / "perf.data"


@pytest.mark.parametrize("way", ["-z", "-B", "pipe"])
def test_rebuilt_binary_where_perf_stores_no_build_id(tmp_path, way):
    server, output = build(tmp_path), tmp_path / "hot.txt"
    data = record_as(tmp_path, way, server)
    assert hot_functions(server, data) == ["in_parent", "in_worker"]
    command = tool("order"), server, data, "-o", output

    server.write_bytes(build(tmp_path, "-O1", name="other").read_bytes())
    assert "another build" in run(*command, status=2).stderr
    (tmp_path / "other").rename(server)
    os.utime(data)  # as a copy of it would be
    assert "another build" in run(*command, status=2).stderr
    assert "never" not in lines_of(output)


@pytest.mark.parametrize("way", ["--threads", "--buildid-mmap", "-g"])
def test_other_ways_to_record(tmp_path, way):
    server = build(tmp_path)
    assert hot_functions(server, record_as(tmp_path, way, server)) == ["in_parent", "in_worker"]


@pytest.mark.parametrize("way", ["-N", "pipe"])
def test_damaged_recording(tmp_path, way):
    server, output = build(tmp_path), tmp_path / "hot.txt"
    data = record_as(tmp_path, way, server)
    whole, middle = data.read_bytes(), data.stat().st_size // 2 | 1
    cases = [(whole[:size], "is cut off") for size in (5, 60, middle, len(whole) - 3)]
    cases += [(b"", "is empty"), (whole[:middle] + bytes(999) + whole[middle + 999 :], "damaged")]
    if way != "pipe":  # perf fills in the size of the records last
        cases.append((whole[:48] + bytes(8) + whole[56:], "perf record was killed"))
    output.write_text("old\n")
    for contents, cause in cases:
        data.write_bytes(contents)
        assert cause in run(tool("order"), server, data, "-o", output, status=2).stderr
    assert output.read_text() == "old\n"


def test_program_on_the_path(tmp_path):
    data, env = record(tmp_path, build(tmp_path)), {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    run(tool("order"), "server", data, "-o", tmp_path / "hot.txt", env=env, cwd="/")
    assert "in_worker" in lines_of(tmp_path / "hot.txt")


def test_a_fork_for_each_request(tmp_path):
    """A stand-in prints what perf would: 300,000 forks take too long to make. The limit on CPU time
    is far from both linear time, under a second, and quadratic time, about a minute."""
    server = build(tmp_path, "-no-pie")
    (address,) = re.findall(r"(\w+) T in_worker", run("nm", server).stdout)
    segments = run("readelf", "-lW", server).stdout
    offset, start = re.search(r"LOAD +(\w+) (\w+) .* E ", segments).groups()
    place = f"{int(start, 16) & ~4095:#x}(0x1000000) @ {int(offset, 16) & ~4095:#x} 00:00 1 1"
    with open(tmp_path / "events", "w") as file:
        print(f"1 PERF_RECORD_MMAP2 1/1: [{place}]: r-xp {server}", file=file)
        for pid in range(2, 300002):
            print(f"1 PERF_RECORD_FORK({pid}:{pid}):(1:1)\n{pid} {address} ({server})", file=file)
    (tmp_path / "perf").write_text(f'#!/bin/sh\n[ $1 = script ] && exec cat "$3"\necho " {server}"')
    (tmp_path / "perf").chmod(0o755)
    report = tool_json(
        *("order", server, tmp_path / "events", "-o", tmp_path / "hot.txt"),
        env={"PATH": f"{tmp_path}:/usr/bin:/bin"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (15, 15)),
    )
    assert report["samples"] == 300000 and list(lines_of(tmp_path / "hot.txt")) == ["in_worker"]


def test_the_manuals_steps(tmp_path):
    need("perf")
    need_staging()
    manual, example = (TOP / "docs/ordering.md").read_text(), TOP / "docs/examples/order"
    recording, listing, proving, comparing, _rust = re.findall(r"```sh\n(.*?)```", manual, re.S)

    def shell(script):
        return run("sh", "-ec", script, cwd=tmp_path, env=TOOLS_ON_PATH | {"HOME": tmp_path}).stdout

    def build_example(name, flags=""):
        flags = f"-ffunction-sections `hugealign-flags --options file {flags} -- gcc`"
        shell(f"mkdir {name}; gcc -O2 server.c {flags} -o {name}/server")

    shutil.copy(example / "server.c", tmp_path)
    build_example("build")
    shell(recording + listing)
    written, committed = (
        set(re.findall(r"step\d+", (place / "hot.txt").read_text()))
        for place in (tmp_path, example)
    )
    assert written <= committed and len(written) > len(committed) / 2

    build_example("plain")
    build_example("ordered", "--order hot.txt")
    shell("hugealign-check --order hot.txt ordered/server")
    proof = shell(proving.replace("--against", "--rounds=1 --against"))
    assert re.search(r"^ *command +\d", proof, re.M)
    assert "hot.txt covers" in shell(comparing)
