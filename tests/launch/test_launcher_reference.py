"""The man pages of the launcher and the doctor have each cause and JSON key, and no other."""

import re

import pytest

from support.commands import TOP, tool_json
from support.manual import bold_words, keys_of, section_of, terms_in

pytestmark = pytest.mark.quick


def causes_in(*folders):
    names = dict(re.findall(r'X\((\w+), "([\w-]+)"', (TOP / "tools/lib/base/cause.h").read_text()))
    paths = [path for folder in folders for path in (TOP / "tools" / folder).glob("*.c")]
    used = re.findall(r"\bCAUSE_(\w+)", "".join(path.read_text() for path in paths))
    return {names[constant] for constant in used if constant in names}


def test_causes_of_the_launcher():
    assert sorted(terms_in("hugealign-run.1", "CAUSES")) == sorted(
        causes_in("lib/launch", "lib/stage")
    )


def test_causes_and_warnings_of_the_doctor():
    own = causes_in("programs/doctor") - causes_in("lib/launch", "lib/stage")
    documented = [*terms_in("hugealign-doctor.1", "CAUSES")]
    assert sorted([*documented, *terms_in("hugealign-doctor.1", "WARNINGS")]) == sorted(own)


@pytest.mark.parametrize(
    "name, arguments, values",
    [("run", ["--dry-run", "--tmpfs", "sh"], {"none"}), ("doctor", ["sh"], set())],
)
def test_json_keys(name, arguments, values):
    documented = set(bold_words(section_of(f"hugealign-{name}.1", "JSON"))) - values
    assert documented == keys_of(tool_json(name, *arguments, status=None))
