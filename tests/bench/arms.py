"""The ways to run a program whose heap is measured."""

from argparse import Namespace
from pathlib import Path

from results import BASELINE
from support.commands import BUILD
from turns import Arm
from workload import Command, compiled, output_of

# Their constructors must run before that of any library that allocates.
LIBRARY_FLAGS = "-shared", "-fPIC", "-Wl,-z,now,-z,initfirst"


def preloading(library: Path, *variables: str) -> Command:
    return ["env", f"LD_PRELOAD={library}", *variables]


def installed(library: str) -> Path:
    path = Path(output_of("cc", f"-print-file-name={library}").strip())
    if not path.is_absolute():
        raise RuntimeError(f"{library} is not installed")
    return path.resolve()


def launcher_of(name: str) -> Command:
    match name:
        case "small" | "control":
            return []
        case "heap":
            return [BUILD / "tools/hugealign", "--"]
        case "limit":
            return preloading(compiled("limit", *LIBRARY_FLAGS))
        case "glibc":
            helper = compiled("steady_tunable", *LIBRARY_FLAGS)
            return preloading(helper, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1")
        case "mimalloc":
            return preloading(installed("libmimalloc.so.2"), "MIMALLOC_LARGE_OS_PAGES=1")
        case "jemalloc":
            switch = "MALLOC_CONF=thp:always,metadata_thp:always"
            return preloading(installed("libjemalloc.so.2"), switch)
    raise ValueError(f"this workload has no arm {name}")


def heap_arms(names: list[str], command: Command, arguments: Namespace) -> list[Arm]:
    """The baseline, the arms in NAMES, and one for each --release and --peer-preload."""
    return [
        *(Arm(name, launcher_of(name), command) for name in dict.fromkeys([BASELINE, *names])),
        *(Arm(path.name, [path / "bin/hugealign", "--"], command) for path in arguments.release),
        *(Arm(path.name, preloading(path), command) for path in arguments.peer_preload),
    ]
