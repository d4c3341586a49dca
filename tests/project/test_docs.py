"""The manual's commands run, its excerpts match their sources, and its links lead somewhere."""

import re
from subprocess import STDOUT

import pytest

from support.commands import TOP, need, run
from support.consumers import TOOLS_ON_PATH, copy_sources
from support.machine import need_method, need_staging

PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def blocks(marker):
    pattern = rf"<!-- {marker} ?(\S*) -->\n```\w*\n(.*?)```"
    return [
        pytest.param(page, source, text, id=f"{page.name}-{i}")
        for page in PAGES
        for i, (source, text) in enumerate(re.findall(pattern, page.read_text(), re.S))
    ]


@pytest.mark.parametrize("page, source, text", blocks("run"))
def test_commands(tmp_path, page, source, text):
    need("git", "clang")
    need_method("copy")
    assert run("sh", "-ec", text, cwd=tmp_path, env=TOOLS_ON_PATH).stdout


@pytest.mark.quick
@pytest.mark.parametrize("page, source, text", blocks("from"))
def test_excerpts(page, source, text):
    assert text in (page.parent / source).read_text()


@pytest.mark.quick
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_demo_shows_what_the_readme_says(tmp_path, launch):
    need_staging()
    demo = copy_sources(tmp_path / "a clone") / "tools/demo"
    output = run(demo, cwd="/", stderr=STDOUT).stdout
    assert "huge/server: ok: 100.0%" in output and "plain/server: ok" not in output
    assert re.search(r"PmdMapped: +6144 kB of code", output)
    assert re.search(r"AnonHugePages: +\d{6} kB of heap", output)

    # On a plain tmpfs and without MADV_COLLAPSE, no kernel offers the method file.
    (tmp_path / "small").mkdir()
    script = 'mount -t tmpfs -o huge=never none "$TMPDIR" && exec "$@"'
    confined = "unshare", "-rm", "sh", "-c", script, "sh", *launch("no-collapse")
    output = run(*confined, demo, env={"TMPDIR": str(tmp_path / "small")}, stderr=STDOUT).stdout
    assert re.search(r"^\$ hugealign-run --tmpfs.*^ShmemPmdMapped: +6144 kB", output, re.M | re.S)
    assert "HUGEALIGN=copy" not in output
