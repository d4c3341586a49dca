"""hugealign-patch as a command: options, reports, refusals, and how it replaces a file."""

import os
import shutil
import struct
import zipfile

import pytest

from support.commands import (
    FIXTURES,
    HUGE,
    check,
    need,
    need_file,
    need_root,
    run,
    running,
    tool,
    tool_json,
)
from support.consumers import TOOLS_ON_PATH, add_subproject, example, meson_build, running_code
from support.machine import need_method
from support.patching import patch
from support.programs import (
    assembly_file,
    compiled,
    expected_checksum,
    helper,
    link,
    link_library,
    probe,
)
from support.synthetic import edit, good_layout, write_elf
from support.witness import sections, segments, window_kinds

pytestmark = pytest.mark.tools


@pytest.fixture
def plain(tmp_path):
    return link(tmp_path / "plain", compiled(FIXTURES / "rodata.c"), aligned=False)


def refused(path, *options, through=()):
    before, names = path.read_bytes(), set(os.listdir(path.parent))
    done = run(*through, tool("patch"), path, "--in-place", *options, status=2)
    assert path.read_bytes() == before and set(os.listdir(path.parent)) == names
    assert done.stdout == ""
    return done.stderr


@pytest.mark.quick
def test_report_where_only_widen_would_gain(tmp_path):
    code = assembly_file(tmp_path / "s.s", f".globl main\nmain: .zero {HUGE}")
    rodata = compiled(FIXTURES / "rodata.c")
    run("gcc", "-no-pie", code, rodata, "-o", tmp_path / "p")
    report = run(tool("patch"), "--dry-run", tmp_path / "p").stdout
    assert "--widen would give 100.0%" in report and "without --widen no window" in report


@pytest.mark.quick
def test_report_and_its_gate(plain):
    output = plain.with_name("it's\nhuge")
    lines = run(tool("patch"), plain, "-o", output).stdout.splitlines()
    kinds = window_kinds(segments(plain)).values()
    percent = f"{1000 * HUGE // sum(size for _, size in kinds) / 10}%"
    assert lines[0].endswith(f"it's\\x0ahuge: coverage {percent} before, {percent} after")
    assert any("--widen would give 100.0%, and make" in line for line in lines)

    gate = run(tool("patch"), plain, "-o", output, "--widen").stdout.rpartition("gate it with: ")[2]
    assert "--min-coverage 100 --require-stub" in gate
    run("bash", "-c", gate, env=TOOLS_ON_PATH)
    shutil.copy(plain, output)
    run("bash", "-c", gate, env=TOOLS_ON_PATH, status=1)


@pytest.mark.quick
def test_dry_run_predicts_and_writes_nothing(plain):
    output = plain.with_name("out")
    dry = tool_json("patch", plain, "-o", output, "--dry-run")
    assert os.listdir(plain.parent) == ["plain"]
    assert tool_json("patch", plain, "-o", output) == {**dry, "dry_run": False}
    assert dry["size_after"] == output.stat().st_size


def test_no_stub(plain):
    output, _ = patch(plain, "--no-stub")
    assert check(output, "--require-stub", "--min-coverage=30")["rules"] == {"no-stub"}
    assert set(sections(output)) == set(sections(plain))


@pytest.mark.quick
@pytest.mark.parametrize("form", ["linked", "embedded"])
def test_existing_stub_only_gets_new_options(plain, program, form):
    source = program if form == "linked" else patch(plain, "--options=file,widen")[0]
    output, report = patch(source, "--options", " Copy, log")
    assert report["stub"] == "kept" and sections(output) == sections(source)
    assert patch(output)[0].read_bytes() == output.read_bytes()
    need_method("copy")
    assert run(output).stderr.count("[copy]") == 1
    assert "[copy]" not in run(output, env={"HUGEALIGN": "off"}).stderr


def test_widen_adds_to_the_options(plain):
    output, _ = patch(plain, "--options=file,require")
    assert patch(output, "--widen")[1]["options"] == "file,require,widen"


