"""Measures what huge pages gain on this machine. See docs/benchmarks.md."""

# Only the standard library, so that --help works before anything is installed.
import argparse
import os
from pathlib import Path

SUITE = (
    "gcc gcc-large clang rustc python mypy tsc jvm javac ruby php perl sqlite xz tiny-build linked"
).split()
WORKLOADS = "suite chain syscalls pgbench pgwarm clang cc1plus startup order rocksdb costs".split()
ON_REQUEST = {"pgwarm"}  # it takes 16 GiB of memory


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
        help=f"any of {', '.join(WORKLOADS)} (default: all but {', '.join(ON_REQUEST)})",
    )
    parser.add_argument(
        "--program",
        choices=SUITE,
        action="append",
        metavar="NAME",
        help=f"of the suite, run only this: any of {', '.join(SUITE)}",
    )
    parser.add_argument(
        "--cold",
        action="store_true",
        help="in the suite, do not warm the free memory that a virtual machine has given back",
    )
    parser.add_argument("--rounds", type=int, default=20, help="default: %(default)s")
    parser.add_argument(
        "--peer-preload",
        type=lambda text: Path(text).expanduser(),
        action="append",
        default=[],
        metavar="PATH",
        help="add an arm that preloads this library, to workloads other than the suite",
    )
    parser.add_argument("--json", type=output_path, metavar="FILE", help="also write the rows")
    parser.add_argument("--svg", type=output_path, metavar="FILE", help="also draw a chart")
    return parser


if __name__ == "__main__":
    make_parser().print_help()
