"""The stub as an object file: its size, its calls, and the builds that it must fit into."""

import re

import pytest

from support.commands import TOP, need, run
from support.machine import need_method
from support.programs import (
    ARM_CC,
    LINKERS,
    archive_built_by,
    cross_file,
    expected_checksum,
    link,
    link_library,
    probe,
)
from support.witness import sections, segments

SIZE_LIMIT = 32 * 1024
ARM_CLANG = "clang --target=aarch64-linux-gnu"


@pytest.mark.parametrize("cc", ["gcc", "clang", ARM_CC, ARM_CLANG])
def test_size(tmp_path, cc):
    need(cc.split()[0], *[ARM_CC] * ("aarch64" in cc))
    cpu = "aarch64" if "aarch64" in cc else "x86_64"
    cross = [f"--cross-file={cross_file(tmp_path, cc, cpu)}"] * (cpu == "aarch64")
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/hugealign").symlink_to(TOP)
    (tmp_path / "meson.build").write_text("project('p', 'c')\nsubproject('hugealign')")
    run("meson", "setup", "b", *cross, cwd=tmp_path, env={} if cross else {"CC": cc})
    linked = "subprojects/hugealign/tools/runtime/libhugealign.a"
    embedded = f"subprojects/hugealign/tools/lib/rewrite/stub-{cpu}.elf"
    run("ninja", "-C", tmp_path / "b", linked, embedded)

    table = run("size", "-A", tmp_path / "b" / linked).stdout
    table = re.sub(r"^\S*heap.*?^Total", "", table, flags=re.M | re.S)  # linked only on request
    sizes = re.findall(
        r"^\.(?:text|rodata|data|init_array|eh_frame|note\.huge)\S* +(\d+)", table, re.M
    )
    assert 4096 < sum(map(int, sizes)) <= SIZE_LIMIT
    assert 4096 < sections(tmp_path / "b" / embedded)[".stub"].sh_size <= SIZE_LIMIT


def test_libc_functions():
    lines = run("nm", "-uA", archive_built_by("gcc")).stdout
    imports = {False: set(), True: set()}
    for member, name in re.findall(r"\.a:(\S+): +\w (?!hugealign|_GLOBAL_)(\S+)", lines):
        imports["heap" in member].add(name)
    both = {"getenv", "getauxval", "dl_iterate_phdr", "__errno_location"}
    assert imports[False] == both | {"__libc_stack_end"}
    assert imports[True] == both | {"__tls_get_addr", "_r_debug", "_dl_debug_addr"}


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
        for path in (TOP / "tools/runtime").rglob("*.[ch]")
        for name in re.findall(r"(?<!== )\bSYS_(\w+)", path.read_text())
    }
    assert "mremap" in used and "mincore" not in allowed
    assert used - allowed <= {"mincore"}  # which data/shared.c calls only where there is no filter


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
    settings = {"cc": cc, "cflags": () if "-Wl" in flags else (flags,)}
    if run(link(tmp_path / "control", flags, aligned=False, **settings), status=None).returncode:
        pytest.skip(f"{flags} does not work on this kernel, even without hugealign")
    program = link(tmp_path / "p", flags, **settings)
    assert expected_checksum() in run(program, env={"HUGEALIGN": "off"}).stdout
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
