"""The system calls that the heap adds to real programs, as strace sees them, are the allowed ones.

A call is ours if the instruction that made it is. Any that we made through libc would show as a
difference from the control.
"""

import functools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import pytest

from support.arms import LAUNCHER, command_for
from support.commands import HUGE, NO_BUDGET, TOP, need, need_file, run
from support.programs import CACHE, link_flags

SCRIPTS = TOP / "tests/bench/inputs"
PAGE = 4096
FIXED_PROGRAM = range(1 << 32)  # a program that is no PIE has its code here, and no library has
TRACED = r"^\[([0-9a-f]+)] ((\w+)\((.*)\) += (\S+).*)"
COLLAPSE = "MADV_COLLAPSE", "0x19"  # an older strace has no name for it
QUESTIONS = re.compile(
    r"""openat\(AT_FDCWD[^,]*,\ "/(proc|sys)/[^"]*",\ O_RDONLY\b
    | (read|pread64|close)\(\d+</(proc|sys)/
    | ioctl\(\d+</proc/\d+/(task/\d+/)?pagemap>,\ (PAGEMAP_SCAN|_IOC\(\S+,\ 0x66,\ 0x10,)
    | prlimit64\(0,\ \w+,\ NULL,
    | (getrusage|clock_gettime)\(""",
    re.X,
)
# How often libc makes these depends on malloc's settings, or on timing.
VARYING = {"brk", "mmap", "munmap", "mremap", "mprotect", "madvise", "futex", "clock_gettime"}


