"""Patching what other rewriters and the newest linkers make, and what the report says of it."""

import os
import re
import shutil
import struct

import pytest

from support.commands import (
    FIXTURES,
    INPUTS,
    MIB,
    check,
    need,
    need_file,
    need_root,
    run,
    tool,
    tool_json,
)
from support.consumers import TOOLS_ON_PATH
from support.machine import need_method
from support.patching import assert_as_predicted, patch
from support.programs import CACHE, assembly_file, compiled, helper, link, link_library, probe
from support.witness import build_id, sections, segments

pytestmark = pytest.mark.tools
OWN_NOTE = '.section .note.own,"a",%note\n.balign 4\n.long 4, 0, 1\n.asciz "own"'


def plain(path, *extra, build=link, **options):
    return build(path, compiled(FIXTURES / "rodata.c"), *extra, aligned=False, **options)


def assert_runs_huge(path, report, library=False):
    need_method("copy")
    steps = (helper("probe"), "copy", f"open={path}") if library else (path, "copy")
    assert_as_predicted(probe(*steps, of=path).code, report)
    assert report["coverage_after"] > 0.6


@pytest.mark.parametrize(
    "kind", [["-static"], ["-static-pie"], ["-static", "-Wl,--rosegment"]], ids=str
)
def test_static_program_from_current_bfd(tmp_path, kind):
    output, report = patch(plain(tmp_path / "p", *kind, linker="bfd-current"), "--widen")
    assert not report["headers_moved"] and build_id(output)
    assert_runs_huge(output, report)
    for stripper in ("strip", "llvm-strip", "eu-strip"):
        need(stripper)
        run(stripper, output, "-o", tmp_path / "stripped")
        assert_runs_huge(tmp_path / "stripped", report)


@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-static", "-shared"])
def test_no_room_behind_the_headers(tmp_path, kind):
    note = assembly_file(tmp_path / "note.s", OWN_NOTE)
    library = kind == "-shared"
    source = plain(tmp_path / "p", kind, note, linker="lld", main=None if library else "probe.c")
    assert "do not strip" in run(tool("patch"), "--dry-run", source).stdout
    output, report = patch(source, "--widen")
    assert_runs_huge(output, report, library)
    assert patch(output, "--widen")[0].read_bytes() == output.read_bytes()
    # That is how Linux before 5.18 and qemu-user find a program's headers.
    first, *_, last = segments(output)
    assert library or last.p_vaddr - last.p_offset == first.p_vaddr - first.p_offset
    need("qemu-x86_64")
    assert library or "checksum" in run("qemu-x86_64", output).stdout


def test_library_whose_headers_were_moved_before(tmp_path):
    """BOLT leaves them so."""
    note = assembly_file(tmp_path / "note.s", OWN_NOTE)
    moved, _ = patch(plain(tmp_path / "l.so", note, build=link_library, linker="lld"))
    data = moved.read_bytes()
    moved.write_bytes(data.replace(b"hugealign\0\0\0\1", b"elsewhere\0\0\0\1"))
    program, _ = patch(plain(tmp_path / "p", "-Wl,--no-as-needed", moved), "--options=libs,log")
    assert f"{moved}: skipped: its headers have moved" in run(program).stderr


def test_note_of_crashpad_keeps_its_distance(tmp_path):
    """As in Chromium, where it lies right behind the headers."""
    (tmp_path / "note.c").write_text(
        r"""#include <link.h>
        #include <string.h>
        #include <sys/auxv.h>
        #include <unistd.h>
        __attribute__((visibility("hidden"))) int info;
        extern char __ehdr_start[];
        __asm__(".pushsection .note.crashpad.info,\"a\",%note\n.balign 4\n.long 9, 8, 0x4f464e49\n"
                ".ascii \"Crashpad\\0\\0\\0\\0\"\n.quad info - .\n.popsection");
        __attribute__((constructor)) static void find(void) {
          const Elf64_Phdr *p = (const Elf64_Phdr *)getauxval(AT_PHDR);
          for (unsigned n = getauxval(AT_PHNUM); n--; p++) {
            char *name = memmem(__ehdr_start + p->p_vaddr, p->p_type == PT_NOTE ? p->p_filesz : 0,
                                "Crashpad", 9);
            if (name && name + 12 + *(long *)(name + 12) == (char *)&info)
              return;
          }
          _exit(9);
        }"""
    )
    source = plain(tmp_path / "p", compiled(tmp_path / "note.c"), linker="lld")
    output, report = patch(source, "--widen")
    assert run(source) and not report["headers_moved"]
    assert_runs_huge(output, report)


