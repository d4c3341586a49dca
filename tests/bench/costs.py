"""What the tools themselves cost, each beside a yardstick."""

import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from arms import output_of
from copies import large_ones, libraries_of
from support.commands import FIXTURES, MIB, TOP, tool
from support.programs import assembly_file

Command = list[str | Path]


def seconds_and_mib(command: Command) -> tuple[float, float]:
    started = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - started, int(done.stderr.split()[-1]) / 1024


def print_pair(title: str, ours: Command, yardstick_name: str, yardstick: Command) -> None:
    rounds = [(seconds_and_mib(ours), seconds_and_mib(yardstick)) for _ in range(6)][1:]
    print(
        f"{title}: {median(a[0] for a, _ in rounds):.3f} s, {max(a[1] for a, _ in rounds):.1f} MiB,"
        f" {median(a[0] / b[0] for a, b in rounds):.2f} times {yardstick_name}",
        flush=True,
    )


def print_patch_cost(source: Path, directory: Path) -> None:
    print_pair(
        f"patch {source.name} ({source.stat().st_size // MIB} MiB)",
        [tool("patch"), source, "-o", directory / "patched"],
        "cp and sync",
        [
            "sh",
            "-c",
            'cp --reflink=never "$0" "$1.new" && sync "$1.new" && mv "$1.new" "$1"',
            source,
            directory / "copy",
        ],
    )


def print_costs() -> None:
    with tempfile.TemporaryDirectory(prefix="hugealign-bench-") as name:
        directory = Path(name)
        print_patch_cost(
            next(
                path
                for library, path in large_ones(libraries_of(Path("/usr/bin/clang"))).items()
                if "LLVM" in library
            ),
            directory,
        )
        source = assembly_file(directory / "large.s", ".globl main\nmain: .fill 1 << 27, 8, 1")
        output_of("cc", "-fuse-ld=lld", source, "-o", directory / "large")
        print_patch_cost(directory / "large", directory)

        print_pair(
            "check /usr/lib",
            [tool("check"), "/usr/lib"],
            "scanelf -R",
            ["scanelf", "-R", "/usr/lib"],
        )

        output_of(
            "cc",
            "-D_GNU_SOURCE",
            f"-I{TOP}/tools/runtime/include",
            FIXTURES / "probe.c",
            "-o",
            directory / "p",
        )
        with subprocess.Popen(
            [directory / "p", "scatter=60000", "state", "wait"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            assert process.stdout and process.stdout.readline()
            print_pair(
                "status of 60,000 mappings",
                [tool("status"), str(process.pid)],
                "cat of its smaps",
                ["cat", f"/proc/{process.pid}/smaps"],
            )