def test_version_1_of_the_note(plain):
    """Binaries in the field hold these bytes. A later version must still read them."""
    record = struct.pack("<III12sII256s", 276, 0, 1, b"hugealign", 1, 0, b"widen")
    output, _ = patch(plain, "--widen")
    at = sections(output)[".note.hugealign"].sh_offset
    assert output.read_bytes()[at : at + len(record)] == record
    assert check(output)["options"] == "widen"

    edit(output, at + 24, "<I", 2)
    assert check(output, "--require-stub", "--min-coverage=0")["ok"]
    assert "later version" in refused(output, "--options=log")


def test_embedded_options(plain, launch, tmp_path):
    need_method("copy")
    output, _ = patch(plain, "--options=require")
    assert "require is not met" in run(*launch("no-thp"), output, status=125).stderr
    assert run(output, "state").stdout == run(plain, "state").stdout

    library = link_library(tmp_path / "libbig.so", stub=["--no-stub"])
    run("gcc", compiled(FIXTURES / "probe.c"), "-Wl,--no-as-needed", library, "-o", tmp_path / "u")
    report = probe(patch(tmp_path / "u")[0], "copy,libs,log", of=library)
    assert report.code.coverage >= 0.99 and report.code.backings == {"memfd"}
    report.assert_log_is_true("libbig.so")


def test_setuid_output_ignores_the_environment(plain, tmp_path):
    need_root()
    library, _ = patch(link_library(tmp_path / "l.so", aligned=False))
    for program, steps in (
        (patch(plain)[0], []),
        (shutil.copy(helper("probe"), tmp_path / "opener"), [f"open={library}"]),
    ):
        assert "hugealign: " in run(program, *steps, env={"HUGEALIGN": "log"}).stderr
        os.chown(program, 0, 65534)
        os.chmod(program, 0o2755)
        assert run(program, *steps, env={"HUGEALIGN": "log"}).stderr == ""


def test_setuid_output_with_a_variable_that_the_loader_removes(plain):
    need_root()
    output, _ = patch(plain, "--options=log")
    os.chown(output, 0, 65534)
    output.chmod(0o2755)
    assert "on huge pages" in run(output, env={"TMPDIR": "/tmp"}).stderr


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_note_that_the_program_reads_is_not_moved(tmp_path, linker):
    assembly_file(
        tmp_path / "note.s", '.section .note.app,"a",%note\n.balign 4\n.long 4, 0, 1\n.asciz "app"'
    )
    library = link_library(
        tmp_path / "l.so", tmp_path / "note.s", "-s", aligned=False, linker=linker
    )
    output, report = patch(library)  # which checks that no such address changes
    assert report["headers_moved"] and sections(output)[".note.app"].sh_addr < 4096


@pytest.mark.quick
@pytest.mark.parametrize(
    "arguments, words",
    [
        (["--options=lgo"], "'lgo' is unknown"),
        (["--options=file copy"], "Separate these with commas"),
        (["--options=" + "log," * 64], "255 bytes"),
        (["--no-stub", "--widen"], "exclude --no-stub"),
        (["-o", "elsewhere"], "exclude each other"),
        (["another"], "exactly one"),
    ],
)
def test_misuse(plain, arguments, words):
    assert words in refused(plain, *arguments)


def test_appended_archive(plain):
    with zipfile.ZipFile(plain, "a") as archive:
        archive.writestr("payload", "data")
    assert "follow its ELF contents" in refused(plain)


def test_other_refusals(tmp_path):
    assert "supported architecture" in refused(
        write_elf(tmp_path / "f", good_layout(), machine=243)
    )
    loader = shutil.copy(need_file("/lib64/ld-linux-x86-64.so.2"), tmp_path / "loader")
    assert "dynamic loader" in refused(loader)
    assert "object file" in refused(shutil.copy(compiled(FIXTURES / "probe.c"), tmp_path / "o"))


