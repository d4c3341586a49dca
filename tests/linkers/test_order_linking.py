"""Applying a list of hot functions: every linker and build system, the gate, and the option hot."""

import re
import shlex

import pytest

from support.commands import HUGE, check, need, run, running, tool, tool_json
from support.consumers import add_subproject, example, running_code
from support.machine import need_method
from support.programs import assembly_file, link, probe, use_linker
from support.release import installed_environment

ORDERING = ["bfd", "gold", "lld", "bfd-current", "lld-current"]
HOT = [f"step{i}" for i in range(3, 1400, 14)]
SECTIONS = ("-ffunction-sections",)


def addresses(path):
    table = {}
    for address, name in re.findall(r"^(\w+) [tTwW] (.*)", run("nm", path).stdout, re.M):
        table.setdefault(name, []).append(int(address, 16))
    return table


def in_hot_range(path):
    """By nm alone."""
    table = addresses(path)
    (start,), (end,) = table["hugealign_hot_start"], table["hugealign_hot_end"]
    return {name for name, places in table.items() if all(start < at < end for at in places)}


def order_flags(directory, linker, text, *options):
    (directory / "hot list.txt").write_bytes(text.encode())
    command = *options, "--order", "hot list.txt", "--", "gcc", *use_linker(linker)
    return shlex.split(run(tool("flags"), *command, cwd=directory).stdout)


def ordered(directory, linker, text="\n".join(HOT), *extra, options=(), name="p", **more):
    flags = order_flags(directory, linker, text, *options)
    return link(
        directory / name, *flags, *extra, linker=linker, aligned=False, cflags=SECTIONS, **more
    )


@pytest.mark.parametrize("linker", ORDERING)
def test_list_as_people_save_it(tmp_path, linker):
    clean = ordered(tmp_path, linker)
    assert in_hot_range(clean) == set(HOT)
    messy = "\ufeff" + "".join(f" {name}\t # why\r\n\r\n# gone\r\n" for name in HOT + HOT[:3])
    again = ordered(tmp_path, linker, messy + "no_longer_there", name="again")
    assert again.read_bytes() == clean.read_bytes()
    assert check(again, "--order", tmp_path / "hot list.txt")["findings"] == []


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_name_stays_a_name(tmp_path, linker):
    names = ["a b", "x)*(.text", "q;}", "[z]", "*", "ünï", "/*c", "a,b"]
    source = "".join(
        f'.section ".text.{name}","ax"\n.type "{name}",%function\n"{name}": nop\n.size "{name}",1\n'
        for name in names
    )
    path = ordered(tmp_path, linker, "\n".join(names), assembly_file(tmp_path / "odd.s", source))
    assert in_hot_range(path) == set(names) and run(path)


CXX = """
#include <cstdio>
#define KEEP __attribute__((noipa))
namespace { KEEP int twin(int x) { return x * NUMBER; } }
struct NAME { KEEP NAME(); int n; };
NAME::NAME() : n(twin(NUMBER)) {}
KEEP __attribute__((hot)) int hot_one(NAME a) { return a.n + NUMBER; }
KEEP __attribute__((cold)) int cold_one(NAME a) { return a.n - NUMBER; }
KEEP int unlisted(NAME a) { return puts("") + a.n * NUMBER; }
#if NUMBER == 3
int other();
int main() { return hot_one(NAME()) + cold_one(NAME()) + unlisted(NAME()) + other() == 0; }
#else
int other() { return hot_one(NAME()) + cold_one(NAME()) + unlisted(NAME()); }
#endif
"""


@pytest.mark.parametrize(
    "cxx, linker, flags",
    [
        ("g++", "bfd", "-Wl,--gc-sections"),
        ("g++", "bfd", "-flto"),
        ("g++", "gold", "-Wl,--gc-sections,--icf=all"),
        ("g++", "gold", "-flto"),
        ("g++", "lld", "-Wl,--gc-sections,--icf=all"),
        ("clang++", "lld", "-flto=thin"),
    ],
)
def test_prefixes_twins_and_optimised_links(tmp_path, cxx, linker, flags):
    need(cxx)
    for number, name in ((3, "A"), (5, "B")):
        text = CXX.replace("NUMBER", str(number)).replace("NAME", name)
        (tmp_path / f"{name}.cpp").write_text(
            text.replace("noipa", "noinline") if "clang" in cxx else text
        )
    build = cxx, "-O2", *SECTIONS, *use_linker(linker), flags, "A.cpp", "B.cpp", "-o", "p"
    run(*build, cwd=tmp_path)
    wanted = {
        name for name in addresses(tmp_path / "p") if re.search("twin|_one|^main$|C[12]E", name)
    }
    done = run(*build, *order_flags(tmp_path, linker, "\n".join(sorted(wanted))), cwd=tmp_path)
    assert done.stderr == "" and len(wanted) >= 6 and run(tmp_path / "p")
    assert in_hot_range(tmp_path / "p") == wanted


