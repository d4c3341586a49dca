"""hugealign-patch on the output of every linker, and on unusual layouts."""

import os

import pytest

from support.commands import FIXTURES, HUGE, check, need, run, tool
from support.machine import need_method
from support.patching import assert_as_predicted, assert_grew_little, patch
from support.programs import (
    ARM_CC,
    LINKERS,
    assembly_file,
    compiled,
    copy_on_small_pages,
    expected_checksum,
    halves,
    helper,
    link,
    link_library,
    probe,
)
from support.synthetic import remove_section_headers
from support.witness import PAGE, Code, build_id, code_segments, sections, segments

pytestmark = pytest.mark.tools
ARM_RUN = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def plain(tmp_path, *extra, **options):
    return link(tmp_path / "plain", *extra, aligned=False, **options)


def assert_works(source, *, library=False, options=("--widen",)):
    output, report = patch(source, *options)
    assert_grew_little(source, output)
    assert report["coverage_after"] > 0.6
    need_method("copy")
    small = copy_on_small_pages(output, output.with_name("small"))
    for method in ("copy", "file,copy"):
        ran = (
            probe(helper("probe"), method, f"open={small}", of=small)
            if library
            else probe(small, method)
        )
        assert_as_predicted(ran.code, report)
    return output, report


@pytest.mark.quick
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-static", "-static-pie", "-shared"])
def test_default_links(tmp_path, linker, kind):
    if (linker, kind) == ("gold", "-static-pie"):
        kind = "-static"  # gold cannot link a static PIE
    source = plain(tmp_path, kind, linker=linker, main=None if kind == "-shared" else "probe.c")
    output, report = assert_works(source, library=kind == "-shared")
    assert {s.p_align for s in segments(output)} == {HUGE}
    assert ".hugealign.stub" in sections(output)

    moved = code_segments(output)[0].p_offset != code_segments(source)[0].p_offset
    assert moved == (linker in ("lld", "mold"))
    assert (build_id(output) != build_id(source)) == moved
    assert (report["build_id_before"], report["build_id_after"]) == (
        build_id(source),
        build_id(output),
    )
    if "static" not in kind:
        assert bytes.fromhex(build_id(output)) in output.read_bytes()[:PAGE]

    again, _ = patch(output, "--widen")
    assert again.read_bytes() == output.read_bytes()
    assert patch(source, "--widen", output=again)[0].read_bytes() == output.read_bytes()


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("kind", ["-pie", "-static", "-shared"])
def test_aarch64(tmp_path, linker, kind):
    need("qemu-aarch64")
    if linker == "lld":
        (tmp_path / "ld.lld").symlink_to("/usr/bin/ld.lld")
    library = kind == "-shared"
    source = plain(
        tmp_path,
        kind,
        f"-B{tmp_path}",
        cc=ARM_CC,
        linker=linker,
        main=None if library else "probe.c",
    )
    output, _ = patch(source, "--options=log")
    done = run(*ARM_RUN, *([helper("probe", ARM_CC), f"open={output}"] if library else [output]))
    assert done.stdout == expected_checksum() + "\n" and "hugealign: " in done.stderr


def test_musl(tmp_path):
    assert_works(plain(tmp_path, "-static", cc="musl-gcc"))
    source = link_library(tmp_path / "l.so", "-Wl,--no-as-needed", cc="musl-gcc", aligned=False)
    library, report = patch(source, "--widen")
    # musl does not align a library, so the first window may reach outside it.
    assert report["coverage_after"] < check(library)["aligned_coverage"]
    probe(helper("probe", "musl-gcc"), "log", f"open={library}", of=library).assert_log_is_true()


def test_free_space_behind_the_code_is_padded(tmp_path):
    source = plain(tmp_path, "-Wl,-z,max-page-size=0x200000", linker="gold")
    output, report = assert_works(source, options=[])
    assert code_segments(output)[0].p_filesz == 3 * HUGE
    run("strip", output)
    assert code_segments(output)[0].p_filesz == 3 * HUGE
    need_method("file")
    assert probe(output, "file").code.coverage > 0.99


def test_library_whose_dt_init_is_not_in_code(tmp_path):
    source, output = tmp_path / "l.so", tmp_path / "out.so"
    run("gcc", "-shared", "-xc", "-", "-Wl,-init=data", "-o", source, input="int data = 1;")
    done = run(tool("patch"), source, "-o", output, status=None)
    assert "DT_INIT is not in code" in done.stderr and done.returncode and not output.exists()


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_library_without_dt_init(tmp_path, linker):
    source = link_library(
        tmp_path / "l.so", "-nostartfiles", "-Wl,-Bsymbolic", aligned=False, linker=linker
    )
    assert "(INIT)" not in run("readelf", "-d", source).stdout
    assert_works(source, library=True)