@pytest.mark.parametrize("options", [["--widen"], ["--no-stub"]], ids=str)
def test_allocated_note_outside_every_segment(tmp_path, options):
    source = plain(tmp_path / "p", linker="lld")
    (tmp_path / "note").write_bytes(b"\4\0\0\0\0\0\0\0\1\0\0\0own\0")
    added = (
        f"--add-section=.note.own={tmp_path}/note",
        "--set-section-flags=.note.own=alloc,readonly",
    )
    run("objcopy", *added, source)
    output, _ = patch(source, *options)
    assert "own" in run("readelf", "-x.note.own", output).stdout.splitlines()[2] and run(output)


def shifted_by_lief(patched):
    python = need_file("lief/bin/python3", INPUTS)
    script = (
        "import lief, sys; elf = lief.parse(sys.argv[1]); new = lief.ELF.Segment();"
        "new.type = lief.ELF.Segment.TYPE.LOAD; new.content = [1];"
        "elf.add(new); elf.write(sys.argv[2])"
    )
    shifted = patched.with_name("shifted")
    run(python, "-c", script, patched, shifted)
    shifted.chmod(0o755)
    return shifted


def test_hot_range_of_a_shifted_stub(tmp_path):
    (tmp_path / "hot.txt").write_text("step7\n")
    flags = run(tool("flags"), "--no-stub", "--order=hot.txt", "--", "gcc", cwd=tmp_path).stdout
    source = link(tmp_path / "p", *flags.split(), aligned=False, cflags=("-ffunction-sections",))
    shifted = shifted_by_lief(patch(source)[0])
    run(tool("patch"), "--in-place", shifted)
    markers = re.findall(r"(\w+) \w hugealign_hot_(?:start|end)$", run("nm", shifted).stdout, re.M)
    head = shifted.read_bytes()[sections(shifted)[".hugealign.stub"].sh_offset :]
    assert list(struct.unpack_from("<48xQQ", head)) == sorted(int(at, 16) for at in markers)


@pytest.mark.parametrize("library", [False, True], ids=["program", "library"])
def test_stub_that_another_rewriter_has_shifted(tmp_path, library):
    patched, _ = patch(plain(tmp_path / "p", build=link_library if library else link), "--widen")
    shifted = shifted_by_lief(patched)
    entry = check(shifted, "--min-coverage=0")
    assert not entry["stub"] and "stale-stub" in entry["rules"]
    (fix,) = [f["fix"] for f in entry["findings"] if f["rule"] == "stale-stub"]
    report = tool_json("patch", "--dry-run", shifted)
    assert "stub: mended" in run("sh", "-c", fix.rpartition(": ")[2], env=TOOLS_ON_PATH).stdout
    assert check(shifted, "--min-coverage=60", "--form=stub")["ok"]
    assert_runs_huge(shifted, report, library)


