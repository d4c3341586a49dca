"""The option word heap in a link: huge with no launcher, beside any allocator, and gated."""

import re
import shlex

import pytest

from support.commands import BUILD, FIXTURES, MIB, TOP, check, need, need_file, run, running, tool
from support.consumers import example
from support.machine import need_method
from support.programs import ARM_CC, LINKERS, compiled, hugealign_flags, link_flags, use_linker
from support.release import installed_environment
from support.witness import parse_smaps, smaps_of

HEAP = ("--options=file,heap",)
FILL = "malloc=131072,16"
MAP = "mmap=131072,4096"
LAUNCHER = "hugealign-run --heap"


def linked(path, *extra, linker="bfd", stub=HEAP, cc="gcc", cflags=(), source="allocate.c"):
    flags = link_flags(linker, stub, cc)
    main = compiled(FIXTURES / source, cc, cflags)
    assert run(cc, *use_linker(linker), *cflags, main, *flags, *extra, "-o", path).stderr == ""
    return path


def heap_of(smaps):
    return [m for m in parse_smaps(smaps) if m.backing == "anonymous" and m.access == "rw-p"]


def huge_share(smaps):
    heap = heap_of(smaps)
    resident = sum(m.sizes["Rss"] for m in heap)
    assert resident >= 128 * MIB
    return sum(m.huge for m in heap) / resident


def is_advised(smaps):
    return any("hg" in m.flags for m in heap_of(smaps))


def smaps_after(program, *steps, options="", through=()):
    done = run(*through, program, *steps, "smaps", env={"HUGEALIGN": f"budget=0,{options}"})
    assert done.stderr == ""
    return done.stdout


def assert_huge(smaps):
    need_method("copy")
    assert huge_share(smaps) >= 0.8


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-pie", "-no-pie"])
def test_huge_until_it_is_turned_off(tmp_path, linker, kind):
    program = linked(tmp_path / "p", kind, "-Wl,--gc-sections,--as-needed", "-s", linker=linker)
    assert check(program, "--form=stub", "--ignore=small-text")["findings"] == []
    assert_huge(smaps_after(program, FILL))
    assert is_advised(smaps_after(program, MAP))
    for options in ("off", "no-heap"):
        assert not is_advised(smaps_after(program, MAP, options=options))


@pytest.mark.parametrize(
    "cc, linker, lto",
    [
        ("gcc", "bfd", "-flto"),
        ("gcc", "gold", "-flto"),
        ("gcc", "mold", "-flto"),
        ("clang", "lld", "-flto=thin"),
    ],
)
def test_with_lto(tmp_path, cc, linker, lto):
    program = linked(tmp_path / "p", linker=linker, cc=cc, cflags=("-O2", lto))
    assert_huge(smaps_after(program, FILL))


ALLOCATORS = "libjemalloc.so libjemalloc_pic.a libtcmalloc_minimal.so libtcmalloc_minimal.a".split()
# What each then prints at exit shows that it has served the program.
STATISTICS = {"MALLOC_CONF": "stats_print:true", "MALLOCSTATS": "1", "HUGEALIGN": "budget=0"}
BYTES_SERVED = r"^Allocated: (\d+)|^MALLOC: +(\d+) .* in use by application"


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("library", ALLOCATORS)
def test_the_program_keeps_its_allocator(tmp_path, library, linker):
    libraries = need_file(f"/usr/lib/*/{library}"), "-lstdc++", "-lm"
    program = linked(tmp_path / "p", "-Wl,--as-needed", *libraries, linker=linker)
    done = run(program, FILL, MAP, "smaps", env=STATISTICS)
    assert int("".join(re.search(BYTES_SERVED, done.stderr, re.M).groups(""))) >= 128 * MIB
    # That archive brings its own mmap into the program, where no call can be redirected.
    assert is_advised(done.stdout) == (library != "libtcmalloc_minimal.a")


