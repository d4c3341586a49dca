"""No circle of calls among the files of tools/lib. Headers cannot show one that shares a header."""

import pytest

from support.commands import BUILD, run

pytestmark = pytest.mark.quick


def symbols_of(path, *flags):
    return set(run("nm", "--extern-only", "--format=just-symbols", *flags, path).stdout.split())


def test_no_circle_of_calls():
    objects = list((BUILD / "tools/lib").glob("**/*.a.p/*.c.o"))
    defined = {path: symbols_of(path, "--defined-only") for path in objects}
    needed = {path: symbols_of(path, "--undefined-only") for path in objects}
    calls = {path: {o for o in objects if needed[path] & defined[o]} for path in objects}
    assert sum(map(len, calls.values())) > 50
    while leaves := [path for path, called in calls.items() if not called & calls.keys()]:
        for path in leaves:
            del calls[path]
    assert [path.name for path in calls] == []