def test_debug_file_by_the_printed_command(tmp_path):
    need("gdb", "lldb", "eu-addr2line")
    source = plain(tmp_path / "p", linker="lld", cflags=("-g",))
    run("objcopy", "--only-keep-debug", source, tmp_path / "old.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink", tmp_path / "old.debug", source)
    command = tool_json("patch", "--in-place", source)["debug_file_command"]
    address = re.search(r"(\w+) T step700\n", run("nm", tmp_path / "old.debug").stdout)[1]
    questions = (
        ["gdb", "-nx", "-batch", "-ex=info line step700", source],
        ["lldb", "--batch", "-o", "image lookup -n step700", source],
        ["eu-addr2line", "-e", source, f"0x{address}"],
    )
    assert "half1.c" not in run(*questions[-1]).stdout
    run("sh", "-c", command.replace("DEBUG_FILE", "old.debug"), cwd=tmp_path)
    assert all("half1.c" in run(*question).stdout for question in questions)
    assert check(source, "--min-coverage=30", "--form=stub")["ok"] and run(source)


def test_read_only_file_with_an_acl_and_an_attribute(launch):
    need_root()
    need("setfacl")
    home = CACHE / "owned"
    home.mkdir()
    path = plain(home / "p")
    patcher = shutil.copy(tool("patch"), home)
    os.setxattr(path, "user.origin", b"vendor")
    run("setfacl", "-m", "u:12:rx", path)
    path.chmod(0o555)
    run("chown", "-R", "65534:65534", home)
    before = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    run(*launch("nobody"), patcher, "--in-place", path)
    assert {name: os.getxattr(path, name) for name in os.listxattr(path)} == before


@pytest.mark.quick
def test_holes_are_kept(tmp_path, program):
    sparse = tmp_path / "sparse"
    run("cp", "--sparse=always", program, sparse)
    before = sparse.stat().st_blocks * 512
    assert before < sparse.stat().st_size - 2 * MIB
    run(tool("patch"), "--in-place", "--options=log", sparse)
    assert sparse.stat().st_blocks * 512 <= before + 65536


@pytest.mark.quick
def test_backup(tmp_path):
    path = plain(tmp_path / "it's")
    original = path.read_bytes()
    said = run(tool("patch"), "--in-place", "--backup", path).stdout
    patched = path.read_bytes()
    again = run(tool("patch"), "--in-place", "--backup", "--widen", path, status=2)
    assert "File exists" in again.stderr and path.read_bytes() == patched != original
    run("sh", "-c", re.search("roll back with: (.*)", said)[1])
    assert path.read_bytes() == original and os.listdir(tmp_path) == [path.name]


@pytest.mark.quick
def test_report_says_what_an_option_takes_away(tmp_path):
    widened, _ = patch(plain(tmp_path / "p"), "--widen")
    said = run(tool("patch"), "--dry-run", "--options=file", widened).stdout
    assert "take away: widen, so coverage falls" in said and "asked for no" not in said


def test_reports_say_what_file_can_reach(tmp_path):
    need_method("file", "copy")
    source = plain(tmp_path / "p", "-no-pie", linker="lld")
    output, report = patch(source)
    assert "asked for no huge pages" in run(tool("patch"), "--dry-run", source).stdout
    for path, when in ((source, "before"), (output, "after")):
        reached = probe(path, "file", through=[tool("run")]).code.coverage
        assert report[f"file_coverage_{when}"] == pytest.approx(reached, abs=0.002)
        assert check(path)["file_coverage"] == report[f"file_coverage_{when}"]
    assert report["file_coverage_before"] < report["coverage_before"]
    assert "needs-copy" in run(tool("doctor"), source).stdout


def test_nobody_recommends_a_patch_that_would_be_refused(tmp_path):
    source = plain(tmp_path / "p")
    with open(source, "ab") as file:
        file.write(b"an installer's payload")
    assert "hugealign-patch" not in run(tool("doctor"), source, status=None).stdout
    assert "hugealign-patch" not in run(tool("run"), "--code=preload", source).stderr
    refusal = run(tool("patch"), "--dry-run", source, status=2).stderr
    command = refusal.rpartition("use: ")[2].replace("COMMAND", str(source)).strip()
    assert "checksum" in run("sh", "-c", command, env=TOOLS_ON_PATH).stdout
