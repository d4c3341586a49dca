"""Running hugealign's programs and others."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HUGEALIGN_BUILD", TOP / "build")).resolve()
INPUTS = TOP / "build" / "inputs"
FIXTURES = TOP / "tests" / "fixtures"
MIB = 1 << 20
HUGE = 2 * MIB
NO_BUDGET = "budget=0"  # for over 8 windows, where the result must not depend on the machine's load


def environment(extra=None):
    """Ours, without what would change a build or a stub. A value of None unsets a variable."""
    merged = {k: v for k, v in os.environ.items() if k not in ("HUGEALIGN", "CC", "LDFLAGS")}
    merged.update(extra or {})
    return {k: str(v) for k, v in merged.items() if v is not None}


def run(*command, status=0, env=None, **options):
    """Runs a command and checks its exit status, unless that is None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    done = subprocess.run(
        [str(word) for word in command],
        env=environment(env),
        text=True,
        errors="surrogateescape",
        timeout=options.pop("timeout", 600),
        **options,
    )
    output = "\n".join((text or "")[-4000:] for text in (done.stdout, done.stderr))
    output = output.encode(errors="replace").decode()
    assert status in (None, done.returncode), f"{command} exited with {done.returncode}\n{output}"
    return done


@contextmanager
def running(*command, env=None, greeting="", **options):
    """A process that has printed its first line, and waits for its input to end."""
    with subprocess.Popen(
        [str(word) for word in command],
        env=environment(env),
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        **options,
    ) as process:
        process.stdin.write(greeting)
        process.stdin.flush()
        process.first_line = process.stdout.readline()
        assert process.first_line, f"{command} printed nothing"
        yield process
        if not process.stdin.closed:
            process.communicate()
    assert process.returncode == 0


def build_tree(source, build, *options, env=None):
    """Builds as the scripts do."""
    script = '. "$0"; build_tree "$@"'
    run("bash", "-c", script, TOP / "tools/packages.sh", source, build, *options, env=env)


def tool(name: str) -> Path:
    return BUILD / "tools" / f"hugealign-{name}"


def tool_json(name, *arguments, **options):
    report = json.loads(run(tool(name), "--format", "json", *arguments, **options).stdout)
    assert report["schema"] == 1
    return report


def check(path, *arguments):
    """hugealign-check's entry for one file, with the set of its rule names added."""
    done = run(tool("check"), "--format=json", *arguments, path, status=None)
    (entry,) = json.loads(done.stdout)["files"]
    assert done.returncode == (0 if entry["ok"] else 1), done.stderr
    entry["rules"] = {finding["rule"] for finding in entry["findings"]}
    return entry


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def need_file(pattern, root=Path("/")):
    found = sorted(root.glob(str(pattern).lstrip("/")))
    if not found:
        pytest.skip(f"there is no {root / pattern}")
    return found[-1]


def need_root():
    if os.geteuid() != 0:
        pytest.skip("this needs root")
