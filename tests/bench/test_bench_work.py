"""hugealign-bench on builds, filters, figures, budgets and unruly servers.

No verdict here depends on the machine's speed: the commands print the figure that is judged.
"""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import time
from collections import Counter

import pytest

from support.commands import MIB, TOP, environment, need, need_root, run, tool, tool_json
from support.manual import keys_of, terms_in

pytestmark = pytest.mark.tools
BENCH = tool("bench")
OPS = "--metric=ops ([0-9]+)"
PATIENCE = 120


def both(script, *options):
    """Arguments that run one script in every arm. They need no huge page."""
    return [*options, "--against", script, "sh", "-c", script]


def by_arm(against, control, command):
    return f"set -- {against} {control} {command}; shift $HUGEALIGN_ARM; echo ops $1"


def lines_of(path):
    return path.read_text().splitlines()


def test_arms_run_in_shuffled_order(tmp_path):
    run(BENCH, *both("echo $HUGEALIGN_ARM >>log", "--rounds=25"), cwd=tmp_path)
    arms = lines_of(tmp_path / "log")[3:]  # behind the watched runs
    rounds = list(zip(arms[::3], arms[1::3], arms[2::3]))
    assert len(rounds) == 75 and all(sorted(order) == ["0", "1", "2"] for order in rounds)
    assert len(set(rounds)) >= 5


@pytest.mark.parametrize(
    "figures, options, verdict",
    [
        ((100, 100, 120), [], "gain"),
        ((100, 100, 120), ["--lower-is-better"], "loss"),
        ((100, 100, 80), [], "loss"),
        ((1000, 1000, 1001), [], "none"),
        ((100, 125, 120), ["--rounds=6"], "noisy"),  # the control has gained as much
        ((100, 75, 80), [], "none"),
    ],
)
def test_verdict_on_two_builds_heeds_the_control(figures, options, verdict):
    report = tool_json("bench", *both(by_arm(*figures), OPS, *options))
    assert report["verdict"] == verdict
    assert [arm["name"] for arm in report["arms"]] == ["against", "control", "command"]
    assert [arm["metric"] for arm in report["arms"]] == pytest.approx(figures)
    assert report["arms"][2]["confirmed"] and (report["command"] is None) == (verdict != "gain")
    assert report["arms"][2]["rounds"] == 12


def test_two_builds_run_as_they_are():
    script = 'test -z "$LD_PRELOAD" && test "$HUGEALIGN" = mine'
    run(BENCH, *both(script, "--rounds=1"), env={"HUGEALIGN": "mine"})


def test_few_rounds_give_no_interval_and_no_verdict():
    said = run(BENCH, *both(by_arm(100, 100, 200), OPS, "--rounds=2")).stdout
    assert "2.000 (no interval)" in said and "too early to tell" in said and "--rounds" in said


