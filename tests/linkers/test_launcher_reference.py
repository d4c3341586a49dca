"""The man pages of the launcher and the doctor have each cause and JSON key, and no other."""

import re

import pytest

from support.commands import TOP, tool_json
from support.manual import bold_words, keys_of, section_of, terms_in

pytestmark = pytest.mark.quick


def launcher_causes():
    return re.findall(r'X\(\w+, "([\w-]+)"', (TOP / "tools/lib/stage/hindrance.h").read_text())


def test_causes_of_the_launcher():
    assert sorted(terms_in("hugealign-run.1", "CAUSES")) == sorted(launcher_causes())


def test_causes_and_warnings_of_the_doctor():
    source = "".join(path.read_text() for path in (TOP / "tools/programs/doctor").glob("*.c"))
    found = set(re.findall(r'diagnose\w*\(\s*e,\s*(\w+),\s*"([\w-]+)"', source))
    warnings = {cause for topic, cause in found if topic == "GENERAL"}
    causes = {cause for _, cause in found} - warnings - set(launcher_causes())
    assert sorted(terms_in("hugealign-doctor.1", "CAUSES")) == sorted(causes)
    assert sorted(terms_in("hugealign-doctor.1", "WARNINGS")) == sorted(warnings)


@pytest.mark.parametrize(
    "name, arguments, values",
    [("run", ["--dry-run", "--tmpfs", "sh"], {"none"}), ("doctor", ["sh"], set())],
)
def test_json_keys(name, arguments, values):
    documented = set(bold_words(section_of(f"hugealign-{name}.1", "JSON"))) - values
    assert documented == keys_of(tool_json(name, *arguments, status=None))
