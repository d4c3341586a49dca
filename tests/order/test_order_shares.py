"""The shares in a list, and holding a list against a new recording."""

import re

import pytest

from support.commands import TOP, check, run, tool, tool_json
from support.manual import bold_words, keys_of, section_of, terms_in
from support.ordering import flags_for, lines_of, record

pytestmark = pytest.mark.tools

# Each function takes the milliseconds of CPU time that main allows it. libc takes half of all.
SOURCE = r"""
#include <signal.h>
#include <string.h>
#include <sys/time.h>
static volatile int is_over;
static void end(int signal) { is_over = signal; }
static void allow(int milliseconds) {
  is_over = 0;
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = milliseconds * 1000}, 0);
}
#define SPIN(name) __attribute__((noipa)) void name(void) { while (!is_over) continue; }
#ifdef MORE
SPIN(cold) SPIN(added)
#endif
SPIN(parse) SPIN(plan) SPIN(reply)
char buffer[1 << 16];
int main(void) {
  signal(SIGVTALRM, end);
  allow(240), parse();
  allow(120), plan();
  allow(40), reply();
#ifdef MORE
  allow(20), added();
#endif
  for (allow(400); !is_over;) if (memchr(buffer, 1, sizeof buffer)) return 1;
}
"""


def build(directory, *flags):
    command = "gcc", "-xc", "-", "-xnone", "-ffunction-sections", "-fno-builtin", *flags
    run(*command, "-o", directory / "p", input=SOURCE)
    return directory / "p"


def shares_in(path):
    return {name: float(words[0].rstrip("%")) for name, words in lines_of(path).items()}


@pytest.fixture
def listed(tmp_path):
    """Writes hot.txt, and returns the report."""
    program = build(tmp_path)
    return tool_json("order", program, record(tmp_path, program), "-o", tmp_path / "hot.txt")


def test_shares_and_other_files(tmp_path, listed):
    shares = shares_in(tmp_path / "hot.txt")
    for name, share in {"parse": 60, "plan": 30, "reply": 10}.items():
        assert shares[name] == pytest.approx(share, abs=10) and shares[name] % 5 == 0
    assert listed["other_share"] == pytest.approx(0.5, abs=0.1)
    assert "libc" in listed["other_files"][0]["path"]
    assert listed["other_files"][0]["share"] == pytest.approx(0.5, abs=0.1)


def test_recording_again_keeps_the_lines_that_still_hold(tmp_path):
    """Even from an ordered build that has new functions in front."""
    hot = tmp_path / "hot.txt"
    hot.write_text("reply 10% @300\nparse 5% @100\nplan 30% @200\ngone 5% @1\n")
    program = build(tmp_path, "-DMORE", *flags_for(tmp_path, "hot.txt", "bfd", "--no-stub"))
    data = record(tmp_path, program)
    run(tool("order"), program, data, "-o", hot)
    lines = lines_of(hot)
    expected = ["parse", "plan", "reply", "added"]
    assert [name for name in lines if name in [*expected, "gone"]] == expected
    assert [lines[name][1] for name in ("parse", "plan", "reply")] == ["@100", "@200", "@300"]
    assert shares_in(hot)["parse"] >= 45

    # The steps on either side of the true share both hold, and no other does.
    hot.write_text("parse\n")
    share = tool_json("order", "--compare", hot, program, data)["coverage"] * 100
    for old, is_kept in ((share // 5 * 5, True), (share // 5 * 5 + 5, True), (95, False)):
        hot.write_text(f"parse {old}% @1\n")
        run(tool("order"), program, data, "-o", hot)
        assert (shares_in(hot)["parse"] == old) == is_kept


def test_renamed_functions(tmp_path, listed):
    hot = tmp_path / "hot.txt"
    compare = "--compare", hot, tmp_path / "p", tmp_path / "perf.data"
    report = tool_json("order", "--min-coverage=100%", *compare)
    assert (report["coverage"], report["missing_functions"]) == (1, 0)

    before = hot.read_text()
    program = build(tmp_path, "-Dparse=scan", *flags_for(tmp_path, "hot.txt", "bfd", "--no-stub"))
    entry = check(program, "--fatal-warnings", "--ignore=small-text", "--order", hot)
    assert entry["rules"] == {"stale-order"} and entry["order"]["gone_names"] == 1
    assert entry["order"]["gone_share"] == pytest.approx(0.6, abs=0.1)

    record(tmp_path, program)
    report = tool_json("order", *compare)
    assert report["coverage"] == pytest.approx(0.4, abs=0.1)
    assert report["hottest_missing"][0] == {"name": "scan", "share": pytest.approx(0.6, abs=0.1)}
    run(tool("order"), "--min-coverage=20", *compare)
    failed = run(tool("order"), "--min-coverage=80", *compare, status=1)
    assert "%  scan\n" in failed.stdout and "less than 80%" in failed.stderr
    assert "in other files" in failed.stdout and "libc" in failed.stdout
    assert hot.read_text() == before

    hot.write_text("scan\nreply\n")
    assert tool_json("order", *compare)["coverage"] == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--min-coverage=90", "-o", "hot.txt"], "needs --compare"),
        (["--compare=hot.txt", "-o", "hot.txt"], "excludes -o"),
        (["--compare=hot.txt"], "hot.txt: No such file"),
    ],
)
def test_misuse(tmp_path, arguments, cause):
    assert cause in run(tool("order"), *arguments, "p", "data", cwd=tmp_path, status=2).stderr


def test_man_page_has_each_option_word_and_key(tmp_path, listed):
    page, hot = "hugealign-order.1", tmp_path / "hot.txt"
    options = set(re.findall(r"--[\w-]+", run(tool("order"), "--help").stdout))
    options -= {"--help", "--version"}  # which hugealign(1) has for all
    assert {term for term in terms_in(page, "OPTIONS") if term.startswith("--")} == options
    words = re.findall(r"words ~ /(\w+)/", (TOP / "linker-scripts/order.sh").read_text())
    assert set(terms_in(page, "THE LIST")) == set(words)
    hot.write_text("parse\n")
    report = tool_json("order", "--compare", hot, tmp_path / "p", tmp_path / "perf.data")
    assert set(bold_words(section_of(page, "JSON"))) == keys_of(report) >= keys_of(listed)
