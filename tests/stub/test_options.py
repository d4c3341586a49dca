"""The option grammar, on any kernel."""

import pytest

from support.commands import FIXTURES, TOP, run

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    program = tmp_path_factory.mktemp("options") / "print"
    sources = [TOP / "tools/runtime/plan" / name for name in ("options.c", "words.c")]
    run("gcc", f"-I{TOP}/tools", FIXTURES / "print_options.c", *sources, "-o", program)
    return lambda *strings: run(program, *strings).stdout.splitlines()


@pytest.mark.parametrize(
    "strings, expected",
    [
        ([], "file 1000ms"),
        (["", " , ,"], "file 1000ms"),
        (["copy,file"], "copy file 1000ms"),
        (["copy,file,copy"], "file copy 1000ms"),
        (["file,copy", "no-file"], "copy 1000ms"),
        (["no-file,no-copy"], "1000ms"),
        (["no-file,hugetlb"], "hugetlb 1000ms"),
        (["hugetlb,copy", "file"], "file 1000ms"),
        (["hugetlb,copy", "log"], "hugetlb copy log 1000ms"),
        (["hugetlb=1G,copy"], "hugetlb copy 1048576K 1000ms"),
        (["hugetlb=64K", "copy"], "copy 1000ms"),
        (["hugetlb=64K", "hugetlb"], "hugetlb 1000ms"),
        (["hugetlb=64K", "no-hugetlb"], "1000ms"),
        (["off,require,force,widen,libs,log"], "file off require force widen libs log 1000ms"),
        (["off,log", "no-off"], "file log 1000ms"),
        (["budget=5"], "file 5ms"),
        (["budget=5", "no-budget"], "file 0ms"),
        ([" Copy ,, BUDGET = 5000 ms\r\n"], "copy 5000ms"),
        (['"copy"', "'OFF'"], "copy off 1000ms"),
        (["hugetlb=1 GiB,copy,"], "hugetlb copy 1048576K 1000ms"),
        (["hugetlb=0x200000"], "hugetlb 2048K 1000ms"),
    ],
)
def test_meaning(parse, strings, expected):
    assert parse(*strings) == [expected]


@pytest.mark.parametrize(
    "word",
    [
        "lgo",
        "files",
        "file copy",
        "no-",
        "no-no-log",
        "=",
        "budget",
        "budget=",
        "budget=1s",
        "budget=-1",
        "budget=" + "9" * 21,
        "no-budget=1",
        "hugetlb=",
        "hugetlb=3M",
        "no-hugetlb=2M",
        "copy=2M",
        "log=1",
        pytest.param("log" + "g" * 5000, id="long"),
    ],
)
def test_bad_word_changes_nothing(parse, word):
    assert parse(f"{word},widen") == [f"bad {word}", "file widen 1000ms"]
