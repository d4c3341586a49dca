"""hugealign-service on Debian's servers as they are shipped, through a service's whole life."""

import re
from dataclasses import dataclass

import pytest

from support.commands import MIB
from support.monitoring import unit_series
from support.services import Service, huge_tmpfs_kib, part_of, traces
from support.witness import parse_smaps

pytestmark = [pytest.mark.systemd, pytest.mark.xdist_group("systemd")]


@dataclass
class Server:
    unit: str
    program: str
    work: str  # a command that makes it use its memory, and prints 42
    log: str  # a command that prints the log
    ready: str  # what the log says at each start
    huge_mib: dict  # the least that some process has of each kind of memory, after the work
    words: str = "--tmpfs --heap --shared"  # for enable
    has_code: bool = True
    reloads: bool = True
    restarts_itself: bool = True
    setup: str = ""


DYNAMIC_UNIT = """[Service]
Type=notify
ExecStart=/usr/local/bin/big
ExecReload=/bin/true
Restart=always
DynamicUser=yes
SupplementaryGroups=adm
CapabilityBoundingSet=
PrivateUsers=yes
RestrictNamespaces=yes
MemoryDenyWriteExecute=yes
SystemCallFilter=@system-service
SystemCallFilter=~@privileged @resources
"""
JOURNAL = 'journalctl --sync; journalctl -o cat -u "$unit"'
SERVERS = [
    Server(
        "postgresql@15-main.service",
        "/usr/lib/postgresql/15/bin/postgres",
        "setpriv --reuid postgres /usr/lib/postgresql/15/bin/psql -Atq"
        " -c 'create table if not exists t as select 42 as n from generate_series(1, 200000)'"
        " -c 'select max(n) from t'",
        "cat /var/log/postgresql/postgresql-15-main.log",
        "ready to accept connections",
        {"shared": 8},
        restarts_itself=False,
    ),
    Server(
        "mariadb.service",
        "/usr/sbin/mariadbd",
        "mariadb -Ne 'select 42'",
        JOURNAL,
        "ready for connections",
        {},  # it turns THP off for itself
        words="--tmpfs",
        reloads=False,
    ),
    Server(
        "redis-server.service",
        "/usr/bin/redis-check-rdb",  # redis-server is a link to it
        "redis-cli eval \"local s = string.rep('x', 1000) for i = 1, 36000 do"
        " redis.call('set', i, s) end return 42\" 0",
        "cat /var/log/redis/redis-server.log",
        "Ready to accept connections",
        {"heap": 20},
        words="",
        has_code=False,
        reloads=False,
        setup="echo 'save \"\"' >>/etc/redis/redis.conf",  # which would only take time
    ),
    Server(
        "php8.2-fpm.service",
        "/usr/sbin/php-fpm8.2",
        "SCRIPT_FILENAME=/srv/a.php REQUEST_METHOD=GET"
        " cgi-fcgi -bind -connect /run/php/php8.2-fpm.sock | tail -n 1",
        "cat /var/log/php8.2-fpm.log",
        "ready to handle connections",
        {"shared": 2},
        words="--options widen --shared --force",
        restarts_itself=False,
        setup="""echo '<?php echo opcache_get_status()["jit"]["on"] ? 42 : 0;' >/srv/a.php
        printf 'opcache.jit=function\\nopcache.jit_buffer_size=16M\\n' \\
          >/etc/php/8.2/fpm/conf.d/99-jit.ini""",
    ),
    Server(
        "dynamic.service",
        "/usr/local/bin/big",
        "echo 42",
        JOURNAL,
        "Ready to serve",
        {"heap": 40, "shared": 8},
        setup=f"printf '%s' '{DYNAMIC_UNIT}' >/etc/systemd/system/dynamic.service",
    ),
]

# One line for each kind of process, less the numbers that differ from one start to the next.
IDENTITIES = r"""
for pid in $(pids); do (
  cd /proc/$pid
  { grep -E '^(Umask|Uid|Gid|Groups|Cap...|NoNewPrivs|Seccomp.*):' status
    cat oom_score_adj limits uid_map
    readlink exe cwd fd/1 fd/2 | sed 's/:\[.*//'
  } >/tmp/identity && tr -s '\n\t ' ' ' </tmp/identity && echo
) 2>/dev/null || :; done | sort -u
"""


class Trial(Service):
    def __init__(self, machine, server):
        super().__init__(machine, server.unit)
        self.server = server

    def work(self):
        assert self.output(self.server.work) == "42"

    def starts_in_log(self):
        return self.output(self.server.log).count(self.server.ready)

    def identity(self):
        return {
            "processes": self.output(IDENTITIES).splitlines(),
            "command": self.output('systemctl show -P ExecStart "$unit"').split("start_time")[0],
            "security": self.output('systemd-analyze security --no-pager "$unit"').splitlines(),
        }

    def assert_huge(self):
        self.work()
        if "heap" in self.server.huge_mib:
            self.await_huge_heap(self.server.huge_mib["heap"])
        mappings = self.mappings()
        for part, least in self.server.huge_mib.items():
            sizes = [m.huge for m in mappings if part_of(m) == part]
            assert (max if part == "shared" else sum)(sizes) >= least * MIB, part
        code = [m for m in mappings if m.path == self.server.program and "x" in m.access]
        assert any(m.huge for m in code) == self.server.has_code
        assert self.lacks() == {}


