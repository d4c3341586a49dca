"""What the tools themselves cost, each beside a yardstick."""

import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from compilers import cc1plus_path, large_libraries_of_clang
from order import print_link_times
from support.commands import FIXTURES, MIB, TOP, tool
from support.programs import assembly_file
from support.witness import parse_smaps, smaps_of
from workload import output_of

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


def print_launch_cost(libraries: list[Path]) -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as place:
        print_pair(
            "hugealign-run --tmpfs, clang's libraries",
            [tool("run"), "--tmpfs", "--options=require", "--with=clang++", "true"],
            "cp to a tmpfs",
            ["cp", "--remove-destination", *libraries, place],
        )


def print_memory_of_compilers() -> None:
    """The Pss of the code of 20 compilers, which have started and wait for more input."""
    compiler = cc1plus_path()
    script = (
        "exec 3<&0; for i in $(seq 20); do { yes '' | head -1000000; echo >&4; cat <&3; } |"
        f" {compiler} -quiet -fpreprocessed -o /dev/null & echo $! >&4; done 4>&1; wait"
    )
    for way in (["--tmpfs", "--with", compiler], ["--options=copy"]):
        command: Command = [tool("run"), *way, "sh", "-c", script]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
            assert shell.stdout
            pids = b"".join(shell.stdout.readline() for _ in range(40)).split()
            mappings = [m for pid in pids for m in parse_smaps(smaps_of(int(pid)))]
        code = [m for m in mappings if "x" in m.access and m.huge]
        pss, huge = sum(m.sizes["Pss"] for m in code), sum(m.huge for m in code) / 20
        print(
            f"20 cc1plus, {way[0]}: Pss {pss / MIB:.1f} MiB for {huge / MIB:.0f} MiB of huge code"
        )


def print_costs() -> None:
    with tempfile.TemporaryDirectory(prefix="hugealign-bench-") as name:
        directory = Path(name)
        libraries = large_libraries_of_clang()
        print_launch_cost(libraries)
        print_memory_of_compilers()
        print_link_times(directory)
        print_patch_cost(next(path for path in libraries if "LLVM" in path.name), directory)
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
