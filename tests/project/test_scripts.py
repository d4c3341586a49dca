"""The README's commands do not depend on what an earlier command left."""

import shutil

from support.commands import TOP, build_tree, need, run
from support.programs import ARM_CC, link


def test_build_forgets_an_earlier_configuration(tmp_path):
    need(ARM_CC)
    source = link(tmp_path / "p", cc=ARM_CC, aligned=False)
    (tmp_path / "no-cross.ini").write_text(f"[binaries]\n{ARM_CC} = 'false'\n")
    patch = [tmp_path / "b/tools/hugealign-patch", "--dry-run", source]

    without_cross = f"--native-file={tmp_path}/no-cross.ini"
    build_tree(TOP, tmp_path / "b", without_cross, "-Dpage_size=4M", "-Doptimization=0")
    assert "no stub for aarch64" in run(*patch, status=2).stderr
    build_tree(TOP, tmp_path / "b", "-Doptimization=0")
    assert "stub: embedded" in run(*patch).stdout
    assert "max-page-size=0x200000" in run(tmp_path / "b/tools/hugealign-flags").stdout


def test_help_of_the_benchmark_installs_and_builds_nothing(tmp_path):
    for name in ("bash", "dirname", "readlink"):
        (tmp_path / name).symlink_to(shutil.which(name))
    (tmp_path / "python3").write_text('#!/bin/sh\nexec /usr/bin/python3 -S "$@"')
    (tmp_path / "python3").chmod(0o755)
    done = run(TOP / "tests/bench/run", "--help", env={"PATH": tmp_path})
    assert "--rounds" in done.stdout and "cc1plus" in done.stdout and done.stderr == ""
