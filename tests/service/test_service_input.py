"""What hugealign-service refuses before it asks systemd."""

import json
import re

import pytest

from support.commands import TOP, need_root, run, tool
from support.machine import need_staging
from support.manual import bold_words, section_of, terms_in
from support.monitoring import cause_names

pytestmark = [pytest.mark.quick, pytest.mark.tools]


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "say enable, disable, check or list"),
        (["redis", "enable"], "redis: the first word must be"),
        (["enable"], "name one service"),
        (["enable", "a", "b"], "name one service"),
        (["enable", "redis*"], "not the name of one service"),
        (["enable", ""], "not the name of one service"),
        (["enable", "--user", "a"], "user units"),
        (["enable", "--code=none", "a"], "Add --heap or --shared"),
        (["enable", "--code=none", "--heap", "--with", "sh", "a"], "--with is of no use"),
        (["enable", "--code=file", "a"], "--code"),
        (["enable", "--with", "/nonesuch", "a"], "--with /nonesuch: No such file"),
        (["enable", "--options", "widen, require", "a"], "would keep the service from starting"),
        (["enable", "--options", "off", "--heap", "a"], "--code=none"),
        (["enable", "--options", "wider", "a"], "wider"),
        (["check", "--heap", "a"], "are for enable"),
        (["enable", "--all"], "--all is for disable"),
        (["disable", "--all", "a"], "name no service"),
        (["list", "a"], "name no service"),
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


def with_own_etc(script, **options):
    need_root()
    need_staging()
    prelude = "mount -t tmpfs none /run; mount -t tmpfs none /etc; "
    return run("unshare", "-m", "sh", "-ec", prelude + script, tool("service"), **options)


def test_list_and_disable_all_need_no_systemd():
    done = with_own_etc(
        r"""mkdir -p /etc/systemd/system; cd /etc/systemd/system; mkdir a.service.d b.service.d
        printf '\n[X-Hugealign]\nVersion=1\nHeap=yes\n' >a.service.d/hugealign.conf
        echo '[Service]' >b.service.d/hugealign.conf
        touch hugealign-for-a.service hugealign-for-orphan.service
        "$0" list --format json; "$0" disable --all >&2; find . -type f >&2"""
    )
    assert json.loads(done.stdout)["units"] == [
        {"unit": "a.service", "code": "none", "heap": True, "shared": False, "options": ""}
    ]
    assert re.findall(r"^\./.*", done.stderr, re.M) == ["./b.service.d/hugealign.conf"]


def test_a_root_that_only_a_newer_systemd_has_is_refused(tmp_path):
    shown = "Id=a.service\\nLoadState=loaded\\nRootMStack=/srv/a.mstack\\n"
    (tmp_path / "systemctl").write_text(f"#!/bin/sh\nprintf '{shown}'")
    (tmp_path / "systemctl").chmod(0o755)
    script = f'mkdir -p /run/systemd/system; PATH={tmp_path} "$0" enable --shared a'
    assert "a root of its own" in with_own_etc(script, status=2).stderr


def test_the_man_page_lists_every_cause():
    names = cause_names("programs/service/findings.c") - {"turned-off"}  # only counted
    names |= {"memory-limit", "cgroup-hidden"}
    assert set(terms_in("hugealign-service.1", "CAUSES")) == names


def test_the_man_page_lists_every_json_key():
    sources = "".join(p.read_text() for p in (TOP / "tools/programs/service").glob("*.c"))
    calls = "".join(re.findall(r'json_pack\("[^"]*",(.*?);', sources, re.S))
    documented = set(bold_words(section_of("hugealign-service.1", "JSON")))
    actions = {"enable", "disable", "check", "list"}
    assert documented - actions == {"schema", *re.findall(r'"(\w+)"', calls)}
