"""hugealign-bench on real servers and load tools, on loopback. Nothing here depends on speed."""

import json
import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from support.commands import BUILD, INPUTS, MIB, need, need_file, need_root, run, tool_json
from support.machine import need_staging
from support.postgres import NOBODY, Postgres

pytestmark = pytest.mark.large
# It takes its time over each request, so that wrk leaves the CPUs to other tests.
SLOW_WEB_SERVER = """
import http.server, sys, time
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0.01)
        self.send_error(404)
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


@pytest.fixture
def port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def bench():
    """A copy of the build that any user can reach."""
    need_root()
    need_staging()
    with tempfile.TemporaryDirectory(prefix="hugealign-build-") as place:
        os.chmod(place, 0o755)
        unused = shutil.ignore_patterns("*.p", "*.a", "lib", "programs")
        shutil.copytree(BUILD / "tools", f"{place}/tools", ignore=unused)
        yield f"{place}/tools/hugealign-bench"


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory(prefix="hugealign-server-") as place:
        os.chown(place, NOBODY, NOBODY)
        yield Path(place)


def measure(bench, *arguments, **options):
    done = run(bench, "--format=json", "--rounds=1", *arguments, **options)
    report = json.loads(done.stdout)
    return report, {arm["name"]: arm for arm in report["arms"]}, done.stderr


@pytest.fixture(scope="module")
def postgres():
    """With TLS, and a key as Debian has it: root's own, and readable by the server's group."""
    need_root()
    need("openssl")
    server = Postgres(need_file("postgresql", INPUTS))
    key, certificate = (server.home / "data" / name for name in ("server.key", "server.crt"))
    files = "-keyout", key, "-out", certificate
    run("openssl", "req", "-x509", "-nodes", "-subj", "/CN=localhost", *files)
    os.chown(key, 0, NOBODY)
    key.chmod(0o640)
    with server.serving("postgres", {}):
        server.client("pgbench", "--initialize")
    yield server
    server.remove()


def postgres_arguments(server, port, amount):
    client = f"-h 127.0.0.1 -p {port} -U postgres"
    start = f"{server.bin}/postgres -D data -k . -h 127.0.0.1 -p {port} -F -c ssl=on"
    return [
        f"--server={start}",
        f"--ready={server.bin}/pg_isready {client}",
        f"--load=PGSSLMODE=require {server.bin}/pgbench {client} -nS {amount} postgres",
    ]


def test_root_measures_postgresql_with_its_key(bench, postgres, port):
    arguments = postgres_arguments(postgres, port, "-t 1000")
    report, arms, _ = measure(bench, "--user=nobody", *arguments, cwd=postgres.home)
    assert report["staged"] and str(postgres.bin / "postgres") in report["files"]
    assert 0 == arms["small"]["huge_code_bytes"] < arms["code"]["huge_code_bytes"]
    assert arms["widen"]["huge_code_bytes"] > arms["code"]["huge_code_bytes"]
    assert arms["shared"]["huge_shared_bytes"] >= 2 * MIB


def test_ordinary_user_measures_postgresql_without_a_namespace(bench, postgres, port):
    arguments = postgres_arguments(postgres, port, "-t 1000")
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    home = {"HOME": postgres.home}
    report, arms, said = measure(bench, *arguments, cwd=postgres.home, env=home, **user)
    assert not report["staged"] and "--user NAME" in said and "shared" in arms


def test_pgbench_for_a_fixed_time(bench, postgres, port):
    arguments = postgres_arguments(postgres, port, "-T 1 --rate 100")
    same = arguments[0].replace("--server", "--against")
    options = "--user=nobody", same, r"--metric=tps = (\d+\.\d+)"
    _, arms, _ = measure(bench, *options, *arguments, cwd=postgres.home)
    assert all(0 < arm["metric"] < 200 for arm in arms.values()) and len(arms) == 3


def test_redis(bench, home, port):
    need("redis-check-rdb", "redis-benchmark")
    (home / "redis-server").symlink_to(shutil.which("redis-check-rdb"))  # one program, by its name
    _, arms, _ = measure(
        bench,
        "--user=nobody",
        f"--server=./redis-server --bind 127.0.0.1 --port {port} --save ''",
        f"--ready=redis-cli -p {port} ping",
        f"--load=redis-benchmark -p {port} -q -t set -n 3000 -r 100000 -d 20000 -c 4",
        "--metric=([0-9.]+) requests per second",
        cwd=home,
    )
    assert arms["small"]["metric"] > 1 and arms["small"]["resident_bytes"] > 50 * MIB
    assert arms["heap"]["huge_share"] > arms["small"]["huge_share"]


def test_mariadb(bench, home):
    need("mariadbd", "mariadb-install-db")
    settings = f"--no-defaults --datadir={home}/data --innodb-log-file-size=4M"
    run("mariadb-install-db", *settings.split(), "--user=nobody", "--skip-test-db")
    client = f"mariadb --no-defaults -S {home}/socket -u nobody"
    report, arms, _ = measure(
        bench,
        "--user=nobody",
        f"--server=mariadbd {settings} --socket={home}/socket --skip-networking",
        f"--ready={client} -e 'select 1'",
        f"--load={client} -e 'select benchmark(100000, md5(1))'",
        cwd=home,
    )
    assert report["staged"] and arms["code"]["huge_code_bytes"] >= 4 * MIB


@pytest.fixture
def wrk_arguments(tmp_path, port):
    need("wrk")
    (tmp_path / "server.py").write_text(SLOW_WEB_SERVER)
    server = f"/usr/bin/python3 -S {tmp_path}/server.py {port}"
    ready = f"--ready=bash -c ': </dev/tcp/127.0.0.1/{port}'"
    load = f"--load=wrk -t1 -c1 -d1s http://127.0.0.1:{port}/"
    return "--rounds=1", f"--server={server}", f"--against={server}", ready, load


def test_wrk_by_its_latency(wrk_arguments):
    report = tool_json("bench", *wrk_arguments, "--metric=Latency ", "--lower-is-better")
    assert all(0.01 <= arm["metric"] < 2 for arm in report["arms"]) and report["arms"]


def test_wrk_by_the_clock_is_noticed(wrk_arguments):
    report = tool_json("bench", *wrk_arguments)
    assert report["verdict"] == "noisy" and "--metric" in report["message"]
