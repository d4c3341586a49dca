"""A patched file among the tools that come before and after hugealign-patch."""

import re

import pytest

from support.commands import check, need, run
from support.machine import need_method
from support.patching import assert_as_predicted, patch
from support.programs import ARM_CC, LINKERS, helper, link, link_library, probe
from support.witness import build_id, segments

pytestmark = pytest.mark.tools
EDITORS = {
    "strip": ["strip"],
    "llvm-strip": ["llvm-strip"],
    "eu-strip": ["eu-strip"],
    "debuglink": ["objcopy", f"--add-gnu-debuglink={__file__}"],
    "patchelf": ["patchelf", "--set-rpath", "/a/long/path" * 20],
}


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-shared"])
def test_other_editors_before_and_after(tmp_path, editor, linker, kind):
    need(EDITORS[editor][0])
    need_method("copy")

    def code_of(path, options="file,copy"):
        if kind == "-shared":
            return probe(helper("probe"), options, f"open={path}", of=path).code
        return probe(path, options).code

    source = link(
        tmp_path / "p",
        kind,
        linker=linker,
        aligned=False,
        main=None if kind == "-shared" else "probe.c",
    )
    edited_after, report = patch(source, "--widen")
    before = code_of(edited_after).huge
    run(*EDITORS[editor], edited_after)
    assert code_of(edited_after).huge >= before > 0
    if (editor, kind) != ("patchelf", "-no-pie"):  # which moves the code in the file
        assert check(edited_after, "--min-coverage=60", "--require-stub")["ok"]

    run(*EDITORS[editor], source)
    edited_before, report = patch(source, "--widen")
    assert_as_predicted(code_of(edited_before), report)
    assert report["coverage_after"] > 0.6


@pytest.mark.parametrize(
    "cc, flag, marking",
    [
        ("gcc", "-fcf-protection", "IBT, SHSTK"),
        (ARM_CC, "-mbranch-protection=standard", "BTI, PAC"),
    ],
)
@pytest.mark.parametrize("stack", ["execstack", "noexecstack"])
def test_hardening_keeps_its_meaning(tmp_path, cc, flag, marking, stack):
    source = link_library(
        tmp_path / "l.so",
        "-nostartfiles",
        f"-Wl,-z,{stack},-z,relro",
        "-Wl,--no-warn-execstack",
        cc=cc,
        cflags=(flag,),
        aligned=False,
    )
    output, _ = patch(source)
    assert marking in run("readelf", "-n", output).stdout
    for kind in ("PT_GNU_STACK", "PT_GNU_RELRO"):
        (old,), (new,) = segments(source, kind), segments(output, kind)
        assert (old.p_flags, old.p_vaddr, old.p_memsz) == (new.p_flags, new.p_vaddr, new.p_memsz)
    (old,), (new,) = (segments(path, "PT_GNU_PROPERTY") for path in (source, output))
    assert (
        source.read_bytes()[old.p_offset :][: old.p_filesz]
        == output.read_bytes()[new.p_offset :][: new.p_filesz]
    )


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_gdb_uses_the_separate_debug_file(tmp_path, linker):
    need("gdb")
    source = link(tmp_path / "p", linker=linker, aligned=False, cflags=("-g",))
    run("objcopy", "--only-keep-debug", source, tmp_path / "p.debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={tmp_path}/p.debug", source)
    output, _ = patch(source, "--widen")
    session = run("gdb", "-nx", "-batch", "-ex=break step600", "-ex=run", "-ex=bt", output).stdout
    assert re.search(
        r"#0 +step600 \(x=\d+, hook=0x0\) at .*half0.c:602\n.* in main ", session, re.S
    )


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_perf_names_the_right_function(tmp_path, linker):
    need("perf")
    env = {"HOME": tmp_path}
    record = ["perf", "record", "-q", "-e", "cpu-clock:u", "-o", tmp_path / "data", "--"]
    if run(*record, "true", env=env, status=None).returncode:
        pytest.skip("perf may not record here")
    (tmp_path / "spin.c").write_text(
        "__attribute__((constructor)) void spin(void) { for (volatile int i = 0; i < 1e8; i++); }"
    )
    source = link(tmp_path / "p", tmp_path / "spin.c", linker=linker, aligned=False)
    run("perf", "buildid-cache", "--add", source, env=env)

    def hottest(*options):
        output, _ = patch(source, "--widen", *options)
        run(*record, output, env=env)
        lines = run("perf", "report", "-q", "--stdio", "-i", tmp_path / "data", env=env).stdout
        return lines.split("\n")[0].split()[-1], build_id(output) == build_id(source)

    if linker == "lld":
        name, same_id = hottest("--keep-build-id")
        assert same_id and name != "spin"
    assert hottest() == ("spin", linker == "bfd")


def test_gate_notices_that_patchelf_has_left_only_a_copy(tmp_path):
    need("patchelf")
    need_method("file")
    path, _ = patch(link(tmp_path / "p", "-no-pie", aligned=False), "--widen")
    assert probe(path, None).code.coverage > 0.6 and check(path, "--min-coverage=60")["ok"]
    run(*EDITORS["patchelf"], path)
    assert probe(path, None).code.huge == 0
    assert check(path, "--min-coverage=60")["rules"] == {"min-coverage"}
