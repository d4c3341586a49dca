"""Each fix that hugealign-check prints passes the gate, pasted where it says."""

import re
import shlex

import pytest

from support.commands import HUGE, TOP, check, need, run
from support.consumers import TOOLS_ON_PATH, meson_build
from support.programs import LINKERS, halves, hugealign_flags, link, use_linker
from support.release import installed_environment
from support.synthetic import edit, set_load_alignment

# What a link has that breaks a rule, as hugealign-flags arguments and as plain ones, and the gate.
FAULTS = {
    "load-align": (None, [], []),
    "text-start": (None, ["-no-pie"], ["--page-size=4M"]),
    "no-stub": (None, [], ["--form=stub"]),
    "wrong-form": (["--manual"], [], ["--form=stub"]),
    "relro": (["--", "gcc", "-fuse-ld=bfd"], [], ["--form=stub"]),
    "address-zero": (None, ["-no-pie", "-Wl,-z,max-page-size=0x2000000"], ["--min-coverage=0"]),
}
CASES = [
    *((rule, linker) for rule in ("load-align", "text-start", "no-stub") for linker in LINKERS),
    ("wrong-form", "mold"),
    ("relro", "lld"),
    ("address-zero", "bfd"),
]


def in_a_shell(project, base, fix):
    line = f"cc {shlex.join(base)} main.c -o p {fix.rpartition(': ')[2]}"
    run("sh", "-c", line, cwd=project, env=TOOLS_ON_PATH)
    return project / "p"


def in_a_makefile(project, base, fix):
    recipe = f"cc {shlex.join(base)} main.c -o p {fix.rpartition(': ')[2]}"
    (project / "Makefile").write_text(f"p:\n\t{recipe}\n")
    run("make", cwd=project, env=TOOLS_ON_PATH)
    return project / "p"


def plain_arguments(fix):
    return [] if "`" in fix else fix.rpartition(": ")[2].split()


def in_meson(project, base, fix):
    named = re.search(r"in meson, use (.*?\))(?: with)?(.*?);", fix)
    (project / "meson.build").write_text(
        f"project('p', 'c')\nexecutable('p', 'main.c', link_args: {base + plain_arguments(fix)},"
        f" dependencies: {named[1] if named else []})"
    )
    (project / "subprojects").mkdir()
    (project / "subprojects/hugealign").symlink_to(TOP)
    options = [*named[2].split(), "-Dhugealign:tools=disabled"] if named else []
    return meson_build(project, *options) / "p"


def in_cmake(project, base, fix):
    need("cmake")
    named = re.search(r"in CMake, (.*?);", fix)
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(p C)\nenable_testing()\n"
        "find_package(Hugealign REQUIRED)\nadd_executable(NAME main.c)\n"
        f"target_link_options(NAME PRIVATE {' '.join(base + plain_arguments(fix))})\n"
        + (named[1] if named else "")
    )
    run("sh", "-c", "cmake -GNinja -B. && ninja", cwd=project, env=installed_environment())
    return project / "NAME"


WAYS_TO_PASTE = [
    in_a_shell,
    in_a_makefile,
    in_meson,
    pytest.param(in_cmake, marks=pytest.mark.xdist_group("installed")),
]


@pytest.mark.parametrize("paste", WAYS_TO_PASTE)
@pytest.mark.parametrize("rule, linker", CASES)
def test_relinking(tmp_path, paste, rule, linker):
    recipe, plain, gate = FAULTS[rule]
    if recipe and "--" not in recipe:
        recipe = [*recipe, "--", "gcc", *use_linker(linker)]
    ours = hugealign_flags(*recipe) if recipe else ()
    broken = link(tmp_path / "broken", *plain, *ours, linker=linker, aligned=False)
    rules = {rule, "text-tail"} if rule == "text-start" else {rule}  # gold starts at its header
    fixes = [f["fix"] for f in check(broken, *gate)["findings"] if f["rule"] in rules]
    if rule == "relro" and not fixes:
        pytest.skip("this lld does not have the fault of version 14")

    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    fixed = paste(tmp_path, [*use_linker(linker), *plain, *map(str, halves())], fixes[0])
    assert check(fixed, *gate)["ok"]
    run(fixed)


@pytest.mark.parametrize("paste", WAYS_TO_PASTE)
def test_relinking_keeps_the_files_words(tmp_path, paste):
    broken = link(tmp_path / "broken", stub=("--manual", "--options=Heap, file"))
    (finding,) = check(broken, "--form=stub")["findings"]
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    entry = check(paste(tmp_path, [*map(str, halves())], finding["fix"]), "--form=stub")
    assert (entry["ok"], entry["options"]) == (True, "heap,file")


def test_layout_form_is_given_no_option_of_the_stub(tmp_path):
    broken = link(tmp_path / "broken", stub=("--options=file,heap",))
    (finding,) = check(broken, "--form=layout")["findings"]
    assert "options" not in finding["fix"].lower()


@pytest.mark.tools
@pytest.mark.parametrize("typed, kept", [("heap,lgo", "heap"), ("HEAP,lgo,copy", "copy")])
def test_correcting_a_word_keeps_those_that_work(tmp_path, typed, kept):
    """In upper case, heap does not pull in its code."""
    flags = [flag.replace("=file", f"={typed}") for flag in hugealign_flags("--options=file")]
    path = link(tmp_path / "p", *flags, aligned=False)
    (fix,) = [f["fix"] for f in check(path)["findings"] if f["rule"] == "bad-options"]
    run("sh", "-c", fix.rpartition(": ")[2], env=TOOLS_ON_PATH)
    entry = check(path)
    assert (entry["findings"], entry["options"]) == ([], kept)


def test_common_page_size_of_the_projects_own(tmp_path):
    flags = "-Wl,-z,max-page-size=0x200000,-z,common-page-size=0x200000"
    path = link(tmp_path / "p", flags, linker="lld-14", aligned=False)
    (fix,) = [f["fix"] for f in check(path)["findings"] if f["rule"] == "relro"]
    link(path, flags, *plain_arguments(fix), linker="lld-14", aligned=False)
    assert check(path, "--min-coverage=0")["ok"] and run(path)


def misspell_options(path):
    edit(path, link(path).read_bytes().index(b"hugealign\0\0\0\1") + 20, "4s", b"fiel")


def claim_alignment(path):
    link(path, linker="lld", aligned=False)
    set_load_alignment(path, HUGE)


@pytest.mark.tools
@pytest.mark.parametrize(
    "rule, build, gate",
    [
        ("min-coverage", lambda p: link(p, aligned=False), "--min-coverage=70"),
        ("congruence", claim_alignment, "--min-coverage=0"),
        ("bad-options", misspell_options, "--form=stub"),
    ],
)
def test_commands(tmp_path, rule, build, gate):
    path = tmp_path / "it's a $program"
    build(path)
    fix = next(f["fix"] for f in check(path, gate)["findings"] if f["rule"] == rule)
    run("sh", "-c", fix.rpartition(": ")[2], env=TOOLS_ON_PATH)
    assert check(path, gate)["findings"] == [] and run(path)