@pytest.mark.parametrize(
    "cc, linker, sanitizer",
    [
        ("gcc", "bfd", "address"),
        ("gcc", "gold", "leak"),
        ("clang", "lld", "address"),
        ("clang", "mold", "thread"),
    ],
)
def test_beside_a_sanitizer(tmp_path, cc, linker, sanitizer):
    """clang links its runtime into the program, whose mmap is then out of our reach."""
    cflags = f"-fsanitize={sanitizer}", f"-DBSS_SIZE={36 * MIB}"
    program = linked(tmp_path / "p", linker=linker, cc=cc, cflags=cflags)
    # Older sanitizers cannot cope with as many random address bits as newer kernels use.
    through = ["setarch", "-R"]
    steps = "mmap=32768", "malloc=16384,16", "bss=32768"
    smaps = smaps_after(program, *steps, through=through, options="spare=8G")
    if sanitizer != "thread":  # the only pointer to the blocks is then in a mapping
        # The program's own stale copies would hide the leak, by the chance of the stack's layout.
        env = {"LSAN_OPTIONS": "use_stacks=0:use_registers=0"}
        leaky = run(*through, program, "malloc=64,16", "mmap=64", env=env, status=None)
        assert leaky.returncode and "65536 byte(s) leaked in 4 allocation(s)" in leaky.stderr
    need_method("copy")
    huge = sum(m.huge for m in heap_of(smaps) if "hg" in m.flags)
    assert huge > (32 if cc == "gcc" else 16) * MIB


@pytest.mark.parametrize("through", [[], [tool("run")]], ids=["alone", "under the launcher"])
def test_shared_memory_that_another_process_has_filled(tmp_path, through):
    need_method("copy")
    for words, is_huge in (("file,shared", True), ("file,heap", False)):
        program = linked(tmp_path / "p", stub=(f"--options={words}",))
        steps = ["shared=32768", "age=90"] if is_huge else ["shared=32768"]
        smaps = smaps_after(program, *steps, through=through)
        (shared,) = [m for m in parse_smaps(smaps) if m.access == "rw-s"]
        assert (shared.huge >= 2 * MIB) == is_huge


def test_under_the_launcher_too(tmp_path):
    program = linked(tmp_path / "p")
    assert_huge(smaps_after(program, FILL, through=[tool("run"), "--heap", "--"]))


def test_manual_form_waits_for_its_call(tmp_path):
    stub = "--manual", "--options=file,heap,budget=0"
    assert not is_advised(smaps_after(linked(tmp_path / "idle", stub=stub), MAP))
    (tmp_path / "call.c").write_text(
        "#include <hugealign.h>\n__attribute__((constructor)) static void start(void) {"
        "hugealign_apply(0, 0); hugealign_apply(0, 0); }"
    )
    program = linked(tmp_path / "p", compiled(tmp_path / "call.c"), stub=stub)
    assert_huge(smaps_after(program, FILL))


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_linked_only_when_asked_for(tmp_path, cc):
    for options, is_linked in {
        "file": False,
        "no-heap": False,
        "heap,no-heap": False,
        "budget=5,hugetlb=2M, Heap": True,
        "log," * 15 + "heap": True,
    }.items():
        program = linked(tmp_path / "p", stub=(f"--options={options}",), cc=cc)
        assert (" t hugealign_heap_start" in run("nm", program).stdout) == is_linked, options


def test_other_libc_and_architecture(tmp_path):
    need("qemu-aarch64")
    program = linked(tmp_path / "musl", cc="musl-gcc")
    assert_huge(smaps_after(program, "mmap=131072,4096"))
    program = linked(tmp_path / "arm", cc=ARM_CC)
    assert check(program, "--form=stub", "--ignore=small-text")["findings"] == []
    run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program, "malloc=16384,16")


@pytest.fixture(scope="module")
def small_gate(tmp_path_factory):
    path = tmp_path_factory.mktemp("gate") / "gate"
    run("cc", BUILD / "tools/integrations/dropin/hugealign-gate.c", "-o", path)
    return path


def findings(path):
    return check(path, "--ignore=small-text")["findings"]


@pytest.mark.tools
def test_gate_fails_a_file_that_has_lost_the_code(tmp_path, small_gate):
    """settings.S pulls the code in only for the word in lower case."""
    flags = [flag.replace(",heap", ",HEAP") for flag in hugealign_flags(*HEAP)]
    command = "gcc", "-s", compiled(FIXTURES / "allocate.c"), "-o", tmp_path / "p"
    run(*command, *flags)
    (finding,) = findings(tmp_path / "p")
    assert (finding["rule"], finding["severity"]) == ("lost-heap", "error")
    assert "lost-heap" in run(small_gate, tmp_path / "p", status=1).stdout

    assert run(tmp_path / "p").stderr == ""
    for options, status in (("heap", 0), ("log", 0), ("require", 125)):
        said = run(tmp_path / "p", env={"HUGEALIGN": f"copy,{options}"}, status=status).stderr
        assert said.count("\n") == 1 and LAUNCHER in said

    run(*command, finding["fix"].rpartition(": ")[2], *flags)
    assert findings(tmp_path / "p") == [] and run(small_gate, tmp_path / "p")


