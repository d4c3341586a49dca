"""Applying a list of hot functions: every linker and build system, the gate, and the option hot."""

import re
import shlex
import shutil

import pytest

from support.commands import HUGE, TOP, check, need, run, running, tool, tool_json
from support.consumers import TOOLS_ON_PATH, add_subproject, example, running_code
from support.machine import need_method
from support.ordering import addresses, flags_for, in_hot_range, lines_of
from support.programs import assembly_file, link, probe, use_linker
from support.release import installed_environment

ORDERING = ["bfd", "gold", "lld", "bfd-current", "lld-current"]
HOT = [f"step{i}" for i in range(3, 1400, 14)]
HEADING = "# hugealign-order list, version 2"
LAST_WITH_BARE_NAMES = "c5a7b82"
SECTIONS = ("-ffunction-sections",)


def order_flags(directory, linker, text, *options):
    (directory / "hot list.txt").write_bytes(text.encode())
    return flags_for(directory, "hot list.txt", linker, *options)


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


def with_shares(names, words=""):
    return [f"{name} 1% @{place} {words}" for place, name in enumerate(names, 1)]


@pytest.mark.parametrize("linker", ORDERING)
def test_list_with_shares_sorted_and_merged_by_hand(tmp_path, linker):
    names = HOT[::-1]
    lines = with_shares(names)
    clean = ordered(tmp_path, linker, "\n".join([HEADING, *lines]))
    assert sorted(in_hot_range(clean), key=addresses(clean).get) == names

    typed = [line.replace(" 1%", "\t1,0 %") + " # 50% @1 split" for line in lines[:50]]
    merged = sorted([HEADING, *typed, *lines[40:], "", "\ufeff" + HEADING, HOT[0] + " 0.1% @9999"])
    again = ordered(tmp_path, linker, "\ufeff" + " \r\n".join(merged), name="again")
    assert again.read_bytes() == clean.read_bytes()
    entry = check(again, "--order", tmp_path / "hot list.txt")
    assert entry["findings"] == []
    assert entry["order"] == {"names": 100, "gone_names": 0, "gone_share": 0, "outside_share": 0}


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_released_list_links_as_it_did(tmp_path, linker):
    need("git")
    released = run(
        "git", "-C", TOP, "show", f"{LAST_WITH_BARE_NAMES}:linker-scripts/order.sh", status=None
    )
    if released.returncode:
        pytest.skip("this checkout lacks the released commit")
    names = [*HOT[50:], "step4.cold", "step5.isra.0", "a b", "x*", *HOT[::-1]]
    flags = order_flags(tmp_path, linker, "\n".join(names))
    today = link(tmp_path / "today", *flags, linker=linker, aligned=False, cflags=SECTIONS)

    (output,) = tmp_path.glob(f"*.hugealign-{linker}")
    run("sh", "-c", released.stdout, "sh", linker, tmp_path / "hot list.txt", output)
    flags = [flag for flag in flags if not flag.endswith(".hugealign-lld.ld")]
    then = link(tmp_path / "then", *flags, linker=linker, aligned=False, cflags=SECTIONS)
    assert today.read_bytes() == then.read_bytes()


