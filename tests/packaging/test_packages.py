"""The .deb and the .rpm, installed into a root of their own."""

import shutil

import pytest

from support.commands import BUILD, need, need_root, run
from support.packages import MAKE_PACKAGES, package

pytestmark = [pytest.mark.large, pytest.mark.xdist_group("packages")]


def files_in(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


def assert_works(usr):
    built = {path.name for path in (BUILD / "tools").glob("hugealign*") if path.is_file()}
    assert files_in(usr / "bin") == built
    assert files_in(usr / "share/man/man1") == {f"{name}.1.gz" for name in built}
    maps = run(usr / "bin/hugealign-run", "cat", "/proc/self/maps").stdout
    assert str(next(usr.rglob("hugealign/libhugealign-data.so"))) in maps
    assert str(next(usr.rglob("libhugealign.a"))) in run(usr / "bin/hugealign-flags").stdout


def test_lintian_finds_no_error():
    need("lintian")
    run("lintian", "--fail-on=error", package("deb"))


def test_deb_installs_under_usr_and_leaves_nothing(tmp_path):
    need_root()
    root, database = tmp_path / "root", tmp_path / "database"
    for folder in root, database / "updates", database / "info":
        folder.mkdir(parents=True)
    (database / "status").touch()
    dpkg = "dpkg", f"--instdir={root}", f"--admindir={database}", f"--log={tmp_path}/log"
    run(*dpkg, "--force-depends", "--install", package("deb"))
    assert [path.name for path in root.iterdir()] == ["usr"]
    assert_works(root / "usr")
    assert "libelf1" in run("dpkg-deb", "--field", package("deb"), "Depends").stdout
    run(*dpkg, "--force-script-chrootless", "--remove", "hugealign")
    assert files_in(root) == set()


def test_rpm_installs_under_usr_and_leaves_nothing(tmp_path):
    need_root()
    rpm = "rpm", f"--root={tmp_path}", "--dbpath=/database"
    run(*rpm, "--install", "--nodeps", package("rpm"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["database", "usr"]
    assert_works(tmp_path / "usr")
    assert "libelf.so.1" in run(*rpm, "--query", "--requires", "hugealign").stdout
    assert "/usr/bin" not in run(*rpm, "--query", "--list", "hugealign").stdout.split()
    run(*rpm, "--erase", "--noscripts", "hugealign")
    assert files_in(tmp_path / "usr") == set()


@pytest.mark.parametrize(
    "arguments, message",
    [(["tar"], "tar: unknown"), (["--build=/usr", "deb"], "/usr is not a meson build")],
)
def test_misuse(arguments, message):
    assert message in run(MAKE_PACKAGES, *arguments, status=2).stderr


def test_folder_is_not_written_into_a_checkout(tmp_path):
    (tmp_path / "hugealign").mkdir()
    shutil.copy(__file__, tmp_path / "hugealign")
    done = run(MAKE_PACKAGES, "--build", BUILD, "--output", tmp_path, "folder", status=2)
    assert "is in the way" in done.stderr
    assert len(files_in(tmp_path)) == 1