@dataclass
class Call:
    line: str
    name: str
    arguments: list
    result: str
    address: int  # of the instruction

    def gives(self, advice):
        return self.name == "madvise" and self.arguments[2].startswith(advice)

    def range(self):
        """The pages that it returned or worked on."""
        start = self.result if self.name in ("mmap", "mremap") else self.arguments[0]
        start = start.replace("NULL", "0")
        size = int(self.arguments[2 if self.name == "mremap" else 1])
        return int(start, 16), int(start, 16) + -(-size // PAGE) * PAGE


def trace(folder, command, env):
    """The output without figures, and the calls of each thread from its last exec on."""
    need("strace")
    folder.mkdir()
    variables = [f"-E{name}={value}" for name, value in env.items()]
    strace = "strace", "-ffiy", "-o", folder / "t", *variables
    done = run(*strace, *command, env={"HUGEALIGN": NO_BUDGET})  # so that it makes the most calls
    threads = defaultdict(list)
    for path in folder.iterdir():
        text = path.read_text(errors="replace")
        for address, line, name, arguments, result in re.findall(TRACED, text, re.M):
            if name == "execve":
                threads[path].clear()
            threads[path].append(Call(line, name, arguments.split(", "), result, int(address, 16)))
    return re.sub("@.*", "", done.stdout), list(threads.values())


def code_of(library, threads):
    """The addresses at which the loader has mapped its code, if it has."""
    for call in sum(threads, []):
        if call.name == "mmap" and "PROT_EXEC" in call.arguments[2] and library in call.line:
            return range(*call.range())


def lifts_for_a_collapse(call, earlier, later):
    """Our own MADV_NOHUGEPAGE would forbid the collapse. It must be back at once."""
    start, end = call.range()
    refused = [c.range() for c in earlier if c.gives("MADV_NOHUGEPAGE")]
    collapse, *rest = (c for c in later[:8] if not c.gives("MADV_HUGEPAGE"))
    return (
        any(low < end and start < high for low, high in refused)
        and collapse.gives(COLLAPSE)
        and any(c.gives("MADV_NOHUGEPAGE") and c.range() == (start, end) for c in rest)
    )


def is_allowed(call, earlier, later):
    """EARLIER and LATER are the thread's other calls, the nearest first."""
    if call.name == "madvise":
        (start, end), advice = call.range(), call.arguments[2]
        if advice == "MADV_HUGEPAGE" and lifts_for_a_collapse(call, earlier, later):
            return True
        if advice == "MADV_HUGEPAGE":
            new = next(c for c in earlier if c.name in ("mmap", "mremap"))
            return new.range() == (start, end)
        if call.gives(COLLAPSE):
            return start % HUGE == 0 and end - start in (0, HUGE)  # an empty one is a probe
        return advice == "MADV_NOHUGEPAGE"
    if call.name == "mmap":  # a reservation, to find an aligned address
        dropped = later[0].name == "munmap" and later[0].range() == call.range()
        return call.arguments[0] == "NULL" and call.arguments[2] == "PROT_NONE" and dropped
    if call.name == "munmap":
        return earlier[0].name == "mmap" and earlier[0].range() == call.range()
    return QUESTIONS.match(call.line)


def assert_only_allowed_calls(host, tmp_path, control, command, env):
    expected, control_threads = trace(tmp_path / "control", control, env)
    output, threads = trace(tmp_path / "ours", command, env)
    assert output == expected
    library, advice = code_of("/libhugealign-data.so", threads), []
    for calls in threads:
        # Before main, a linked program's stub sees to its code and redirects its calls.
        start = 0 if library else [call.name for call in calls].index("getppid")
        for i, call in enumerate(calls):
            if i >= start and call.address in (library or FIXED_PROGRAM):
                assert is_allowed(call, calls[:i][::-1], calls[i + 1 :]), call.line
                advice += [call] * (call.name == "madvise" and call.range() != (0, 0))
    assert advice or host.setting == "always"
    assert made_by_libc(threads) == made_by_libc(control_threads)


def made_by_libc(threads):
    libc = code_of("/libc.so", threads)
    names = (call.name for call in sum(threads, []) if call.address in libc)
    return Counter(name for name in names if name not in VARYING | {"execve"})


@pytest.mark.parametrize(
    "program, script, allocator",
    [
        ("python3", "table.py", None),
        ("perl", "table.pl", None),
        ("perl", "table.pl", "libjemalloc.so.2"),
        ("php", "table.php", None),
    ],
)
def test_launched(host, tmp_path, program, script, allocator):
    env = {"LD_PRELOAD": need_file(f"/usr/lib/*/{allocator}")} if allocator else {}
    count = 200000 if allocator else 40000  # jemalloc's first mappings stay sparse
    bare = {"python3": ["-IS"], "php": ["-n"]}.get(program, [])
    command = [need_file(f"/usr/bin/{program}"), *bare, SCRIPTS / script, count, 1000]
    launched = [LAUNCHER, "--", *command]
    assert_only_allowed_calls(host, tmp_path, command, launched, env)


@functools.cache
def python_linked_with(options):
    library, python = need_file("/usr/lib/*/libpython3.*.so.1.0"), CACHE / f"python-{options}"
    main = """int getppid(void), Py_BytesMain(int, char **);
        int main(int c, char **v) { return getppid(), Py_BytesMain(c, v); }"""
    ours = link_flags(stub=(f"--options={options}",)) if options else []
    run("gcc", "-xc", "-", "-xnone", library, "-no-pie", *ours, "-o", python, input=main)
    return python


def test_linked(host, tmp_path):
    arguments = "-IS", SCRIPTS / "table.py", 30000, 1000
    control, linked = python_linked_with(""), python_linked_with("file,heap")
    assert_only_allowed_calls(host, tmp_path, [control, *arguments], [linked, *arguments], {})


@pytest.mark.parametrize(
    "name, case",
    [("results", "threads"), ("footprint", "purge_and_work mapping"), ("footprint", "refill")],
)
def test_threads_purges_and_collapses(host, tmp_path, name, case):
    command = [*command_for("control", name), *case.split()]
    assert_only_allowed_calls(host, tmp_path, command, [LAUNCHER, "--", *command], {})