@pytest.mark.parametrize(
    "pattern, output, figure",
    [
        (r"tps = (\d+\.\d+)", "tps = 1234.5 (without initial connection time)", 1234.5),
        (r"tps = [\d.]+", "a\r\ntps = 12.5\r\n", 12.5),
        ("^Requests/sec:", "Requests/sec:  4321.00", 4321),
        ("(tps|qps) = [0-9]+", "qps = 7", 7),
        ("p99=[0-9.]+", "p50=1 p99=2.5", 2.5),
        ("([0-9.]+) requests per", "rps=1\rrps=2\rGET: 9.5 requests per second", 9.5),
        ("Latency +([0-9.]+)", "Latency   980.00us  1.02ms", 0.00098),
        ("Req/Sec", "Req/Sec 12.5k", 12500),
        ("total", "total 1,234,567.5.", 1234567.5),
        ("total", "total 1.234,5", 1234.5),
        ("total", "total 12,5", 12.5),
        ("total", "total: 1.5e+3", 1500),
        ("total", "total 5\n" + "filler\n" * 2000, 5),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_figures_as_tools_print_them(tmp_path, pattern, output, figure):
    (tmp_path / "said").write_bytes(output.encode())
    report = tool_json("bench", *both("cat said", "--rounds=1", "--metric", pattern), cwd=tmp_path)
    assert report["arms"][0]["metric"] == pytest.approx(figure)
    assert "the same figure in every run" in report["message"]


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([OPS, "echo", "tps 5"], "has no match, in the arm small. The run wrote:\n  tps 5"),
        ([OPS, "sh", "-c", "echo ops 1; echo ops 2 ops 3 >&2"], "has 3 matches"),
        ([OPS, "true"], "The run wrote nothing"),
        ([OPS, "echo", "ops 0"], "figures above 0"),
        (["--metric=ops", "echo", "ops -4"], "finds -4"),
        (["--metric=ops", "echo", "ops none"], "no number"),
        (["--metric=ops.*", "echo", "ops 1 of 2"], "in parentheses"),
        (["--metric=(", "true"], "not a POSIX extended regular expression"),
        (["--metric=[0-9]*", "true"], "matches any line"),
        (["--lower-is-better", "true"], "is for --metric"),
        ([OPS, "--turns", "true"], "cannot go with --turns"),
        (["--time=0", "true"], "not a time"),
        (["--time=1,000", "true"], "not a time"),
        (["--time=nan", "true"], "not a time"),
        (["--input=/no/such", "true"], "--input /no/such: No such file"),
        (["--input=/", "true"], "must be a file"),
        (["--prepare=echo oops; exit 5", "true"], "--prepare exited with status 5"),
        (["--prepare=sleep 600", "--timeout=0.5", "true"], "--prepare did not end"),
        (["--prepare=a", "--prepare=b", "true"], "given twice"),
        (["--against=", "true"], "is empty"),
        (["--against=no-such", "true"], "status 127, in the arm against"),
        (["--user=no-such", "true"], "there is no user"),
        (["mkdir", "once"], "--prepare can undo"),
        (
            ["--server=echo no port", "--ready=false", "--load=true"],
            "has no process left, in the arm small. The server wrote:\n  no port",
        ),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_clear_errors(tmp_path, arguments, words):
    assert words in run(BENCH, *arguments, status=2, cwd=tmp_path).stderr


def test_build_that_is_done_after_the_first_run_is_noticed(tmp_path):
    need("make")
    work = "i=0; while [ $$i -lt 150000 ]; do i=$$((i + 1)); done"
    (tmp_path / "Makefile").write_text(f"out:\n\t{work}; touch out\n")
    done = run(BENCH, "make", status=2, cwd=tmp_path)
    assert "far less work" in done.stderr and "--prepare" in done.stderr and not done.stdout


def test_prepare_comes_before_each_run_and_is_not_timed(tmp_path):
    prepare = "--prepare=sleep 0.3; echo prepared >>log"
    report = tool_json("bench", *both("echo ran >>log", "--rounds=1", prepare), cwd=tmp_path)
    assert lines_of(tmp_path / "log") == ["prepared", "ran"] * 12
    assert min(arm["seconds"] for arm in report["arms"]) < 0.3


@pytest.mark.parametrize("options", [["--input=in put"], []], ids=["--input", "redirected"])
def test_every_run_reads_the_input(tmp_path, options):
    (tmp_path / "in put").write_text("x" * 100000)
    with open(os.devnull if options else tmp_path / "in put") as stdin:
        run(BENCH, *both("wc -c >>log", "--rounds=1", *options), stdin=stdin, cwd=tmp_path)
    assert Counter(lines_of(tmp_path / "log")) == {"100000": 12}


def test_input_that_waits_in_a_pipe_is_noticed():
    reading, writing = os.pipe()
    os.write(writing, b"work")
    done = run(BENCH, "cat", stdin=reading)
    os.close(reading)
    os.close(writing)
    assert "--input" in done.stderr and "No run got the input" in done.stdout


def test_only_the_end_of_much_output_is_kept():
    script = "head -c 200M /dev/zero >&2; test -p /dev/stderr && grep VmHWM /proc/$PPID/status >&2"
    said = run(BENCH, "sh", "-c", f"{script}; exit 1", status=2).stderr
    assert int(re.search(r"VmHWM: *(\d+)", said)[1]) << 10 < 100 * MIB and len(said) < 3000


def test_without_turns_nothing_is_stopped_or_pinned(tmp_path):
    script = "trap 'echo continued >>log' CONT; sleep 0.05; nproc >>log"
    run(BENCH, *both(script, "--rounds=1"), cwd=tmp_path)
    assert set(lines_of(tmp_path / "log")) == {run("nproc").stdout.strip()}


def test_budget_ends_what_no_rounds_would_settle():
    script = f"sleep 0.02; {by_arm(100, 125, 120)}"
    report = tool_json("bench", *both(script, OPS, "--time", "0,05 min"))
    assert report["verdict"] == "noisy" and "try --time" in report["message"]
    assert all(arm["rounds"] <= 50 for arm in report["arms"])


def test_noisy_answer_gives_the_bound(tmp_path):
    seesaw = "echo >>$HUGEALIGN_ARM; echo ops $((100 + ($(wc -l <$HUGEALIGN_ARM) % 2 * 6 - 3) * "
    script = seesaw + "(HUGEALIGN_ARM / 2)))"
    report = tool_json("bench", *both(script, OPS, "--rounds=3"), cwd=tmp_path)
    assert report["verdict"] == "noisy" and "at most 3% either way" in report["message"]


def test_budget_that_the_first_run_uses_up():
    report = tool_json("bench", "--time=0.1", "sleep", "0.2")
    assert report["verdict"] == "noisy" and "--time" in report["message"]


class Started:
    """hugealign-bench in the background, to be read while it works."""

    def __init__(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen([BENCH, *arguments], env=environment(), **pipes, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def await_words(self, words):
        said, deadline = b"", time.monotonic() + PATIENCE
        while words.encode() not in said:
            assert select.select([self.process.stderr], [], [], deadline - time.monotonic())[0]
            said += (more := os.read(self.process.stderr.fileno(), 4096))
            assert more, said
        return said.decode()


def test_ctrl_c_prints_what_is_known(tmp_path):
    hang = "echo >>log; [ $(wc -l <log) != 32 ] || { touch hung; sleep 600; }"
    arguments = both(f"{hang}; {by_arm(100, 100, 120)}", OPS, "--format=json")
    with Started(*arguments, cwd=tmp_path) as bench:
        deadline = time.monotonic() + PATIENCE
        while not (tmp_path / "hung").exists():
            assert time.monotonic() < deadline
            time.sleep(0.02)
        bench.process.send_signal(signal.SIGINT)
        report = json.loads(bench.process.communicate(timeout=PATIENCE)[0])
    assert bench.process.returncode == -signal.SIGINT
    assert report["verdict"] == "gain" and report["arms"][2]["rounds"] == 9


def test_server_that_is_not_ready_is_quoted_long_before_the_timeout():
    server = "--server=echo cannot find my key; sleep 600"
    with Started(server, "--ready=echo refused; false", "--load=true") as bench:
        assert "The server wrote:\n  cannot find my key" in bench.await_words("  refused")


@pytest.mark.parametrize(
    "trap, words", [("''", "so it gets SIGKILL"), (":", "has not ended on SIGTERM yet")]
)
def test_server_that_does_not_end_is_named_at_once(tmp_path, trap, words):
    server = f"--server=trap {trap} TERM; touch up; while :; do sleep 1; done"
    with Started(server, "--ready=rm up", "--load=true", cwd=tmp_path) as bench:
        started = time.monotonic()
        bench.await_words(words)
        assert time.monotonic() - started < 29  # the time that a server is given


@pytest.mark.parametrize(
    "server", ["sh\t-c 'echo ran'\t'it'\\''s'", "true &&\techo ran", "A=1 echo\tran"], ids=repr
)
def test_server_line_pastes(server):
    load = f"--load={by_arm(1, 1, 2)}"
    options = "--against=true", "--ready=true", "--rounds=3", OPS
    said = run(BENCH, f"--server={server}", load, *options).stdout
    assert run("bash", "-c", said.rpartition("with: ")[2]).stdout == "ran\n"


def test_peak_memory_counts_all_processes_and_a_rise_is_named(tmp_path):
    fill = "b = bytes([1]) * (40 << 20); print(file=open('full', 'a'), flush=True); input()"
    holder = f"/usr/bin/python3 -Sc {shlex.quote(fill)}"
    wait = 'until [ "$(cat full | wc -l)" = 2 ]; do sleep 0.05; done; sleep 0.5; echo'
    pair = f"{{ {wait}; }} | {holder} & {{ {wait}; }} | {holder}; wait"
    script = f"[ -e full ] || {{ {pair}; }}; echo ops 2"  # only the first run is watched
    arguments = OPS, "--rounds=3", "--against=echo ops 1", "sh", "-c", script
    report = tool_json("bench", *arguments, cwd=tmp_path)
    against, _, command = (arm["resident_bytes"] for arm in report["arms"])
    assert 0 < against < 80 * MIB < command < 120 * MIB
    assert re.search(r"It pays: .* for \d+% more memory", report["message"])


def test_all_commands_run_as_the_user():
    need_root()
    check = 'test "$(id -un) $USER" = "nobody nobody" && echo fine >/dev/stderr'
    scripts = [f"--{name}={check}" for name in ("prepare", "ready", "load")]
    for other in ([], [f"--against={check}"]):
        run(BENCH, "--user=nobody", "--rounds=1", f"--server={check}", *scripts, *other, cwd="/")


def test_man_page_has_every_option_verdict_and_key():
    page = "hugealign-bench.1"
    options = re.findall(r"^ {6}(--[\w-]+)", run(BENCH, "--help").stdout, re.M)
    sources = TOP / "tools/programs/bench"
    accepted = re.findall(r'{"([\w-]+)", \w+_argument', (sources / "request.c").read_text())
    assert sorted(terms_in(page, "OPTIONS")) == sorted(options)
    assert sorted(options) == sorted(f"--{name}" for name in accepted)
    verdicts = re.findall(r'\[VERDICT_\w+\] = "(\w+)"', (sources / "report.c").read_text())
    assert sorted(terms_in(page, "VERDICTS")) == sorted(verdicts)
    assert set(terms_in(page, "JSON")) == keys_of(tool_json("bench", *both("true", "--rounds=1")))
