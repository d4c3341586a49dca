"""hugealign-status --by unit.

Each test has processes and mounts of its own, in which files stand in for /proc/PID/cgroup and
/etc/systemd. The guests have real cgroups.
"""

import json
import shlex
import shutil

import pytest

from support.commands import BUILD, FIXTURES, MIB, need_root, run, tool
from support.machine import need_staging
from support.monitoring import promtool, unit_series
from support.programs import CACHE, compiled, copy_on_small_pages, helper, link

pytestmark = pytest.mark.tools
CONTAINER = "0123456789abcdef" * 4
PRELUDE = r"""
mount -t tmpfs none /etc/systemd
mkfifo input output
exec 3<>input
# start CGROUP COMMAND...
start() {
  cgroup=$(mktemp -p .); chmod 644 "$cgroup"; printf '0::%s\n' "$1" >"$cgroup"; shift
  before=$(echo /proc/[0-9]*)
  "$@" <input >output 3>&- &
  read -r _ <output
  for process in /proc/[0-9]*; do
    case " $before " in *" $process "*) ;; *) mount --bind "$cgroup" "$process/cgroup" || : ;; esac
  done
}
# enable UNIT LINE...
enable() {
  mkdir -p "/etc/systemd/system/$1.d"; drop_in=/etc/systemd/system/$1.d/hugealign.conf; shift
  printf '%s\n' '[Service]' '[X-Hugealign]' Version=1 "$@" >"$drop_in"
}
"""
METRICS = "hugealign-status --all --by unit --format prometheus"


@pytest.fixture
def isolated(tmp_path):
    need_root()
    need_staging()

    def run_script(script, **options):
        namespaces = "unshare", "--mount", "--pid", "--fork", "--mount-proc"
        env = {"PATH": f"{BUILD}/tools:/usr/bin:/bin"}
        return run(*namespaces, "sh", "-ec", PRELUDE + script, cwd=tmp_path, env=env, **options)

    return run_script


def holder():
    return helper("holder", "gcc", "-pthread")


def plain_program(path):
    built = link(path.with_name("built"), compiled(FIXTURES / "rodata.c"), aligned=False)
    return copy_on_small_pages(built, path)


def test_names(isolated):
    names = {
        "/system.slice/system-postgresql.slice/postgresql@15.service": "postgresql@15.service",
        "/system.slice/systemd-udevd.service/udev": "systemd-udevd.service",
        "/system.slice/_cpu.service": "cpu.service",
        '/system.slice/a\\x2db"c.service': 'a\\x2db"c.service',
        f"/system.slice/docker-{CONTAINER}.scope/init.scope": f"docker-{CONTAINER}.scope",
        f"/docker/{CONTAINER}/inner": f"docker/{CONTAINER}",
        "/user.slice/user-1000.slice/session-7.scope": "user-1000.slice",
        "/lxc.payload.db/system.slice/cron.service": "lxc.payload.db",
        "/": "-.slice",
    }
    starts = "".join(f"start {shlex.quote(path)} {holder()}\n" for path in names)
    done = isolated(f"{starts} hugealign-status --all --by=unit --format=json; {METRICS} >&2")
    assert {unit["unit"] for unit in json.loads(done.stdout)["units"]} >= set(names.values())
    promtool("check", "metrics", input=done.stderr)


@pytest.mark.parametrize("launcher, huge", [("", 0), ("hugealign-run --shared", 64 * MIB)])
def test_what_workers_share_counts_once(isolated, launcher, huge):
    done = isolated(f"start /db.service {launcher} {holder()} advised shared workers; {METRICS}")
    series = unit_series(done.stdout, "db.service")
    assert len(series) == 12 and "pid=" not in done.stdout
    assert series["processes read"] == 9
    assert series["bytes shared"] == pytest.approx(64 * MIB, abs=MIB)
    assert series["huge_bytes shared"] == pytest.approx(huge, abs=MIB)
    assert series["bytes heap"] == pytest.approx(64 * MIB, abs=2 * MIB)
    assert series["missing_bytes shared"] == series["missing_bytes heap"] == 0