@pytest.mark.tools
@pytest.mark.parametrize(
    "text, cause",
    [
        ("main\n# hugealign-order list, version 3", "later version"),
        ("<<<<<<< HEAD\nmain 1% @1\n=======\nmain 2% @1\n>>>>>>> other", "merge conflict"),
    ],
)
def test_list_that_cannot_be_read(tmp_path, text, cause):
    (tmp_path / "hot").write_text(text)
    for command in (
        [tool("check"), "/bin/sh", "--order"],
        [tool("flags"), "--order"],
        [tool("order"), "/bin/sh", "perf.data", "--compare"],
    ):
        assert cause in run(*command, "hot", cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["hot"]


@pytest.mark.quick
def test_lists_of_one_name_in_two_folders(tmp_path):
    lists = {"server/hot.txt": HOT[:50], "client/hot.txt": HOT[50:]}
    for name, functions in lists.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("\n".join(functions))
    flags = {name: flags_for(tmp_path, name, "lld") for name in lists}
    for name, functions in lists.items():
        path = link(tmp_path / "p", *flags[name], linker="lld", aligned=False, cflags=SECTIONS)
        assert in_hot_range(path) == set(functions)


@pytest.mark.parametrize(
    "folder, linker",
    [("pkg-1.0~rc1", "bfd"), ("josé", "gold"), ("my project", "lld"), ("a,b", "lld")],
)
def test_make_in_any_folder(tmp_path, folder, linker):
    project = shutil.move(example("order", tmp_path), tmp_path / folder)
    (project / "server.c").write_text("int cold(void) { return 1; } int main(void) { return 0; }")
    (project / "hot.txt").write_text("main 100% @1 suffixed")
    env = TOOLS_ON_PATH | {"LDFLAGS": use_linker(linker)[0]}
    run("make", "-f", "plain.mk", "check", cwd=project, env=env)
    assert in_hot_range(project / "server") == {"main"}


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


@pytest.mark.tools
def test_gate_goes_by_the_share_of_what_is_gone(tmp_path):
    path, hot = ordered(tmp_path, "lld"), tmp_path / "hot list.txt"

    def gate(*more_lines):
        hot.write_text("\n".join([*with_shares(HOT), *more_lines]))
        return check(path, "--fatal-warnings", "--order", hot)

    entry = gate("renamed 100% @1", "too 50% @2", "renamed 20% @1")
    assert entry["rules"] == {"stale-order"} and not entry["ok"]
    assert entry["order"] == {"names": 102, "gone_names": 2, "gone_share": 0.6, "outside_share": 0}
    message = "2 of the 102 listed functions are gone, with about 60% of the samples"
    assert entry["findings"][0]["message"] == message

    assert gate(*(f"rare{i} 0.02% @1" for i in range(200)))["ok"]
    text = run(tool("check"), "--order", hot, path).stdout
    assert "200 of the 300 listed functions are gone, with about 4% of the samples" in text

    assert gate("step4 25% @1")["order"]["outside_share"] == 0.2
    text = run(tool("check"), "--order", hot, path).stdout
    assert "about 20% of the samples are outside the hot range" in text


@pytest.mark.tools
def test_chance_sample_in_code_that_cannot_move(tmp_path):
    """_start has no section of its own, and is a large part of a short list."""

    def rules(line):
        path = ordered(tmp_path, "gold", "\n".join([HEADING, "step3 100% @1", line]))
        assert in_hot_range(path) == {"step3"}
        return check(path, "--order", tmp_path / "hot list.txt")["rules"]

    assert rules("_start 0.2% @2") == set()
    assert rules("_start 5% @2") == rules("_start") == {"order"}


@pytest.mark.tools
def test_gate_counts_bare_names(tmp_path):
    path, hot = ordered(tmp_path, "lld"), tmp_path / "hot list.txt"
    for gone, rules in ((33, set()), (34, {"stale-order"})):
        hot.write_text("\n".join(HOT + [f"step{i}.llvm.12" for i in range(gone)]))
        entry = check(path, "--order", hot)
        assert entry["rules"] == rules and entry["order"]["gone_share"] is None
    assert entry["findings"][0]["message"] == "34 of the 134 listed functions are gone"
    assert "the compiler has changed their suffixes" in entry["findings"][0]["fix"]


@pytest.mark.tools
def test_gate_gives_the_hot_range_apart_from_its_windows(tmp_path):
    path = ordered(tmp_path, "lld", "\n".join(HOT[:53]), options=["--options=file,hot"])
    table = addresses(path)
    size = table["hugealign_hot_end"][0] - table["hugealign_hot_start"][0]
    text = run(tool("check"), path).stdout
    shown = re.search(r"of 2 MiB of code around the hot range of ([\d.]+) KiB", text)
    assert float(shown[1]) == pytest.approx(size / 1024, abs=0.1)


def test_advice_for_a_meson_build_directory_that_exists(tmp_path):
    project = add_subproject(example("order", tmp_path))
    ordering = (project / "meson.build").read_text()
    (project / "meson.build").write_text(ordering.replace(", 'order=hot.txt'", ""))
    run("meson", "setup", "build", cwd=project)
    (project / "meson.build").write_text(ordering)
    build, gate = ("ninja", "server"), ("--order", project / "hot.txt")
    run(*build, cwd=project / "build")
    (finding,) = check(project / "build/server", *gate)["findings"]

    command = finding["fix"].rpartition(": ")[2]
    assert command.startswith("meson configure")
    run("sh", "-c", command, cwd=project / "build")
    run(*build, cwd=project / "build")
    assert check(project / "build/server", *gate)["findings"] == []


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
    listed = set(lines_of(project / "hot.txt"))
    assert in_hot_range(project / program) == listed
    need_method("copy")
    assert 0 < running_code(project / program, "copy").by_backing["memfd"] <= 2 * HUGE

    with open(project / "hot.txt", "a") as file:
        file.write("step1001\n")
    run("sh", "-c", build, cwd=project, env=env)
    assert in_hot_range(project / program) == listed | {"step1001"}
    if system == "automake":
        run("make", "distcheck", cwd=project, env=env)