@pytest.mark.tools
def test_patcher_takes_the_word_where_the_code_is(tmp_path):
    program = linked(tmp_path / "p")
    for options, is_on in (("file", False), ("heap", True)):
        run(tool("patch"), "--in-place", f"--options={options}", program)
        assert is_advised(smaps_after(program, MAP)) == is_on
    run(tool("patch"), "/bin/true", "-o", tmp_path / "true")
    assert LAUNCHER in run(tmp_path / "true", env={"HUGEALIGN": "heap"}).stderr


@pytest.mark.tools
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["-static", "-shared"])
def test_where_it_cannot_work(tmp_path, small_gate, kind, linker):
    asked = run(tool("flags"), *HEAP, "--", "gcc", *use_linker(linker), kind)
    assert asked.stderr.count("\n") == 1 and LAUNCHER in asked.stderr
    path, main = tmp_path / "p", compiled(FIXTURES / "allocate.c")
    run("gcc", *use_linker(linker), kind, main, *shlex.split(asked.stdout), "-o", path)
    (finding,) = findings(path)
    assert (finding["rule"], finding["severity"]) == ("idle-heap", "warning")
    assert LAUNCHER in finding["message"] and LAUNCHER in run(small_gate, path).stdout

    through = ["env", f"LD_PRELOAD={path}"] if kind == "-shared" else []
    program = linked(tmp_path / "host", stub=("--no-stub",)) if through else path
    assert not is_advised(smaps_after(program, MAP, through=through))
    assert LAUNCHER in run(*through, program, env={"HUGEALIGN": "log"}).stderr


PKG_CONFIG = (
    "cc server.c -o server $(pkg-config --variable=settings hugealign-bfd)"
    " -DHUGEALIGN_OPTIONS=file,heap $(pkg-config --libs hugealign-bfd)"
)
MESON = "meson setup b && ninja -C b server && cp b/server ."
BUILDS = {
    "meson-heap": ("meson-heap", MESON),
    "meson-installed": ("meson-installed", MESON),
    "cmake": ("cmake", "cmake -GNinja . && ninja"),
    "cmake-vendored": ("cmake-vendored", "cmake -Bb -DHUGEALIGN_ELF= && make -Cb && cp b/server ."),
    "autoconf": ("autoconf", "autoreconf -i && ./configure --enable-hugealign && make server"),
    "make": ("make", "make"),
    "pkg-config": ("make", PKG_CONFIG),
}


@pytest.mark.xdist_group("installed")
@pytest.mark.parametrize("system", BUILDS)
def test_each_build_system(tmp_path, system):
    need("cmake", "autoreconf", "libtoolize", "pkg-config")
    name, script = BUILDS[system]
    project = example(name, tmp_path)
    for path in project.glob("*"):
        if path.name in ("meson.build", "CMakeLists.txt", "configure.ac", "Makefile"):
            path.write_text(re.sub(r"\bfile\b(?!,)", "file,heap", path.read_text()))
    (project / "subprojects").mkdir()
    for place in ("hugealign", "subprojects/hugealign"):
        (project / place).symlink_to(TOP)
    run("sh", "-c", script, cwd=project, env=installed_environment())
    entry = check(project / "server", "--form=stub")
    assert (entry["findings"], entry["options"]) == ([], "file,heap")
    env = {"CACHE_MIB": 128, "HUGEALIGN": "budget=0,spare=8G"}
    with running(project / "server", env=env) as server:
        assert_huge(smaps_of(server.pid))


@pytest.mark.tools
@pytest.mark.parametrize("words, rules", [("file", ["small-text"]), ("file,heap", [])])
def test_little_code_is_no_mistake_in_a_link_for_the_heap(tmp_path, words, rules):
    flags = hugealign_flags(f"--options={words}")
    run("gcc", compiled(FIXTURES / "allocate.c"), *flags, "-o", tmp_path / "p")
    report = run(tool("check"), tmp_path / "p").stdout
    assert re.findall("small-text", report) == rules