def test_mold_goes_on_unordered_and_the_gate_says_so(tmp_path):
    (tmp_path / "hot").write_text("\n".join(HOT))
    done = run(tool("flags"), "--order", tmp_path / "hot", "gcc", *use_linker("mold"))
    assert "mold cannot order" in done.stderr
    path = link(tmp_path / "p", *shlex.split(done.stdout), linker="mold", aligned=False)
    (finding,) = check(path, "--order", tmp_path / "hot")["findings"]
    assert finding["rule"] == "order" and "mold cannot order" in finding["fix"]
    need_method("copy")
    assert probe(path, "copy,hot").code.coverage >= 0.99


@pytest.mark.tools
def test_gate(tmp_path):
    path, hot = ordered(tmp_path, "lld"), tmp_path / "hot list.txt"
    assert "hot range: 0x" in run(tool("check"), "--map", path).stdout
    flags = order_flags(tmp_path, "bfd", "\n".join(HOT))
    (finding,) = check(link(tmp_path / "q", *flags, aligned=False), "--order", hot)["findings"]
    assert "not together" in finding["message"] and finding["fix"].endswith("-ffunction-sections")
    hot.write_text("\n".join(HOT + [f"gone{i}" for i in range(50)]))
    entry = check(path, "--order", hot)
    assert entry["ok"] and entry["rules"] == {"stale-order"}
    run("strip", path)
    assert "stripped" in check(path, "--order", hot)["findings"][0]["message"]
    hot.write_text("main\r\n", encoding="utf-16")
    for command in ([tool("check"), path], [tool("flags")]):
        assert "UTF-16" in run(*command, "--order", hot, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("way", ["linked", "patched", "run"])
def test_hot_treats_only_the_range_after_strip(tmp_path, linker, way):
    need_method("copy")
    path = ordered(tmp_path, linker, options=[] if way == "linked" else ["--no-stub"])
    table = addresses(path)
    windows = table["hugealign_hot_end"][0] // HUGE - table["hugealign_hot_start"][0] // HUGE + 1
    run("strip", path)
    if way == "patched":
        run(tool("patch"), "--in-place", path)
    through = [tool("run")] * (way == "run")
    report = probe(path, "copy,hot,require,log", through=through)
    assert sum(m.huge for m in report.code.mappings if m.backing == "memfd") == windows * HUGE
    assert windows < 3 and ": 100.0% of" in report.stderr
    with running(*through, path, "wait", env={"HUGEALIGN": "copy,hot"}) as process:
        objects = tool_json("status", "--min-coverage=100", process.pid)["processes"][0]["objects"]
    assert objects[0]["hot_range"] and objects[0]["code_bytes"] <= windows * HUGE


BUILDS = {
    "meson": ("meson setup build", "ninja -C build test", "build/server"),
    "cmake": ("cmake -GNinja -B.", "ninja && ctest", "server"),
    "automake": ("autoreconf -i && ./configure", "make check", "server"),
    "make": ("true", "make -f plain.mk check", "server"),
}


@pytest.mark.xdist_group("installed")
@pytest.mark.parametrize("system", BUILDS)
def test_example_relinks_when_the_list_changes(tmp_path, system):
    need("cmake", "automake")
    project = example("order", tmp_path)
    configure, build, program = BUILDS[system]
    if system == "meson":
        add_subproject(project)
    env = {
        **installed_environment(),
        "LDFLAGS": use_linker("lld" if system == "cmake" else "bfd")[0],
    }
    run("sh", "-c", f"{configure} && {build}", cwd=project, env=env)
    listed = set((project / "hot.txt").read_text().split("\n")[1:-1])
    assert in_hot_range(project / program) == listed
    need_method("copy")
    assert 0 < running_code(project / program, "copy").by_backing["memfd"] <= 2 * HUGE

    with open(project / "hot.txt", "a") as file:
        file.write("step1001\n")
    run("sh", "-c", build, cwd=project, env=env)
    assert in_hot_range(project / program) == listed | {"step1001"}
    if system == "automake":
        run("make", "distcheck", cwd=project, env=env)
