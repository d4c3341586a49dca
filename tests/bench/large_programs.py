"""Jobs with 400 MiB or more in use. Their commands keep the rules of real_programs.py."""

import json
from collections.abc import Callable
from pathlib import Path

from real_programs import INPUTS, java_classes
from support.commands import INPUTS as FETCHED
from workload import Command, cached, output_of


def fetched(path: str) -> Path:
    if not (FETCHED / path).exists():
        raise RuntimeError(f"there is no {FETCHED / path}. tests/bench/run gets it by micromamba")
    return (FETCHED / path).resolve()


def frames(library: str, rows: int) -> Callable[[Path], Command]:
    return lambda _: [fetched("frames/bin/python"), "-I", INPUTS / "frames.py", library, str(rows)]


def jvm(_: Path) -> Command:
    return ["java", "-cp", java_classes(), "Table", "800000", "320"]


def erlang(_: Path) -> Command:
    source = INPUTS / "table.erl"
    place = cached("erlang", lambda place: output_of("erlc", "-o", place, source), source)
    return ["erl", "-noshell", "-pa", place, "-run", "table", "main", "500000", "800"]


def dotnet(_: Path) -> Command:
    home, source = fetched("dotnet/lib/dotnet"), INPUTS / "Table.cs"
    start: Command = ["env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", home / "dotnet"]

    def build(place: Path) -> None:
        """By the compiler alone, since dotnet build wants the network and leaves servers."""
        (compiler,) = home.glob("sdk/*/Roslyn/bincore/csc.dll")
        (runtime,) = home.glob("shared/Microsoft.NETCore.App/*")
        references = home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")
        flags = "-optimize", f"-out:{place}/Table.dll", *(f"-r:{path}" for path in references)
        output_of(*start, compiler, *flags, source)
        options = {"framework": {"name": runtime.parent.name, "version": runtime.name}}
        (place / "Table.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))

    place = cached("dotnet", build, source, *home.glob("shared/*/*/*.deps.json"))
    return [*start, place / "Table.dll", "1000000", "160"]


def php(_: Path) -> Command:
    return ["php", "-n", "-dmemory_limit=-1", INPUTS / "table.php", "900000", "250"]


LARGE_PROGRAMS: dict[str, Callable[[Path], Command]] = {
    "pandas": frames("pandas", 4_000_000),
    "polars": frames("polars", 3_500_000),
    "duckdb": frames("duckdb", 5_000_000),
    "jvm-large": jvm,
    "erlang": erlang,
    "dotnet": dotnet,
    "php-large": php,
}