def test_code_is_missing_only_where_it_was_expected(isolated, tmp_path, program, launch):
    plain = plain_program(tmp_path / "plain")
    linked = copy_on_small_pages(program, tmp_path / "linked")
    done = isolated(
        f"""
        start /untreated.service {plain} wait
        start /staged.service hugealign-run --tmpfs {plain} wait
        start /off.service env HUGEALIGN=off {linked} wait
        start /hindered.service {launch("no-thp")[0]} no-thp -- {linked} wait
        start /healthy.service {linked} wait
        start /healthy.service {linked} wait
        start /not-restarted.service {plain} wait
        enable not-restarted.service Code=tmpfs File={plain}
        enable staged.service Code=tmpfs File={plain} Heap=yes Shared=yes
        {METRICS}
        """
    )
    for name in "untreated", "staged", "off", "healthy", "hindered", "not-restarted":
        series = unit_series(done.stdout, f"{name}.service")
        assert series["bytes code"] == pytest.approx(5.5 * MIB, abs=MIB), name
        lacks = name in ("hindered", "not-restarted")
        missing = sum(series[f"missing_bytes {memory}"] for memory in ("code", "heap", "shared"))
        assert missing == (series["bytes code"] if lacks else 0), name


def test_data_is_missing_only_where_it_was_expected(isolated):
    done = isolated(
        f"""
        start /untreated.service {holder()} plain shared
        start /db@main.service {holder()} plain shared
        start /db@refuses.service {holder()} refused pieces stack file
        enable db@.service Heap=yes Shared=yes
        {METRICS}
        """
    )
    for name, least in ("untreated", 0), ("db@refuses", 0), ("db@main", 44 * MIB):
        series = unit_series(done.stdout, f"{name}.service")
        for missing in series["missing_bytes heap"], series["missing_bytes shared"]:
            assert least <= missing <= 2 * least, name
    assert "db@.service" not in done.stdout


def test_small_memory_on_the_tmpfs_of_a_service_is_missing(isolated):
    done = isolated(
        f"""
        mount -t tmpfs none /run; place=/run/hugealign-for-db.service/shared; mkdir -p $place
        start /db.service env TMPDIR=$place {holder()} file
        enable db.service Shared=yes
        {METRICS}
        """
    )
    assert unit_series(done.stdout, "db.service")["missing_bytes shared"] >= 60 * MIB


def test_stopped_service(isolated):
    done = isolated(f"enable db.service Heap=yes; {METRICS}; hugealign-status --all --by unit >&2")
    series = unit_series(done.stdout, "db.service")
    assert series.pop("enabled") == 1 and len(series) == 11 and not any(series.values())
    assert "db.service: enabled, stopped\n" in done.stderr


def test_cgroup_of_a_stopped_service():
    command = tool("status"), "--cgroup=/sys/fs/cgroup/system.slice/none-such.service"
    assert "is no cgroup" in run(*command, status=2).stderr
    assert 'hugealign_processes{state="read"} 0' in run(*command, "--format=prometheus").stdout
    done = run(*command, "--format=prometheus", "--by=unit")
    assert unit_series(done.stdout, "none-such.service")["processes read"] == 0
    run(*command, "--format=prometheus", "--min-heap=1", status=1)


def test_user_who_may_read_nothing(isolated, launch):
    status = shutil.copy(tool("status"), CACHE / "status-for-nobody")
    as_nobody = shlex.join(map(str, [*launch("nobody"), status, "--all", "--format=prometheus"]))
    done = isolated(f"start /db.service {holder()}; {as_nobody} --by unit; {as_nobody}; true")
    assert unit_series(done.stdout, "db.service")["processes unreadable"] == 1
    for sample in '{state="read"} 0', '{state="unreadable"} 2':
        assert done.stdout.count(f"\nhugealign_processes{sample}\n") == 2


def test_search_leaves_out_the_watcher(isolated, tmp_path):
    done = isolated(
        f"""
        start /db.service hugealign-run --tmpfs {plain_program(tmp_path / "plain")} wait
        pgrep -x hugealign-watch
        exec hugealign-status --all --min-coverage 30
        """
    )
    assert "plain" in done.stdout and "hugealign-watch" not in done.stdout


def test_search_judges_only_processes_with_enough_data(isolated):
    gate = "hugealign-status --all --min-heap 90"
    isolated(f"start /a.service {holder()}; start /a.service {holder()} advised; {gate}")


def test_gate_that_finds_nothing_to_judge_fails(isolated):
    done = isolated(f"start /a.service {holder()}; hugealign-status --all --min-shared 1", status=1)
    assert "found no process with" in done.stderr
