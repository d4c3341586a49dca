"""hugealign as a meson subproject."""

import re
import shutil
import time
from pathlib import Path

import pytest

from support.commands import FIXTURES, HUGE, MIB, check, need, run, running
from support.consumers import (
    TOOLS_ON_PATH,
    add_subproject,
    build_tool,
    each_version,
    example,
    meson_build,
    running_code,
)
from support.machine import need_method, working_methods
from support.programs import (
    ARM_CC,
    LINKERS,
    OTHER_VERSIONS,
    cross_file,
    half_source,
    helper,
    probe,
    use_linker,
)
from support.witness import code_segments, segments

NO_TOOLS = "-Dhugealign:tools=disabled"


def consumer(tmp_path, name="meson"):
    return add_subproject(example(name, tmp_path))


def without_check(project):
    """Most tests need not build hugealign-check again."""
    script = project / "meson.build"
    script.write_text("".join(line for line in script.open() if "check" not in line))
    return project


def select(linker):
    arguments = " ".join(use_linker(linker))
    return [f"-Dc_link_args={arguments}", f"-Dcpp_link_args={arguments}"]


def build_every_kind(tmp_path, *options, env=None):
    project = add_subproject(shutil.copytree(FIXTURES / "consumer", tmp_path / "consumer"))
    for source in (half_source(0), half_source(1), FIXTURES / "probe.c"):
        shutil.copy(source, project)
    (project / "empty.c").write_text("typedef int nothing;\n")
    (project / "empty.cpp").write_text("#include <hugealign.h>\n")
    return meson_build(project, NO_TOOLS, "--prefix=/opt/x", "--libdir=lib", *options, env=env)


def assert_every_kind_works(build):
    for name in ("pie", "fixed", "static", "collected", "twice", "cxx", "manual", "libbig.so"):
        assert check(build / name, "--require-stub")["findings"] == [], name
    assert check(build / "layout", "--require-stub")["rules"] == {"no-stub"}
    for name in ("layout", "twice"):
        (code,) = code_segments(build / name)
        assert 6 * MIB <= code.p_filesz < 6 * MIB + 4096, name

    for method, backing in working_methods().items():
        for name in ("pie", "fixed", "static", "collected", "twice", "cxx"):
            code = probe(build / name, method).code
            assert code.coverage >= 0.99 and code.backings == {backing}, name
        library = build / "libbig.so"
        assert probe(helper("probe"), method, f"open={library}", of=library).code.coverage >= 0.99
    assert probe(build / "manual", "file", "query").result["status"] == -1
    assert probe(build / "manual", "off", "apply=copy").code.coverage >= 0.99


@pytest.mark.parametrize("linker", LINKERS + OTHER_VERSIONS)
@pytest.mark.large
def test_every_kind_of_target(tmp_path, linker):
    build = build_every_kind(tmp_path, "--buildtype=plain", *select(linker))
    assert_every_kind_works(build)

    stage = tmp_path / "stage"
    run("meson", "install", "-C", build, "--strip", "--destdir", stage)
    installed = sorted(path for path in stage.rglob("*") if path.is_file())
    assert installed == [stage / "opt/x/bin/pie", stage / "opt/x/lib/libbig.so"]
    assert all(check(path, "--require-stub")["findings"] == [] for path in installed)
    assert probe(installed[0], "file,copy").code.coverage >= 0.99


@pytest.mark.parametrize(
    "cc, cxx, linker",
    [("gcc", "g++", "bfd"), ("clang", "clang++", "lld"), ("clang", "clang++", "gold")],
)
@pytest.mark.large
def test_link_time_optimisation(tmp_path, cc, cxx, linker):
    need(cc, cxx, f"ld.{linker}")
    env = {"CC": cc, "CXX": cxx, "CC_LD": linker, "CXX_LD": linker}
    assert_every_kind_works(
        build_every_kind(tmp_path, "-Db_lto=true", "--buildtype=plain", env=env)
    )


@each_version
def test_the_four_lines(tmp_path, current):
    meson = build_tool("meson", current)
    build = meson_build(consumer(tmp_path), meson=meson)
    assert re.search(r"Ok: +1", run(meson, "test", "-C", build).stdout)
    assert run(meson, "test", "-C", build, "--list").stdout.count("layout") == 1
    assert not list(build.rglob("hugealign*.1"))
    need_method("copy")
    assert running_code(build / "server", "copy").coverage >= 0.99


