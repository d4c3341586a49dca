"""Measures what huge pages gain on this machine. See docs/benchmarks.md."""

# Only the standard library, so that --help works before anything is installed.
import argparse
import os
from collections.abc import Callable
from pathlib import Path

SUITE = (
    "gcc gcc-large clang rustc python mypy tsc jvm javac ruby php perl sqlite xz tiny-build linked"
).split()
LARGE = "pandas polars duckdb jvm-large erlang dotnet php-large".split()
WORKLOADS = (
    "suite large fill growth lookups latency watch postgres"
    " chain syscalls pgbench pgwarm clang cc1plus startup order rocksdb costs"
).split()
HEAP_ARMS = "control heap limit glibc mimalloc jemalloc".split()
POSTGRES_ARMS = (
    "control file file+heap shared file+shared ordered ordered+shared ordered+file+shared"
    " ordered+tmpfs"
).split()
ARMS_ON_REQUEST = ["code+heap", "tmpfs", "ordered+file+heap+shared"]
ARMS = list(dict.fromkeys(HEAP_ARMS + POSTGRES_ARMS + ARMS_ON_REQUEST))


def names_among(known: list[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        for name in set(text.split(",")) - set(known):
            raise argparse.ArgumentTypeError(f"{name} is none of {', '.join(known)}")
        return text.split(",")

    return names


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def release_prefix(text: str) -> Path:
    path = Path(text).expanduser().resolve()
    if not (path / "bin/hugealign").is_file():
        raise argparse.ArgumentTypeError(f"there is no {path}/bin/hugealign")
    return path


def library_path(text: str) -> Path:
    path = Path(text).expanduser().absolute()
    if not path.is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return path


def output_path(text: str) -> Path:
    """Checked now, so that a typing error does not cost the whole run."""
    path = Path(text).expanduser()
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"cannot write {text}")
    return path


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help=f"any of {', '.join(WORKLOADS)} (default: suite and large)",
    )
    parser.add_argument(
        "--program",
        type=names_among(SUITE + LARGE),
        action="extend",
        metavar="NAME,...",
        help=f"of suite, only these: {', '.join(SUITE)}; of large: {', '.join(LARGE)}",
    )
    parser.add_argument(
        "--arm",
        type=names_among(ARMS),
        action="extend",
        metavar="NAME,...",
        help=f"beside small pages, only these: {', '.join(ARMS)}",
    )
    parser.add_argument(
        "--release",
        type=release_prefix,
        action="append",
        default=[],
        metavar="PREFIX",
        help="add an arm for the heap of the release that is installed there",
    )
    parser.add_argument(
        "--peer-preload",
        type=library_path,
        action="append",
        default=[],
        metavar="PATH",
        help="add an arm that preloads this library",
    )
    parser.add_argument(
        "--condition",
        choices=("warm", "cold", "crowded"),
        default="warm",
        help="of free memory, for suite, large, fill and growth (default: %(default)s)",
    )
    parser.add_argument(
        "--crowd-mib", type=positive, metavar="N", help="the most that crowded takes (default: all)"
    )
    parser.add_argument("--mib", type=positive, metavar="N", help="another size of heap or table")
    parser.add_argument("--rounds", type=positive, default=6, help="default: %(default)s")
    parser.add_argument(
        "--cpu-time",
        action="store_true",
        help="in suite and large, count CPU time and not the clock's, as a busy machine needs",
    )
    parser.add_argument("--json", type=output_path, metavar="FILE", help="also write the rows")
    parser.add_argument("--svg", type=output_path, metavar="FILE", help="also draw a chart")
    return parser


if __name__ == "__main__":
    make_parser().print_help()
