"""The binaries of each release are still read whole, and the last one's builds still work."""

import shlex
import shutil

import pytest

from support.commands import BUILD, FIXTURES, TOP, check, need, run, tool, tool_json
from support.consumers import running_code
from support.machine import need_method
from support.programs import (
    CACHE,
    LINKERS,
    compiled,
    copy_on_small_pages,
    helper,
    link,
    link_library,
    probe,
    use_linker,
)
from support.release import installed_environment

RELEASES = {"0.1": "dbcedb0", "0.2": "c5a7b82", "0.3": "5115c8c"}
LATER_WORDS = {"0.1": ["hot", "heap", "shared"], "0.2": ["heap", "shared"], "0.3": ["shared"]}
of_the_last_release = pytest.mark.parametrize("released", ["0.3"], indirect=True)
pytestmark = [pytest.mark.large, pytest.mark.xdist_group("installed")]


@pytest.fixture(scope="module", params=RELEASES)
def released(request):
    """Its installation prefix, named as its version, with its sources in src/."""
    need("git")
    commit = RELEASES[request.param]
    if run("git", "-C", TOP, "cat-file", "-e", f"{commit}^{{commit}}", status=None).returncode:
        pytest.skip(f"the commit {commit} is not here, as in a tarball")
    home, build = CACHE / request.param, CACHE / f"build-{commit}"
    if not home.exists():
        run("git", "-C", TOP, "archive", "--prefix=src/", "-o", CACHE / "released.tar", commit)
        shutil.unpack_archive(CACHE / "released.tar", home)
        options = f"--prefix={home}", "--libdir=lib", "--buildtype=plain"
        run("meson", "setup", build, home / "src", *options)
        run("meson", "install", "-C", build)
    return home


def old_flags(released, *arguments):
    return shlex.split(run(released / "bin/hugealign-flags", *arguments).stdout)


def made_by_the_release(released, path, kind):
    if kind == "linked":
        return link(path, *old_flags(released), aligned=False)
    build = link_library if kind == "patched library" else link
    build(path, compiled(FIXTURES / "rodata.c"), aligned=False)
    run(released / "bin/hugealign-patch", "--in-place", "--options=widen", path)
    return path


@pytest.mark.parametrize("kind", ["linked", "patched", "patched library"])
def test_its_binaries(released, tmp_path, kind):
    need_method("copy")
    path = made_by_the_release(released, tmp_path / "old", kind)
    entry = check(path, "--require-stub", "--min-coverage=99")
    assert entry["ok"] and entry["options"] == ("" if kind == "linked" else "widen")

    def code_under(options, through=()):
        run(tool("patch"), "--in-place", f"--options={options}", path)
        assert check(path, "--min-coverage=0")["options"] == options
        small = copy_on_small_pages(path, tmp_path / "small")
        command = [helper("probe"), None, f"open={small}"] if "library" in kind else [small, None]
        return probe(*command, of=small, through=through).code

    assert code_under("off", [tool("run"), "--code=preload"]).huge == 0
    copied = code_under("copy,widen")
    assert copied.coverage >= 0.99 and copied.backings == {"memfd"}


@pytest.mark.parametrize("kind", ["linked", "patched", "patched library"])
def test_the_patcher_knows_which_words_its_stub_takes(released, tmp_path, kind):
    path = made_by_the_release(released, tmp_path / "old", kind)
    command = [helper("probe"), f"open={path}"] if "library" in kind else [path]
    for word in ("libs", "hot", "heap", "shared"):
        is_later = word in LATER_WORDS[released.name]
        said = run(*command, env={"HUGEALIGN": f"no-{word}"}).stderr
        assert ("unknown option" in said) == is_later
        options = f"--options=file, NO-{word.upper()}"
        done = run(tool("patch"), "--dry-run", options, path, status=2 * is_later)
        assert (f"does not know the option no-{word}." in done.stderr) == is_later


