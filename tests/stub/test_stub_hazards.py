"""Whatever the process is like, the program runs as it would without the stub."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support.commands import FIXTURES, HUGE, need, need_root, run, tool
from support.machine import lack, need_method
from support.programs import (
    CACHE,
    compiled,
    copy_on_small_pages,
    expected_checksum,
    helper,
    link,
    link_library,
    link_library_with_text_relocation,
    link_packed,
    link_unpadded,
    probe,
)
from support.synthetic import set_load_alignment
from support.witness import parse_smaps, segments

MIDDLE = 600  # a function in the second window
ROUTES = {"file": ("file", []), "memfd": ("copy", []), "anonymous": ("copy", ["no-collapse"])}


@pytest.fixture(params=ROUTES)
def route(request, launch):
    """(the options, the command prefix, the backing that smaps shows)"""
    method, conditions = ROUTES[request.param]
    need_method(method)
    return method, launch(*conditions), request.param


def test_a_thousand_starts_beside_a_busy_thread(tmp_path, route):
    method, prefix, backing = route
    busy = tmp_path / "libbusy.so"
    run("gcc", "-shared", compiled(FIXTURES / "busy.c"), "-o", busy)
    # Mixed windows are swapped under every method, file included.
    program = link_packed(tmp_path / "p", "-Wl,--no-as-needed", busy)
    options = f"{method},widen,require"
    assert probe(program, options, through=prefix).code.backings == {backing}
    done = run(
        *prefix,
        "sh",
        "-ec",
        f"for i in $(seq 1000); do {program}; done",
        env={"HUGEALIGN": options},
    )
    assert done.stdout == f"{expected_checksum()}\n" * 1000


def test_breakpoint_set_before_the_start(program, route):
    need("gdb")
    method, prefix, _ = route
    # Displaced stepping writes to the page of _start, which would cost a second window.
    output = run(
        *prefix,
        "gdb",
        "-nx",
        "-batch",
        "-ex=set displaced-stepping off",
        f"-ex=break step{MIDDLE}",
        "-ex=run smaps",
        "-ex=delete",
        "-ex=continue",
        program,
        env={"HUGEALIGN": f"{method},log"},
    )
    assert re.search(rf"Breakpoint 1, \w+ in step{MIDDLE} ", output.stdout)
    assert expected_checksum() in output.stdout and "exited normally" in output.stdout
    assert "66.6%" in output.stderr and f"{method}: modified page" in output.stderr
    assert sum(m.huge for m in parse_smaps(output.stdout) if "x" in m.access) == 2 * HUGE


def test_code_that_the_program_made_unexecutable_is_left_so(tmp_path):
    need_method("copy")
    program = link(tmp_path / "p", stub=["--manual"])
    report = probe(program, None, f"unprotect={MIDDLE}", "apply=copy")
    assert [m.access for m in report.code.mappings].count("rw-p") == 1
    assert report.code.by_backing["memfd"] == 2 * HUGE and "other mapping" in report.stdout


def test_dropped_page_comes_back(program, method):
    report = probe(program, method, f"drop={MIDDLE}", "call")
    assert report.stdout.count(expected_checksum()) == 2


def test_core_has_a_backtrace_with_names(program, route, launch):
    need("gdb")
    if not re.fullmatch(r"core[^/]*\n", Path("/proc/sys/kernel/core_pattern").read_text()):
        pytest.skip("cores are not written to the working directory")
    method, prefix, _ = route
    run(
        *launch("core=0x10000000"),
        *prefix,
        program,
        f"abort={MIDDLE}",
        cwd=program.parent,
        env={"HUGEALIGN": f"{method},require"},
        status=-6,
    )
    (core,) = program.parent.glob("core*")
    backtrace = run("gdb", "-nx", "-batch", "-ex=bt", program, core).stdout
    assert re.search(rf"abort .*step{MIDDLE} .* main ", backtrace, re.S)


def test_exception_crosses_windows(tmp_path, route):
    method, prefix, _ = route
    program = link(tmp_path / "p", "-lstdc++", main="thrower.cpp")
    assert run(*prefix, program, env={"HUGEALIGN": method}).stdout.startswith("caught, 100.0%")


def assert_stays_inside(report, path):
    last = segments(path)[-1]
    start, end = report.code.bias, report.code.bias + last.p_vaddr + last.p_memsz
    assert all(start <= m.start and m.end <= end for m in report.code.mappings)
    report.assert_log_is_true()


def test_lowered_alignment(program, method):
    set_load_alignment(program, 4096)
    for _ in range(20):
        assert_stays_inside(probe(program, f"{method},widen,log"), program)


def test_start_through_the_loader(tmp_path, method):
    program = link_unpadded(tmp_path / "p")
    loader = re.search(r"interpreter: (.*)]", run("readelf", "-l", program).stdout)[1]
    report = probe(program, f"{method},log,require", through=[loader])
    assert report.code.coverage == 1
    assert_stays_inside(report, program)


@pytest.mark.parametrize("kind", ["-pie", "-static"])
def test_musl_program(tmp_path, method, kind):
    report = probe(link(tmp_path / "p", kind, cc="musl-gcc"), f"{method},log,require", "query")
    assert report.code.coverage >= 0.99
    report.assert_result_is_true()


def test_musl_library(tmp_path):
    need_method("copy")
    library = link_library(tmp_path / "l.so", cc="musl-gcc", without="padding")
    for _ in range(5):
        report = probe(helper("probe", "musl-gcc"), "log", f"open={library}", of=library)
        assert_stays_inside(report, library)
        assert report.code.huge >= HUGE


def test_foreign_mapping_in_the_gap(tmp_path, method):
    program = link_unpadded(tmp_path / "p", compiled(FIXTURES / "squatter.c"))
    report = probe(program, f"{method},log")
    assert "squatter: intact" in report.stdout and "other mapping" in report.stderr
    assert report.code.huge == 2 * HUGE
    report.assert_log_is_true()


def calls_of_the_stub(trace):
    """(name, its number among the calls of that name) for each call of the stub."""
    lines = trace.splitlines()
    first = next(i for i, line in enumerate(lines) if line.startswith("clock_gettime"))
    last = max(
        i
        for i, line in enumerate(lines)
        if line.startswith(("clock_gettime", "rt_sigprocmask(SIG_SETMASK"))
    )
    counts = Counter()
    for i, line in enumerate(lines[: last + 1]):
        name = line.partition("(")[0]
        counts[name] += 1
        if i >= first:
            yield name, counts[name]


@pytest.mark.parametrize("layout", [link_unpadded, link_packed], ids=["padded", "mixed"])
def test_each_system_call_fails_in_turn(tmp_path, route, layout):
    need("strace")
    method, prefix, _ = route
    program = layout(tmp_path / "p", "-static")
    env = {"HUGEALIGN": f"{method},widen,log"}
    expected = run(program, "state", env={"HUGEALIGN": "off"}).stdout
    run(*prefix, program, env=env)
    run(*prefix, "strace", "-o", tmp_path / "trace", program, env=env)
    calls = list(calls_of_the_stub((tmp_path / "trace").read_text()))
    assert {name for name, _ in calls} >= (
        {"mprotect", "madvise"}
        if (method, layout) == ("file", link_packed) and not lack("collapse")
        else {"mremap", "mmap", "madvise", "pread64"}
    )
    for name, nth in calls:
        for error in ("ENOMEM", "EINVAL"):
            done = run(
                *prefix,
                "strace",
                "-o/dev/null",
                f"-einject={name}:error={error}:when={nth}",
                program,
                "state",
                env=env,
            )
            # These two cannot really fail. Suppressed, they leave just what they would have undone.
            kept = 1 if name in ("close", "rt_sigprocmask") else 2
            assert done.stdout.splitlines()[:kept] == expected.splitlines()[:kept], (name, nth)


@pytest.mark.parametrize(
    "condition, covered",
    [
        ("mdwe", True),
        ("closed-stderr", True),
        ("broken-stderr", True),
        ("fsize=0", True),
        ("stack=65536", True),
        ("no-thp", False),
        ("nofile=3", None),
        ("nofile=4", None),
        ("nofile=5", None),
        ("nofile=6", True),
        ("as=0x1100000", None),
        ("data=0x100000", None),
    ],
)
def test_restricted_process(tmp_path, method, launch, condition, covered):
    program = copy_on_small_pages(link_unpadded(tmp_path / "l", "-static"), tmp_path / "p")
    plain = run(*launch(condition), program, "state", env={"HUGEALIGN": "off"})
    treated = run(*launch(condition), program, "state", env={"HUGEALIGN": f"{method},log"})
    assert treated.stdout == plain.stdout
    # Evicting takes a scratch file, and an anonymous executable page.
    evicts = method == "file" and lack("collapse")
    if covered is not None and not (evicts and condition in ("mdwe", "fsize=0")):
        assert probe(program, method, through=launch(condition)).code.coverage == covered


@pytest.mark.parametrize("way", ["link", "patch", "run"])
def test_dlopen_on_the_smallest_stack(tmp_path, method, way):
    library = link_library(tmp_path / "l.so", stub=[] if way == "link" else ["--no-stub"])
    if way == "patch":
        run(tool("patch"), "--in-place", library)
    library = copy_on_small_pages(library, tmp_path / "small.so")
    through = [tool("run"), "--code=preload", "--"] if way == "run" else []
    done = run(*through, helper("small_stack"), library, env={"HUGEALIGN": f"{method},log"})
    assert sum(m.huge for m in parse_smaps(done.stdout) if "x" in m.access) == 3 * HUGE


def test_log_into_a_file_past_its_size_limit(program, launch):
    with open(program.with_name("log"), "w") as log:
        done = run(*launch("fsize=0"), program, "state", env={"HUGEALIGN": "log"}, stderr=log)
    assert "signals 1 1" in done.stdout


def test_deleted_program(tmp_path, method, launch):
    original = link_unpadded(tmp_path / "p")
    (tmp_path / "gone").mkdir()
    doomed = shutil.copy(original, tmp_path / "gone")
    assert probe(doomed, method, through=launch("deleted"), of=original).code.coverage == 1
    assert not os.path.exists(doomed)


def test_program_replaced_by_another_of_the_same_name(tmp_path):
    """The path in maps, "p (deleted)", names a file with other contents."""
    need_method("file")
    program = link_unpadded(tmp_path / "p", stub=["--manual"])
    (tmp_path / "p (deleted)").write_bytes(b"\xcc" * program.stat().st_size)
    done = run(program, f"system=rm {program}", "apply=file", "call")
    assert done.stdout.count(expected_checksum()) == 2 and "message: 100.0%" in done.stdout


def test_execute_only_program(launch):
    need_root()
    need_method("copy")
    program = link_unpadded(CACHE / "execute-only")
    program.chmod(0o111)
    report = probe(program, "file,copy,log", through=launch("nobody"))
    assert report.code.coverage == 1 and "[copy]" in report.stderr
    report.assert_log_is_true()


def test_setuid_program_ignores_the_environment(program):
    need_root()
    need_method("copy")
    os.chown(program, 65534, 65534)
    program.chmod(0o4755)
    report = probe(program, "off,log,nonsense")
    assert report.code.coverage >= 0.99 and report.stderr == ""


def test_modified_page_is_found_without_pagemap(tmp_path):
    need("strace")
    need_method("copy")
    program = link(tmp_path / "p", stub=["--manual"])
    no_pagemap = ["strace", "-o/dev/null", "-einject=pread64:error=EPERM:when=3+"]
    assert probe(program, None, "apply=copy", through=no_pagemap).code.backings == {"memfd"}
    report = probe(program, None, f"modify={MIDDLE}", "apply=copy", through=no_pagemap)
    assert "memfd" not in report.code.backings and "modified page" in report.stdout


def test_library_with_text_relocations(tmp_path, method):
    library = link_library_with_text_relocation(tmp_path / "l.so")
    report = probe(helper("probe"), f"{method},log", f"open={library}", of=library)
    assert report.code.huge == 2 * HUGE and "modified page" in report.stderr