@pytest.fixture(scope="module", params=SERVERS, ids=lambda server: server.unit)
def trial(request, machine):
    """The server has run as it is shipped, was enabled meanwhile, and has been restarted."""
    trial = Trial(machine, request.param)
    trial.run(f'{trial.server.setup}\nsystemctl start "$unit"')
    trial.work()
    trial.stock, trial.stock_parts = trial.identity(), trial.huge_parts()
    trial.stock_starts, trial.stock_pid = trial.starts_in_log(), trial.output("main")
    trial.enabling = trial.enable(trial.server.words)
    trial.pid_when_enabled, trial.lacks_when_enabled = trial.output("main"), trial.lacks()
    trial.restart()
    yield trial
    trial.run('systemctl stop "$unit"; hugealign-service disable "$unit"')


def test_enable_does_not_restart_but_says_how(trial):
    assert trial.pid_when_enabled == trial.stock_pid
    enters = bool(trial.server.words)
    assert bool(re.search(f"systemctl restart '?{trial.name}", trial.enabling.stdout)) == enters
    causes = {cause for part, cause in trial.lacks_when_enabled.items() if part != "heap"}
    assert causes == ({"not-restarted"} if enters else set())


def test_the_service_is_as_it_was(trial):
    trial.work()
    assert trial.stock["processes"] and "Overall exposure" in trial.stock["security"][-1]
    assert trial.identity() == trial.stock
    assert trial.starts_in_log() == trial.stock_starts + 1
    assert "ld.so:" not in trial.output(trial.server.log) + trial.journal()


def test_its_memory_is_huge(trial):
    assert trial.stock_parts == set()
    trial.assert_huge()


def test_its_code_is_as_huge_as_was_promised(trial):
    promises = re.findall(r": (/.*): ([\d.]+)% of ([\d.]+) MiB of code", trial.enabling.stderr)
    assert (trial.server.program in [path for path, _, _ in promises]) == trial.server.has_code
    for path, percent, mebibytes in promises:
        # A window is mapped when it is first used, and reading it is a use.
        trial.run(
            f"""pid=$(main)
            grep ' r-xp .* {path}$' /proc/$pid/maps | while IFS='- ' read -r start end _; do
              for at in $(seq $((0x$start)) {MIB} $((0x$end - 1))); do
                dd if=/proc/$pid/mem bs=1 count=1 skip=$at of=/dev/null 2>&1
              done
            done"""
        )
        smaps = parse_smaps(trial.output("cat /proc/$(main)/smaps"))
        huge = sum(m.huge for m in smaps if m.path == path and "x" in m.access)
        assert huge / MIB >= float(percent) / 100 * (float(mebibytes) - 0.1), path


def test_monitoring(trial):
    folder = "/var/lib/prometheus/node-exporter"
    metrics = trial.run(
        f"rm -rf {folder}; systemctl start hugealign-status.service; cat {folder}/hugealign.prom"
    ).stdout
    series = unit_series(metrics, trial.name)
    assert (series["enabled"], series["processes unreadable"]) == (1, 0)
    assert (series["huge_bytes code"] > 0) == trial.server.has_code
    assert all(series[f"huge_bytes {part}"] > 0 for part in trial.server.huge_mib)
    for part in ("code", "heap", "shared"):  # the alert's rule
        assert series[f"missing_bytes {part}"] <= max(MIB, series[f"huge_bytes {part}"])
    assert "hugealign-for-" not in metrics


def test_reload(trial):
    if trial.server.reloads:
        trial.run('systemctl reload "$unit"')
        trial.assert_huge()
    else:
        assert "not applicable" in trial.run('systemctl reload "$unit"', status=3).stderr


def test_crash(trial):
    crashed = trial.output("main")
    trial.run(f"kill -KILL {crashed}")
    if not trial.server.restarts_itself:
        trial.run('gone() { ! test -e "/run/hugealign-for-$unit"; }; await gone')
        trial.run('systemctl start "$unit"')
    trial.run(
        f"""back() {{ [ "$(main)" != {crashed} ] && systemctl -q is-active "$unit"; }}
        await back"""
    )
    trial.assert_huge()


def test_upgrade(trial):
    assert not trial.is_flagged()
    trial.upgrade(trial.server.program)
    if trial.server.has_code:
        trial.run("deleted() { grep -q 'xp .*(deleted)' /proc/$(main)/maps; }; await deleted")
        assert trial.lacks() == {"code": "upgraded"}
    assert trial.is_flagged() and not trial.runs_upgraded_code()
    trial.restart()
    assert trial.runs_upgraded_code()
    trial.assert_huge()


def test_stop_and_disable(trial):
    assert huge_tmpfs_kib(trial.machine) > 0 or not trial.server.has_code
    trial.run(
        """systemctl stop "$unit"
        freed() { grep -q 'ShmemHugePages: *0 kB' /proc/meminfo; }; await freed"""
    )
    assert trial.lacks() == {"service": "not-running"}
    trial.run('hugealign-service disable "$unit"; test ! -e "/etc/systemd/system/$unit.d"')
    assert traces(trial.machine) == ""