def test_its_stub_is_known_to_copy_by_default(released, tmp_path, program):
    need_method("copy")
    flags = old_flags(released)
    old = link(tmp_path / "old", *flags, aligned=False)
    no_file = {"HUGEALIGN": "no-file"}
    for path, backings in ((old, {"memfd"}), (program, set())):
        small = copy_on_small_pages(path, tmp_path / "small")
        assert probe(small, None, env=no_file).code.backings == backings
        report = tool_json("patch", "--dry-run", "--options=file", path)
        assert ("copy" in report["dropped_options"]) == bool(backings)


def test_the_gate_knows_which_words_its_stub_takes(released, tmp_path):
    path = made_by_the_release(released, tmp_path / "old", "patched")
    path.write_bytes(path.read_bytes().replace(b"widen" + bytes(250), b"no-pack" + bytes(248)))
    assert "unknown option" in run(path).stderr
    assert check(path, "--min-coverage=0")["rules"] == {"bad-options"}


@of_the_last_release
def test_the_notes_of_its_heap_and_its_order(released, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where hugealign-flags writes the linker's form of the order
    (tmp_path / "order").write_text("step700\nstep3\n")
    flags = old_flags(released, "--options=file,heap", f"--order={tmp_path}/order", "--", "gcc")
    path = link(tmp_path / "old", *flags, aligned=False, cflags=("-ffunction-sections",))
    entry = check(path, "--require-stub", f"--order={tmp_path}/order")
    assert entry["ok"] and entry["options"] == "file,heap"


@of_the_last_release
@pytest.mark.parametrize("linker", LINKERS)
def test_its_link_line_and_header_with_todays_archive(released, tmp_path, linker):
    need_method("copy")
    flags = old_flags(released, "--", "gcc", *use_linker(linker))
    flags[-1] = BUILD / "tools/runtime/libhugealign.a"
    main = tmp_path / "main.o"
    run("gcc", "-c", "-D_GNU_SOURCE", f"-I{released}/include", FIXTURES / "probe.c", "-o", main)
    program = link(tmp_path / "p", main, *flags, linker=linker, aligned=False, main=None)
    assert check(program, "--require-stub")["findings"] == []
    report = probe(program, "copy", "query")
    assert report.code.coverage >= 0.99
    report.assert_result_is_true()


BUILDS = {
    "make": "make check",
    "cmake": "cmake . && make && ctest --no-tests=error",
    "autoconf": "autoreconf -i && ./configure --enable-hugealign && make check",
    "meson-installed": "meson setup b && meson test -C b && cp b/server .",
    # With the changelog's step for a machine that also has hugealign installed.
    "meson": "meson setup b --force-fallback-for=hugealign && meson test -C b && cp b/server .",
    "meson-heap": "unset PKG_CONFIG_PATH; PATH=/usr/bin:/bin"
    " && meson setup b && meson test -C b && cp b/server .",
}


@of_the_last_release
@pytest.mark.parametrize("name", BUILDS)
def test_its_example_projects(released, tmp_path, name):
    need("cmake", "autoreconf", "libtoolize")
    need_method("file")
    project = shutil.copytree(released / "src/docs/examples" / name, tmp_path / name)
    (project / "subprojects").mkdir()
    (project / "subprojects/hugealign").symlink_to(TOP)
    shutil.copy(released / "src/meson-module/hugealign.wrap", project / "subprojects")
    run("sh", "-c", BUILDS[name], cwd=project, env=installed_environment())
    assert running_code(project / "server").coverage >= 0.99


@of_the_last_release
def test_warm_start_makes_no_more_system_calls(released, tmp_path, program):
    need("strace")
    need_method("file")
    counts = []
    for path in (program, made_by_the_release(released, tmp_path / "old", "linked")):
        run(path)
        counts.append(len(run("strace", path).stderr.splitlines()))
    assert counts[0] <= counts[1]
