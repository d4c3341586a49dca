"""The stub as an object file: its size, its calls, and the builds that it must fit into."""

import re

import pytest

from support.commands import TOP, need, run, tool
from support.machine import need_method
from support.programs import (
    ARM_CC,
    LINKERS,
    archive_built_by,
    expected_checksum,
    link,
    link_library,
    probe,
)
from support.witness import sections, segments


@pytest.fixture
def reference_compiler():
    if not re.match(
        r"x86_64\S*\s+12\b", run("sh", "-c", "gcc -dumpmachine; gcc -dumpversion").stdout
    ):
        pytest.skip("the size limit is stated for gcc 12 on x86-64")


def test_size(reference_compiler):
    sizes = re.findall(
        r"^\.(?:text|rodata|data|bss|init_array|eh_frame|note\.hugealign)\S* +(\d+)",
        run("size", "-A", archive_built_by("gcc")).stdout,
        re.M,
    )
    assert 4096 < sum(map(int, sizes)) <= 12 * 1024


def test_size_when_embedded(reference_compiler, tmp_path):
    if "clang" in run("readelf", "-p.comment", tool("patch")).stdout:
        pytest.skip("hugealign was not built by gcc")
    run(tool("patch"), "/bin/true", "-o", tmp_path / "p")
    assert 4096 < sections(tmp_path / "p")[".hugealign.stub"].sh_size <= 12 * 1024


def test_libc_functions():
    names = set(run("nm", "-uj", archive_built_by("gcc")).stdout.split())
    assert {name for name in names if not re.search("hugealign|:$|_GLOBAL_", name)} == {
        "getenv",
        "getauxval",
        "dl_iterate_phdr",
        "__errno_location",
    }


def test_system_calls_are_allowed_to_a_systemd_service():
    need("systemd-analyze")
    allowed, pending = set(), ["@system-service"]
    while pending:
        words = re.findall(
            r"^ +([@\w-]+)$", run("systemd-analyze", "syscall-filter", pending.pop()).stdout, re.M
        )
        pending += [word for word in words if word.startswith("@") and word not in allowed]
        allowed.update(words)
    used = {
        name
        for path in (TOP / "tools").rglob("*.[ch]")
        if path.parts[-2] in ("stub", "run")
        for name in re.findall(r"\bSYS_(\w+)", path.read_text())
    }
    assert "mremap" in used and "mincore" not in allowed
    assert used <= allowed


@pytest.mark.parametrize(
    "cc, flags",
    [
        ("gcc", "-fsanitize=address"),
        ("gcc", "-fsanitize=thread"),
        ("gcc", "-fsanitize=undefined"),
        ("clang", "-fsanitize=address"),
        ("gcc", "-flto"),
        ("gcc", "-Wl,--gc-sections,--as-needed"),
    ],
)
def test_instrumented_and_trimmed_builds(tmp_path, method, cc, flags):
    program = link(tmp_path / "p", flags, cc=cc, cflags=() if "-Wl" in flags else (flags,))
    if run(program, env={"HUGEALIGN": "off"}, status=None).returncode:
        pytest.skip(f"{flags} does not work on this kernel")
    report = probe(program, f"{method},log")
    assert report.code.coverage >= 0.99
    report.assert_log_is_true()


def test_valgrind(program, method):
    need("valgrind")
    done = run("valgrind", "-q", "--error-exitcode=9", program, env={"HUGEALIGN": f"{method},log"})
    assert done.stdout == expected_checksum() + "\n"
    assert len(done.stderr.splitlines()) == 1, done.stderr


@pytest.mark.parametrize(
    "cc, flag, marking, linker",
    [
        *(("gcc", "-fcf-protection", "IBT, SHSTK", linker) for linker in LINKERS),
        (ARM_CC, "-mbranch-protection=standard", "BTI, PAC", "bfd"),
    ],
)
def test_hardening_survives(tmp_path, cc, flag, marking, linker):
    # The distribution's start files may lack the marking themselves.
    library = link_library(
        tmp_path / "l.so",
        "-nostartfiles",
        "-Wl,-z,relro,-z,now",
        cc=cc,
        cflags=(flag, "-fstack-protector-all"),
        linker=linker,
    )
    assert marking in run("readelf", "-n", library).stdout
    assert [s.p_flags for s in segments(library, "PT_GNU_STACK")] == [6]
    assert len(segments(library, "PT_GNU_RELRO")) == 1


def test_stub_built_by_clang(tmp_path):
    need_method("file", "copy")
    program = link(tmp_path / "p", archive_built_by("clang"), without=r"\.a$|padding")
    for method in ("copy", "file"):
        assert probe(program, f"{method},require").code.coverage == 1
