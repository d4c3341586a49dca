"""What the workloads share: running a command, and inputs that are built once."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from support.commands import INPUTS

SOURCES = Path(__file__).resolve().parent
# No budget, since it would run on while an arm waits for its turn. An arm has the launcher's
# preloaded stub, which treats every library, unless it unsets that and relies on a stub of its own.
FILE = "env -u LD_PRELOAD HUGEALIGN=file,budget=0"
COPY = "HUGEALIGN=copy,budget=0"

Command = list[str | Path]


@dataclass
class Bench:
    directory: Path
    cleanup: ExitStack


@dataclass
class Workload:
    arguments: Command  # of hugealign-bench
    arms: dict[str, str] = field(default_factory=dict)  # for its --arm; each must have huge code
    small_arms: dict[str, str] = field(default_factory=dict)  # these must have none


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name} failed")
    return done.stdout


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextmanager
def scratch_directory() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="hugealign-bench-") as name:
        yield Path(name).resolve()


def cached(name: str, build: Callable[[Path], object], *sources: Path) -> Path:
    """The directory that BUILD has filled. It is built again once one of SOURCES differs."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    directory = INPUTS.resolve() / "bench" / name
    stamp = directory / "built-from"
    if not stamp.exists() or stamp.read_text() != digest:
        progress(f"building {name}")
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        build(directory)
        stamp.write_text(digest)
    return directory


def compiled(name: str, *flags: str) -> Path:
    """The program or library of NAME.c."""
    source = SOURCES / f"{name}.c"
    command: Command = ["cc", "-O2", "-D_GNU_SOURCE", source, *flags, "-o"]
    return cached(name, lambda place: output_of(*command, place / name), source) / name