def test_output_that_is_no_regular_file(plain):
    os.mkfifo(plain.with_name("fifo"))
    done = run(tool("patch"), plain, "-o", plain.with_name("fifo"), status=2)
    assert "not a regular file" in done.stderr and plain.with_name("fifo").is_fifo()


def test_attributes_survive(plain):
    need_root()
    need("setcap")
    os.chown(plain, 65534, 65533)
    plain.chmod(0o6750)
    os.setxattr(plain, "user.note", b"kept")
    run("setcap", "cap_net_bind_service+ep", plain)
    attributes = {name: os.getxattr(plain, name) for name in os.listxattr(plain)}
    plain.with_name("link").symlink_to("plain")
    run(tool("patch"), "--in-place", plain.with_name("link"))
    status = plain.stat()
    assert plain.with_name("link").is_symlink() and ".hugealign.stub" in sections(plain)
    assert (status.st_uid, status.st_gid, status.st_mode) == (65534, 65533, 0o106750)
    assert {name: os.getxattr(plain, name) for name in os.listxattr(plain)} == attributes


def test_ima_signature(plain):
    need_root()
    os.setxattr(plain, "security.ima", b"\3\2signature")
    assert "IMA signature" in refused(plain)
    run(tool("patch"), plain, "--in-place", "--force")
    assert "security.ima" not in os.listxattr(plain)


def test_running_program(plain):
    with running(plain, "wait", "call") as process:
        run(tool("patch"), plain, "--in-place")
        assert process.communicate()[0] == expected_checksum() + "\n"
    assert "hugealign: " in run(plain, env={"HUGEALIGN": "log"}).stderr


def strace(injection):
    need("strace")
    return ["strace", "-o/dev/null", "-EASAN_OPTIONS=detect_leaks=0", f"-einject={injection}"]


def test_failed_write(plain, launch):
    assert "No space left" in refused(plain, through=strace("pwrite64:error=ENOSPC:when=3"))
    assert "Input/output error" in refused(plain, through=strace("fsync:error=EIO"))
    assert "File too large" in refused(plain, through=launch("fsize=100000"))


@pytest.mark.parametrize("nth", [1, 3])
def test_lost_write_is_caught_by_the_verification(plain, nth):
    lost = strace(f"pwrite64:poke_enter=@arg2={'ee' * 1024}:when={nth}")
    assert "failed its verification" in refused(plain, through=lost)


@pytest.mark.parametrize("moment", ["pwrite64:when=3", "fsync", "linkat"])
def test_killed_midway(plain, moment):
    before = plain.read_bytes()
    run(*strace(f"{moment}:signal=KILL"), tool("patch"), plain, "--in-place", status=-9)
    assert os.listdir(plain.parent) == ["plain"] and plain.read_bytes() == before


def test_meson_post_link_step(tmp_path):
    build = meson_build(add_subproject(example("meson-patch", tmp_path)))
    run("meson", "test", "-C", build)
    need_method("copy")
    assert running_code(build / "server").coverage >= 0.7


def test_bare_name_is_found_on_the_path(tmp_path, plain):
    here = tmp_path / "here"
    here.mkdir()
    options = {"cwd": here, "env": {"PATH": tmp_path}}
    before = plain.read_bytes()
    assert tool_json("patch", "plain", "-o", "out", **options)["input"] == str(plain)
    assert str(plain) in run(tool("patch"), "--in-place", "plain", status=2, **options).stderr
    assert plain.read_bytes() == before

    def judged():
        files = tool_json("check", "plain", status=None, **options)["files"]
        return [file["path"] for file in files]

    assert judged() == [str(plain)]
    (here / "out").rename(here / "plain")
    assert judged() == ["plain"]
    (here / "plain").unlink()
    (here / "plain").mkdir()
    assert judged() == []


@pytest.mark.parametrize("word", ["heap", "shared", "pack"])
def test_heap_needs_a_link(plain, word):
    (line,) = refused(plain, f"--options=file,{word}").splitlines()
    assert "hugealign-run --heap" in line
    assert tool_json("patch", "-n", "--options=heap,no-heap", plain)["stub"] == "embedded"
