"""hugealign-check on directories, and its output formats."""

import json
import os
import pty
import re
import shutil
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from support.commands import HUGE, need, run, tool, tool_json
from support.programs import halves
from support.synthetic import R, RW, RX, good_layout, segment, write_elf

pytestmark = [pytest.mark.quick, pytest.mark.tools]
BAD_LAYOUT = [segment(R, 0, 4096), segment(RX, 4096, 2 * HUGE), segment(RW, 3 * HUGE, 1)]
# name on disk: name in JSON, name elsewhere
NAMES = {
    b"a \"b\" 'c' <d>&e": ["a \"b\" 'c' <d>&e"] * 2,
    b"100%0A,x:y": ["100%0A,x:y"] * 2,
    b"n\n::error::x\r": ["n\n::error::x\r", "n\\x0a::error::x\\x0d"],
    b"\x1b[2J\x7f\xc2\x9b": ["\x1b[2J\x7f\x9b", "\\x1b[2J\\x7f\\xc2\\x9b"],
    b"caf\xe9 \xed\xa0\x80": ["caf\\xe9 \\xed\\xa0\\x80"] * 2,
    "größe\uffff".encode(): ["größe\uffff", "größe\\xef\\xbf\\xbf"],
}


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for directory in ("t/bin", "t/lib/debug"):
        os.makedirs(directory)
    write_elf("t/lib/z.so", good_layout())
    write_elf("t/bin/server", good_layout())
    write_elf("t/bin/Old", BAD_LAYOUT)
    shutil.copy("/bin/true", "t/bin/helper")
    shutil.copy(halves()[0], "t/lib/half.o")
    shutil.copy(__file__, "t/README")
    run("objcopy", "--only-keep-debug", "/bin/true", "t/lib/debug/true.debug")
    os.link("t/bin/server", "t/bin/server-again")
    os.symlink("..", "t/lib/loop")
    os.symlink("z.so", "t/lib/z.so.1")
    os.mkfifo("t/pipe")


def paths(*arguments, status=1):
    return [entry["path"] for entry in tool_json("check", *arguments, status=status)["files"]]


def test_each_file_once_in_a_stable_order(tree):
    assert paths("t/", "t/lib", "t/bin/server") == ["t/bin/Old", "t/bin/server", "t/lib/z.so"]
    assert run(tool("check"), "t", status=1).stdout.splitlines()[-1] == (
        "2 ok, 1 failed, 0 unreadable, 7 skipped"
        " (2 not ELF, 1 objects, 1 debug-only, 1 small, 2 symbolic links)"
    )


def test_small_helpers(tree):
    assert "t/bin/helper" in paths("t", "--min-text=1k")
    assert paths("t", "t/bin/helper")[-1] == "t/bin/helper"


def test_padding_does_not_count_as_code(program):
    assert paths(program.parent, "--min-text=5.4M", status=0) == [str(program)]
    assert (
        "no file to judge" in run(tool("check"), program.parent, "--min-text=5.8M", status=2).stderr
    )


@pytest.mark.parametrize("pattern", ["Old", "O*", "bin/Old", "t/*/Old", "./t/bin/", "bin"])
def test_exclude(tree, pattern):
    assert "t/lib/z.so" in paths("t", "--exclude", pattern, status=0)


def test_exclude_does_not_match_the_named_directory(tree):
    assert "t/bin/Old" in paths("t", "--exclude=t*")
    assert "t/bin/Old" in paths("t/bin", "--exclude=b*", "--exclude=*bin*")


def test_debug_file_of_a_library_without_code_is_skipped(tree):
    need("eu-strip")
    run(
        "gcc",
        "-g",
        "-shared",
        "-nostdlib",
        "-xc",
        "-",
        "-o",
        "d.so",
        input="char d[1 << 18] = {1};",
    )
    run("eu-strip", "-f", "t/d.debug", "d.so")
    assert tool_json("check", "t", status=1)["skipped"]["debug_only"] == 2


def test_one_bad_file_hides_no_other(tree):
    os.truncate("t/bin/Old", 5000)
    files = tool_json("check", "t", status=2)["files"]
    assert [entry["ok"] for entry in files] == [False, True, True] and "truncated" in files[0][
        "error"
    ]
    suite = ElementTree.fromstring(run(tool("check"), "--format=junit", "t", status=2).stdout)[0]
    assert (suite.get("tests"), suite.get("errors"), suite.get("failures")) == ("3", "1", "0")


def test_depth_limit(tree):
    os.makedirs("t/" + "d/" * 257)
    done = run(tool("check"), "t", status=2)
    assert "limit of 256" in done.stderr and "t/lib/z.so: ok" in done.stdout


@pytest.fixture
def strange(tmp_path, monkeypatch):
    """The expected names, in the order of the scan."""
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        write_elf(name, BAD_LAYOUT)
    return [[f"./{shown}" for shown in NAMES[name]] for name in sorted(NAMES)]


def output(format, *arguments):
    return subprocess.run(
        [tool("check"), f"--format={format}", *arguments, "."],
        env={"LC_ALL": "C"},
        stdout=subprocess.PIPE,
    ).stdout.decode()


def test_names_in_json(strange):
    assert [entry["path"] for entry in json.loads(output("json"))["files"]] == [
        n[0] for n in strange
    ]


def test_names_in_text(strange):
    assert re.findall(r"^(.*): FAILED", output("text"), re.M) == [n[1] for n in strange]


def test_names_in_junit(strange):
    cases = list(ElementTree.fromstring(output("junit", "--min-coverage=99")).iter("testcase"))
    assert [case.get("name") for case in cases] == [n[1] for n in strange]
    assert all(case.find("failure").get("message") == "min-coverage" for case in cases)


def test_names_in_github_annotations(strange):
    lines = output("github", "--quiet", "--min-coverage=99").splitlines()
    matches = [
        re.fullmatch(r"::error file=([^,:]*),title=hugealign-check min-coverage::.*", line)
        for line in lines
    ]
    assert [unquote(match[1]) for match in matches] == [n[1] for n in strange]


def test_names_in_a_fix_to_paste(strange):
    for entry, name in zip(json.loads(output("json", "--min-coverage=99"))["files"], sorted(NAMES)):
        word = entry["findings"][0]["fix"].partition("--in-place ")[2]
        assert (
            subprocess.run(["bash", "-c", f"printf %s {word}"], stdout=subprocess.PIPE).stdout
            == b"./" + name
        )


def on_a_terminal(*command, env):
    near, far = pty.openpty()
    run(*command, stdout=far, stderr=far, status=1, env={"TERM": "xterm", "NO_COLOR": "", **env})
    os.close(far)
    with open(near, "rb", buffering=0) as terminal:
        return terminal.read(1 << 16).decode()


def test_colour_only_on_a_terminal(tree):
    assert "\033[1;31mFAILED" in on_a_terminal(tool("check"), "t", env={})
    assert "\033[1;" not in on_a_terminal(tool("check"), "t", env={"NO_COLOR": "1"})
    assert "\033" not in run(tool("check"), "t", status=1).stdout


def test_counter_during_a_long_scan(tree):
    need("strace")
    slowly = ["strace", "-o/dev/null", "-einject=getdents64:delay_exit=150000", tool("check"), "t"]
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    assert re.search(r"\r\d+ files\033\[K.*\r\033\[K", on_a_terminal(*slowly, env=env), re.S)
    assert run(*slowly, env=env, status=1).stderr == ""
