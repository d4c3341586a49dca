"""What hugealign-service refuses before it asks systemd. tests/systemd has the rest."""

import re

import pytest

from support.commands import TOP, run, tool
from support.machine import need_staging
from support.manual import bold_words, section_of, terms_in

pytestmark = [pytest.mark.quick, pytest.mark.tools]


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "say enable, disable or check"),
        (["redis", "enable"], "redis: the first word must be"),
        (["enable"], "name one service"),
        (["enable", "a", "b"], "name one service"),
        (["enable", "redis*"], "not the name of one service"),
        (["enable", ""], "not the name of one service"),
        (["enable", "--user", "a"], "a user's service"),
        (["enable", "--code=none", "a"], "Add --heap or --shared"),
        (["enable", "--code=none", "--heap", "--with", "sh", "a"], "--with is of no use"),
        (["enable", "--code=file", "a"], "--code"),
        (["enable", "--with", "/nonesuch", "a"], "--with /nonesuch: No such file"),
        (["enable", "--options", "widen, require", "a"], "would keep the service from starting"),
        (["enable", "--options", "off", "--heap", "a"], "--code=none"),
        (["enable", "--options", "wider", "a"], "wider"),
        (["check", "--heap", "a"], "are for enable"),
        (["check", "--print", "a"], "--print is for"),
        (["prepare", "a"], "only for the unit that enable writes"),
    ],
)
def test_misuse(words, message):
    done = run(tool("service"), *words, status=2)
    assert done.stdout == "" and message in done.stderr


@pytest.mark.parametrize("action", ["enable", "disable", "check"])
def test_a_machine_with_no_systemd(action):
    need_staging()
    without_systemd = "unshare", "-rm", "sh", "-c", 'mount -t tmpfs none /run && exec "$@"', "sh"
    done = run(*without_systemd, tool("service"), action, "redis", status=2)
    assert "systemd does not run this machine" in done.stderr


def test_the_man_page_lists_every_cause():
    source = (TOP / "tools/programs/service/findings.h").read_text()
    assert terms_in("hugealign-service.1", "CAUSES") == re.findall(r'X\(\w+, "(.*?)"', source)


def test_the_man_page_lists_every_json_key():
    sources = "".join(p.read_text() for p in (TOP / "tools/programs/service").glob("*.c"))
    calls = "".join(re.findall(r'json_pack\("[^"]*",(.*?);', sources, re.S))
    documented = set(bold_words(section_of("hugealign-service.1", "JSON")))
    actions = {"enable", "disable", "check"}
    assert documented - actions == {"schema", *re.findall(r'"(\w+)"', calls)}
