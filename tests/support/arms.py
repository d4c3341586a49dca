"""Runs the programs of fixtures/heap untouched, launched and linked, here or in a guest.

The options are the defaults, unless a machine is eager. By default the heap backs off where huge
pages are slow to get, as they always are under emulation, and a test might then see it do little.
An eager machine has budget=0, which lifts that.
"""

import functools
import hashlib
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

from .commands import BUILD, FIXTURES, INPUTS, NO_BUDGET, need, need_file, run, tool
from .programs import CACHE, link_flags

ARMS = ["launched", "linked"]
both_arms = pytest.mark.parametrize("arm", ARMS)
both_paces = pytest.mark.parametrize("eager", [False, True], ids=["default", "eager"])
LAUNCHER = BUILD / "tools/hugealign"
LIBRARY = "tools/runtime/libhugealign-data.so"
SKIPPED = 77
CONTROLS = {}


def host_setting():
    """madvise or always. A test that needs huge pages is skipped where there are none."""
    path = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    setting = re.search(r"\[(\w+)]", path.read_text())[1] if path.exists() else "never"
    if setting == "never":
        pytest.skip("transparent huge pages are off")
    return setting


def glibc_flags(version):
    """For a program that runs on glibc 2.28, the newest or the system's, whoever starts it."""
    if version == "system":
        return ()
    if version == "newest":
        folder, flags = need_file("glibc-newest/usr/lib/*/libc.so.6", INPUTS).parent, ()
    else:
        root = need_file(f"glibc-{version}/*/sysroot", INPUTS)
        folder = root / "lib64"
        flags = f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64"
    loader = need_file("ld-linux-*.so.*", folder)
    return *flags, f"-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath,{folder}"


@functools.cache
def heap_program(name, options=None, flags=(), cc="gcc"):
    """It is linked with hugealign if there are OPTIONS."""
    need(cc)
    digest = hashlib.md5(repr((options, flags, cc)).encode()).hexdigest()[:8]
    output, source = CACHE / f"{name}-{digest}", FIXTURES / f"heap/{name}.c"
    ours = link_flags(stub=(f"--options={options}",), cc=cc) if options else []
    usual = "-O1", "-fno-builtin", "-D_GNU_SOURCE", "-pthread", "-ldl"
    run(cc, source, *usual, *flags, *ours, "-o", output)
    return output


def command_for(arm, name, options="", flags=(), cc="gcc"):
    """ARM is "control" or one of ARMS."""
    if arm == "linked":
        return [heap_program(name, f"file,heap,{options}".strip(","), flags, cc)]
    launcher = [tool("run"), "--code=none", "--heap"] if options else [LAUNCHER]
    if options:
        launcher.append("--shared" if options == "shared" else f"--options={options}")
    return [*launcher, "--"] * (arm == "launched") + [heap_program(name, None, flags, cc)]


@dataclass
class Outcome:
    results: list  # the lines that must be the same in every arm
    figures: dict

    def __getitem__(self, name):
        return self.figures[name]


def outcome_of(done):
    if done.returncode == SKIPPED:
        pytest.skip(done.stderr.strip())
    assert (done.returncode, done.stderr) == (0, ""), f"{done.stderr}after {done.stdout[-300:]}"
    return Outcome(
        [line for line in done.stdout.splitlines() if not line.startswith("@")],
        {name: int(value) for name, value in re.findall(r"^@(\w+) (-?\d+)$", done.stdout, re.M)},
    )


class Host:
    def __init__(self, eager):
        self.setting, self.eager = host_setting(), eager
        self.env = {"HUGEALIGN": NO_BUDGET} if eager else {}

    def run(self, arm, name, arguments, env=None, through=(), **how):
        command = *through, *command_for(arm, name, **how), *arguments.split()
        plugin = heap_program("plugin", None, ("-shared", "-fPIC"))
        env = {**self.env, "PLUGIN": plugin, **(env or {})}
        return outcome_of(run(*command, env=env, status=None))


class InGuest:
    """An x86-64 guest whose transparent huge pages are set to SETTING."""

    def __init__(self, guest, setting, eager=False):
        self.guest, self.setting, self.eager = guest, setting, eager

    def run_script(self, script, words, files, launched):
        """In SCRIPT, "$@" is the command WORDS."""
        launcher = [LAUNCHER.name, "--"] * launched
        its_files = [LAUNCHER, BUILD / LIBRARY, *self.guest.tools("run")] if launched else []
        start = f"echo {self.setting} >$THP/enabled; cd /tmp"
        start += "" if self.eager else "; unset HUGEALIGN"
        script = f"{start}\nset -- {shlex.join([*launcher, *words])}\n{script}"
        return outcome_of(self.guest.run(script, *files, *its_files, status=None))

    def run(self, arm, name, arguments, script='"$@"', flags=()):
        program = command_for(arm, name, flags=flags)[-1]
        words = program.name, *arguments.split()
        return self.run_script(script, words, [program], arm == "launched")


def beside_control(machine, arm, name, arguments, **how):
    """The outcomes of the control, which runs once for all arms, and of ARM."""
    key = repr((getattr(machine, "guest", type(machine)), machine.setting, name, arguments, how))
    if key not in CONTROLS:
        CONTROLS[key] = machine.run("control", name, arguments, **how)
    return CONTROLS[key], machine.run(arm, name, arguments, **how)
