"""hugealign-collapse on runtimes that no preloaded library reaches, and on redis."""

import json
import shutil

import pytest

from support.collapsing import huge_share, need_collapse, total, watching
from support.commands import FIXTURES, INPUTS, MIB, need, need_file, run, running, tool
from support.launching import wait_until

pytestmark = pytest.mark.large
TABLES = FIXTURES / "tables"


@pytest.fixture(autouse=True)
def may_collapse():
    need_collapse()


@pytest.fixture
def go(tmp_path, go_env):
    run("go", "build", "-o", tmp_path / "table", TABLES / "table.go", env=go_env)
    return [tmp_path / "table"]


@pytest.fixture
def luajit():
    need("luajit")
    return ["luajit", TABLES / "table.lua"]


@pytest.fixture
def musl(tmp_path):
    need("musl-gcc")
    run("musl-gcc", "-static", "-O2", TABLES / "table.c", "-o", tmp_path / "table")
    return [tmp_path / "table"]


@pytest.fixture
def dotnet(tmp_path):
    """By the compiler alone, since dotnet build would go to the network."""
    home = need_file("dotnet/lib/dotnet", INPUTS)
    host = "env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "DOTNET_EnableDiagnostics=0"
    host += (home / "dotnet",)
    assemblies = need_file("packs/Microsoft.NETCore.App.Ref/*/ref/*", home)
    references = [f"-r:{assemblies}/System.{name}.dll" for name in ("Runtime", "Console")]
    compiler = need_file("sdk/*/Roslyn/bincore/csc.dll", home)
    run(*host, compiler, *references, f"-out:{tmp_path}/table.dll", TABLES / "Table.cs")
    version = need_file("shared/Microsoft.NETCore.App/*", home).name
    settings = {"framework": {"name": "Microsoft.NETCore.App", "version": version}}
    (tmp_path / "table.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": settings}))
    return [*host, tmp_path / "table.dll"]


@pytest.mark.parametrize("runtime", ["go", "luajit", "musl", "dotnet"])
def test_runtime(runtime, request):
    with running(*request.getfixturevalue(runtime)) as process:
        before = total(process.pid, "Rss")
        assert before > 200 * MIB and huge_share(process.pid) < 0.5
        run(tool("collapse"), process.pid)
        assert huge_share(process.pid) >= 0.85
        assert total(process.pid, "Rss") < before * 1.03


def test_redis_is_mended_after_a_snapshot(tmp_path):
    # The package of the server would start a service. This is the same file, and goes by its name.
    server = shutil.copy(need_file("/usr/bin/redis-check-rdb"), tmp_path / "redis-server")
    settings = "--port 0 --unixsocket socket --enable-debug-command yes --save".split() + [""]

    def ask(*words, **options):
        return run("redis-cli", "-s", "socket", *words, cwd=tmp_path, **options).stdout

    with running(server, *settings, cwd=tmp_path) as redis:
        try:
            wait_until(lambda: "PONG" in ask("ping", status=None))
            ask("debug", "populate", 100000, "key", 1000)
            with watching(redis.pid):
                wait_until(lambda: huge_share(redis.pid) >= 0.85)
                ask("config", "set", "rdb-key-save-delay", 1000000)  # the child stays until told
                ask("bgsave")
                ask(input="".join(f"setrange key:{n} 0 x\n" for n in range(0, 100000, 100)))
                digest = ask("debug", "digest")
                run(tool("collapse"), redis.pid)
                assert huge_share(redis.pid) < 0.2
                run("kill", "-USR1", run("pgrep", "-P", redis.pid).stdout.strip())
                wait_until(lambda: huge_share(redis.pid) >= 0.85)
            assert ask("debug", "digest") == digest
        finally:
            ask("shutdown", "nosave", status=None)