def test_library_keeps_its_own_init(tmp_path):
    (tmp_path / "init.c").write_text(
        '#include <stdio.h>\nvoid first(int c, char **v) { printf("init %d %s\\n", c, v[1]); }'
    )
    source = link_library(tmp_path / "l.so", tmp_path / "init.c", "-Wl,-init=first", aligned=False)
    assert run(helper("probe"), f"open={patch(source)[0]}").stdout.startswith("init 2 open\n")


def test_large_bss(tmp_path):
    need("qemu-x86_64")
    (tmp_path / "bss.c").write_text(
        "#include <stdlib.h>\nvolatile char big[1 << 30];\n"
        "__attribute__((constructor)) void use(void)"
        "{ if (big[0] || big[sizeof big - 1]++) abort(); }"
    )
    output, _ = assert_works(plain(tmp_path, tmp_path / "bss.c"))
    assert expected_checksum() in run("qemu-x86_64", output).stdout


def test_low_fixed_address(tmp_path):
    output, _ = assert_works(
        plain(tmp_path, "-no-pie", "-Wl,-Ttext-segment=0x10000", compiled(FIXTURES / "rodata.c"))
    )
    pages = [
        range(s.p_vaddr // PAGE, (s.p_vaddr + s.p_memsz - 1) // PAGE + 1) for s in segments(output)
    ]
    assert pages[0][0] == 0x10 and all(a[-1] < b[0] for a, b in zip(pages, pages[1:]))


def test_several_code_segments(tmp_path):
    (tmp_path / "far.c").write_text(
        '__attribute__((section(".far"), constructor)) void far(void) {}'
    )
    source = plain(tmp_path, "-no-pie", tmp_path / "far.c", "-Wl,--section-start=.far=0x8000000")
    assert len(code_segments(source)) == 2
    assert_works(source)


def test_packed_relocations(tmp_path):
    source = plain(tmp_path, "-Wl,-z,pack-relative-relocs")
    assert "(RELR)" in run("readelf", "-d", source).stdout
    assert_works(source)


def test_sixteen_thousand_sections(tmp_path):
    assembly_file(
        tmp_path / "many.s", "".join(f'.section s{i},"a"\n.byte 1\n' for i in range(16000))
    )
    source = plain(tmp_path, tmp_path / "many.s", linker="lld")
    output = tmp_path / "out"
    run(tool("patch"), source, "-o", output)
    assert "Number of section headers:         160" in run("readelf", "-h", output).stdout
    assert expected_checksum() in run(output).stdout


def test_without_section_headers(tmp_path, program):
    source = plain(tmp_path)
    remove_section_headers(source)
    os.truncate(source, max(s.p_offset + s.p_filesz for s in segments(source)))
    assert "without section headers" in run(tool("patch"), source, "--in-place", status=2).stderr
    run(tool("patch"), source, "--in-place", "--no-stub")
    assert expected_checksum() in run(source).stdout and "load-align" not in check(source)["rules"]

    remove_section_headers(program)
    run(tool("patch"), program, "--in-place", "--options=log")
    assert "hugealign: " in run(program).stderr


GO_MAIN = """package main
import ("fmt"; "go/types"; "net/http"; "os"; "text/template")
var keep = []any{http.ListenAndServeTLS, template.New, types.NewChecker, (*types.Config).Check}
func main() {
    smaps, _ := os.ReadFile("/proc/self/smaps")
    fmt.Println("kept", len(keep))
    fmt.Println(string(smaps), keep)
}
"""
RUST_MAIN = """
extern "C" { fn step1399(x: u32, hook: usize) -> u32; static half0: u8; static half1: u8; }
fn main() {
    assert!(std::panic::catch_unwind(|| panic!()).is_err());
    println!("kept {}", unsafe { step1399(0, 0) } - 1395);
    println!("{}", std::fs::read_to_string("/proc/self/smaps").unwrap());
    println!("{:p} {:p}", unsafe { &half0 }, unsafe { &half1 });
}
"""


def assert_runs_as_predicted(source):
    need_method("copy")
    for options in ([], ["--widen"]):
        output, report = patch(source, *options)
        stdout = run(
            copy_on_small_pages(output, output.with_name("small")), env={"RUST_BACKTRACE": 0}
        ).stdout
        assert stdout.startswith("kept 4\n")
        assert_as_predicted(Code(stdout, output, "small"), report)
    assert report["coverage_after"] > 0.6


@pytest.mark.xdist_group("go")
@pytest.mark.parametrize("mode", ["exe", "pie"])
def test_go(tmp_path, go_env, mode):
    (tmp_path / "main.go").write_text(GO_MAIN)
    run("go", "build", f"-buildmode={mode}", "main.go", cwd=tmp_path, env=go_env)
    assert_runs_as_predicted(tmp_path / "main")


def test_rust(tmp_path):
    need("rustc")
    (tmp_path / "main.rs").write_text(RUST_MAIN)
    run("rustc", "main.rs", *(f"-Clink-arg={half}" for half in halves()), cwd=tmp_path)
    assert_runs_as_predicted(tmp_path / "main")
