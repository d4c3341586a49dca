"""Nothing of hugealign reaches the users of a library that meson builds and installs."""

import pytest

from support.commands import check, run
from support.consumers import add_subproject, build_tool, each_version, example, meson_build
from support.programs import use_linker
from support.release import installed_environment

HEAD = "project('server', 'c', version: '1.0')\n"
TAIL = "\nimport('pkgconfig').generate(lib)"
LIBRARY = "lib = library('server', 'server.c', c_args: '-Dmain=serve', install: true, "


def install_and_use(project, meson, kind, env=None):
    """Links a program against what is installed. Returns what meson said."""
    stage = project / "stage"
    options = f"--prefix={stage}", "--libdir=lib", f"--default-library={kind}"
    linker = f"-Dc_link_args={use_linker('lld')[0]}"
    build = meson_build(project, *options, linker, meson=meson, env=env)
    run(meson, "install", "-C", build, env=env)
    assert "hugealign" not in (stage / "lib/pkgconfig/server.pc").read_text().replace(
        str(project), ""
    )
    if kind != "static":
        assert check(stage / "lib/libserver.so", "--form=stub")["findings"] == []
    if kind != "shared":
        assert "hugealign_" not in run("nm", stage / "lib/libserver.a").stdout

    (project / "user.c").write_text("int serve(void); int main(void) { return serve(); }")
    flags = run("pkg-config", "--static", "--libs", stage / "lib/pkgconfig/server.pc").stdout
    assert flags.split() == [f"-L{stage}/lib", "-lserver"]
    run("cc", "user.c", *flags.split(), f"-Wl,-rpath,{stage}/lib", "-o", "user", cwd=project)
    assert run(project / "user").stdout.startswith("checksum")
    assert not check(project / "user")["stub"]
    return run(meson, "test", "-v", "-C", build, env=env).stdout


@each_version
@pytest.mark.parametrize("kind", ["both", "static"])
def test_the_example(tmp_path, current, kind):
    project = add_subproject(example("meson-library", tmp_path))
    said = install_and_use(project, build_tool("meson", current), kind)
    assert ("libserver.a: skipped" if kind == "static" else "libserver.so: ok") in said


@each_version
@pytest.mark.parametrize("kind", ["shared", "both", "static"])
def test_library_with_the_dependency(tmp_path, current, kind):
    project = add_subproject(example("meson-library", tmp_path))
    dependency = "dependency('hugealign', fallback: 'hugealign', default_options: 'tools=disabled')"
    (project / "meson.build").write_text(f"{HEAD}{LIBRARY}dependencies: {dependency}){TAIL}")
    install_and_use(project, build_tool("meson", current), kind)
    log = (project / "build/meson-logs/meson-log.txt").read_text()
    assert ("no effect on a static library" in log) == (kind != "shared")


@pytest.mark.xdist_group("installed")
def test_library_with_an_installed_hugealign(tmp_path):
    project = example("meson-library", tmp_path)
    arguments = "dependency('hugealign-lld').get_variable('link_args').split()"
    (project / "meson.build").write_text(f"{HEAD}{LIBRARY}link_args: {arguments}){TAIL}")
    install_and_use(project, "meson", "both", installed_environment())