@each_version
def test_cross_build_keeps_the_gate(tmp_path, current):
    need(ARM_CC)
    meson = build_tool("meson", current)
    project = consumer(tmp_path)
    build = meson_build(project, f"--cross-file={cross_file(tmp_path)}", meson=meson)
    assert "AArch64" in run("readelf", "-h", build / "server").stdout
    assert re.search(r"Ok: +1", run(meson, "test", "-C", build).stdout)

    script = project / "meson.build"
    script.write_text(script.read_text().replace("dependencies: hugealign, ", ""))
    assert "load-align" in run(meson, "test", "-C", build, "--print-errorlogs", status=1).stdout


def test_two_directories_give_the_same_bytes(tmp_path):
    builds = []
    for directory in (tmp_path / "a", tmp_path / "a longer/name"):
        project = without_check(consumer(directory))
        builds.append(
            meson_build(
                project,
                NO_TOOLS,
                f"-Dc_args=['-ffile-prefix-map={project}=.']",
                f"-Dc_link_args={use_linker('lld')[0]}",
            )
        )
    assert (builds[0] / "server").read_bytes() == (builds[1] / "server").read_bytes()


def test_linker_is_found_again_when_link_arguments_change(tmp_path):
    build = meson_build(without_check(consumer(tmp_path)), NO_TOOLS, "-Dc_link_args=-fuse-ld=gold")
    run("meson", "configure", build, f"-Dc_link_args={use_linker('mold')[0]}")
    assert "warning" not in run("ninja", "-C", build).stdout
    assert "mold" in run("readelf", "-p", ".comment", build / "server").stdout
    assert check(build / "server")["findings"] == []


def test_cpp_project_with_its_own_linker(tmp_path):
    project = without_check(consumer(tmp_path))
    script = project / "meson.build"
    script.write_text(script.read_text().replace("'c'", "'cpp'").replace("server.c", "server.cpp"))
    (project / "server.c").rename(project / "server.cpp")
    build = meson_build(project, NO_TOOLS, f"-Dcpp_link_args={use_linker('lld')[0]}")
    assert check(build / "server")["findings"] == []
    run(build / "server")


@pytest.mark.quick
def test_options(tmp_path):
    project = without_check(consumer(tmp_path))
    script = project / "meson.build"
    script.write_text(script.read_text().replace("install: true", "link_args: '-fuse-ld=lld'"))
    use_linker("lld")
    build = meson_build(
        project,
        NO_TOOLS,
        "-Dhugealign:linker=lld",
        "-Dhugealign:page_size=4 MiB",
        "-Dhugealign:options=Copy, log",
    )
    assert {s.p_align for s in segments(build / "server")} == {2 * HUGE}
    assert code_segments(build / "server")[0].p_filesz == 4 * HUGE
    assert check(build / "server", "--page-size=4M")["findings"] == []
    need_method("copy")
    assert "[copy]" in run(build / "server").stderr


@pytest.mark.parametrize(
    "option, message",
    [
        ("page_size=3M", 'not "3M"'),
        ("linker=ldd", 'not "ldd"'),
        ("order=hto.txt", "there is no file"),
        ("options=file,lgo", "'lgo' is unknown"),
        ('options=a"b\\', "is unknown"),
        ("options=" + "log," * 64, "longer than 255"),
    ],
    ids=["size", "linker", "order", "word", "quote", "length"],
)
def test_bad_option_stops_the_set_up(tmp_path, option, message):
    """Even where the dependency is optional."""
    project = consumer(tmp_path, "meson-optional")
    done = run("meson", "setup", project / "build", project, f"-Dhugealign:{option}", status=1)
    assert message in done.stdout


def test_optional_form_uses_hugealign_where_it_can(tmp_path):
    build = meson_build(consumer(tmp_path, "meson-optional"))
    assert check(build / "server", "--require-stub")["ok"]
    assert "layout" in run("meson", "test", "-C", build, "--list").stdout


def test_optional_form_builds_unchanged_without_it(tmp_path):
    absent = meson_build(example("meson-optional", tmp_path / "a"), "--buildtype=plain")
    disabled = meson_build(
        consumer(tmp_path / "b", "meson-optional"), "--buildtype=plain", "-Dhugealign=disabled"
    )
    assert (absent / "server").read_bytes() == (disabled / "server").read_bytes()
    assert not check(absent / "server")["ok"]


