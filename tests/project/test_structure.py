"""The shape of the source tree, as docs/architecture.md draws it."""

import re
import shutil

import pytest

from support.commands import FIXTURES, TOP, run

pytestmark = pytest.mark.quick
TOOLS = TOP / "tools"
LIBRARIES_BELOW = {
    "base": [],
    "elf": ["base"],
    "proc": ["base"],
    "cli": ["base"],
    "rewrite": ["base", "cli", "elf"],
    "stage": ["base", "cli", "elf", "proc", "rewrite"],
    "launch": ["base", "cli", "elf", "proc", "rewrite", "stage"],
    "inspect": ["base", "elf", "proc"],
}
RUNTIME_BELOW = {
    "include": [],
    "plan": [],
    "arch": ["plan"],
    "system": ["arch", "plan"],
    "bind": ["plan", "system"],
    "data": ["bind", "plan", "system"],
    "stub": ["include", "plan", "system"],
    "methods": ["plan", "stub", "system"],
    "core.h": ["methods", "plan", "stub", "system"],
    "entries": ["core.h", "data", "include", "plan", "system"],
    "validate_options.c": ["plan"],
}


def includes_of(path):
    for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
        found = [place for place in (path.parent / name, TOOLS / name) if place.exists()]
        yield from [found[0].resolve()] if found else []


def may_use(user, used):
    if user[:2] == used[:2]:
        return True
    if user[0] == "runtime":
        return used[0] == "runtime" and used[1] in RUNTIME_BELOW[user[1]]
    if used[0] == "runtime":
        return True
    if user[0] == "lib":
        return used[0] == "lib" and used[1] in LIBRARIES_BELOW[user[1]]
    return (user[0], used[0]) == ("programs", "lib")


def test_direction_of_use():
    uses = [(path, used) for path in TOOLS.rglob("*.[chS]") for used in includes_of(path)]
    assert len(uses) > 100
    assert not [
        pair for pair in uses if not may_use(*(path.relative_to(TOOLS).parts for path in pair))
    ]


def test_no_circle_among_the_shared_modules():
    uses = {}
    for path in (TOOLS / "lib").rglob("*.[ch]"):
        modules = {used.with_suffix("") for used in includes_of(path)}
        uses.setdefault(path.with_suffix(""), set()).update(modules - {path.with_suffix("")})
    while leaves := [module for module, used in uses.items() if not used & uses.keys()]:
        for module in leaves:
            del uses[module]
    assert uses == {}


@pytest.mark.parametrize(
    "folder, licence", [("runtime", "0BSD"), ("lib", "MIT"), ("programs", "MIT")]
)
def test_licence_follows_the_folder(folder, licence):
    first_lines = {p.read_text().split("\n")[0] for p in (TOOLS / folder).rglob("*.[chS]")}
    assert {line.strip("/* ") for line in first_lines} == {f"SPDX-License-Identifier: {licence}"}


def edited_runtime(tmp_path, header, old, new):
    runtime = shutil.copytree(TOOLS / "runtime", tmp_path / "runtime")
    text = (runtime / header).read_text()
    assert old in text
    (runtime / header).write_text(text.replace(old, new, 1))
    return runtime


def test_new_method_does_not_compile_until_each_place_knows_it(tmp_path):
    row = "X(METHOD_FILE,"
    runtime = edited_runtime(tmp_path, "plan/methods.h", row, f"X(M, new, 'N', true, true) {row}")

    def errors(source):
        paths = f"-I{tmp_path}", f"-I{TOOLS}", f"-I{runtime}/arch/x86_64"
        return run("gcc", "-fsyntax-only", "-D_GNU_SOURCE", *paths, source, status=1).stderr

    in_the_stub = errors(runtime / "core.h")
    assert re.search("error: .*apply_new", in_the_stub)
    assert re.search("error: .*new_bytes", in_the_stub)
    assert re.search("error: .*explain_new", errors(TOOLS / "programs/doctor/causes.c"))


def test_new_switch_is_one_edit(tmp_path):
    runtime = edited_runtime(tmp_path, "plan/options.h", "X(log)", "X(log) X(a_rather_long_word)")
    sources = FIXTURES / "print_options.c", runtime / "plan/options.c", runtime / "plan/words.c"
    run("gcc", f"-I{tmp_path}", *sources, "-o", tmp_path / "p")
    assert (
        run(tmp_path / "p", "copy,a_rather_long_word").stdout == "copy a_rather_long_word 1000ms\n"
    )


def test_each_program_has_a_folder_of_tests_with_a_quick_one():
    programs = {path.name for path in (TOOLS / "programs").iterdir() if path.is_dir()}
    for name in programs - {"run"} | {"launch", "stub", "heap", "integrations"}:
        tests = (TOOLS.parent / "tests" / name).glob("test_*.py")
        assert any("pytest.mark.quick" in path.read_text() for path in tests), name