@pytest.mark.parametrize(
    "target, reason",
    [
        ({"cc": "gcc", "cpu": "x86_64", "system": "freebsd"}, "not Linux"),
        ({"cc": "gcc -U__LP64__ -w", "cpu": "x86"}, "not 64-bit"),
    ],
)
def test_unsupported_target(tmp_path, target, reason):
    project = consumer(tmp_path, "meson-optional")
    cross = f"--cross-file={cross_file(tmp_path, **target)}"
    required = run(
        "meson", "setup", project / "required", project, cross, "-Dhugealign=enabled", status=1
    )
    assert reason in required.stdout
    build = meson_build(project, cross)
    assert check(build / "server", "--require-stub")["rules"] >= {"no-stub", "load-align"}


def test_target_without_a_stub_gets_the_layout(tmp_path):
    project = without_check(consumer(tmp_path))
    build = meson_build(project, NO_TOOLS, f"--cross-file={cross_file(tmp_path, 'gcc', 'riscv64')}")
    assert check(build / "server", "--require-stub")["rules"] == {"no-stub"}


@each_version
def test_gate_stays_without_the_libraries(tmp_path, current):
    meson, project = build_tool("meson", current), consumer(tmp_path, "meson-optional")
    env = {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_LIBDIR_FOR_BUILD": tmp_path}
    assert "libelf-dev and libjansson-dev" in run(meson, "setup", "b", cwd=project, env=env).stdout
    assert "server: ok" in run(meson, "test", "-vCb", cwd=project, env=env).stdout
    script = project / "meson.build"
    script.write_text(script.read_text().replace(" dependencies: hugealign,", ""))
    assert "FAILED" in run(meson, "test", "-vCb", cwd=project, env=env, status=1).stdout
    options = "-Dhugealign=enabled", "-Dhugealign:tools=enabled"
    required = run(meson, "setup", "c", *options, cwd=project, env=env, status=1)
    assert "libelf-dev and libjansson-dev" in required.stdout


@each_version
def test_copy_survives_the_subprojects_commands(tmp_path, current):
    meson, project = build_tool("meson", current), consumer(tmp_path)
    for command in (["update"], ["purge", "--confirm"]):
        run(meson, "subprojects", *command, cwd=project)
    run(meson, "setup", "build", cwd=project)


@each_version
def test_nofallback_needs_the_argument_that_the_manual_gives(tmp_path, current):
    project = consumer(tmp_path, "meson-optional")
    options = "--wrap-mode=nofallback", "--force-fallback-for=hugealign"
    run(build_tool("meson", current), "setup", "build", *options, cwd=project)
    run("ninja", "-Cbuild", "server", cwd=project)
    assert check(project / "build/server", "--form=stub")["options"] == "file"


@each_version
@pytest.mark.parametrize("installed", [False, True])
def test_gate_stays_when_automatic_features_are_disabled(tmp_path, current, installed):
    meson, project = build_tool("meson", current), consumer(tmp_path)
    options = {"cwd": project, "env": TOOLS_ON_PATH if installed else {}}
    said = run(meson, "setup", "b", "--auto-features=disabled", **options).stdout
    assert "smaller gate" in said
    assert "server: ok" in run(meson, "test", "-vCb", **options).stdout


def test_patching_example(tmp_path):
    build = meson_build(consumer(tmp_path, "meson-patch"))
    assert re.search(r"Ok: +1", run("meson", "test", "-C", build).stdout)


def test_manual_form_leaves_shared_memory_to_the_servers_setting(tmp_path):
    need_method("copy")
    build = meson_build(consumer(tmp_path, "manual"), NO_TOOLS, "--buildtype=plain")
    assert re.search(r"Ok: +1", run("meson", "test", "-C", build).stdout)

    def huge_bytes(server):
        server.stdin.write("x" * 30)
        server.stdin.flush()
        time.sleep(0.1)
        return int(re.search(r"ShmemPmdMapped: +(\d+)", rollup_of(server))[1]) << 10

    def rollup_of(server):
        return Path(f"/proc/{server.pid}/smaps_rollup").read_text()

    with running(build / "server", "off", env={"HUGEALIGN": "shared"}) as off:
        without = huge_bytes(off)
        if without >= 30 * MIB:
            pytest.skip("all shared memory is huge here")
        with running(build / "server", "on", env={"HUGEALIGN": "off"}) as on:
            while huge_bytes(on) < 30 * MIB:
                assert huge_bytes(off) == without
