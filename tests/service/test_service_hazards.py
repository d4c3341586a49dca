"""Units that a mount namespace, a preloaded library or MADV_HUGEPAGE would harm."""

import re

import pytest

from support.commands import MIB
from support.services import BIG, MANNER, Service, await_huge_heap, traces

pytestmark = [pytest.mark.systemd, pytest.mark.xdist_group("systemd")]
NARROW_FILTER = "SystemCallFilter=@basic-io @file-system @network-io @process @signal"
MOUNTS_ITS_VOLUME = (
    "ExecStartPre=sh -c 'mountpoint -q /srv/volume || mount -t tmpfs volume /srv/volume'\n"
    "ExecStartPost=touch /srv/volume/data"
)
UNITS = {
    "mounts": f"User=root\n{MOUNTS_ITS_VOLUME}",
    "filter": NARROW_FILTER,
    "sparse": f"ExecStart=\nExecStart={BIG} sparse\nMemoryMax=300M",
    "proc": "ProcSubset=pid\nProtectProc=invisible",
    "armor": "AppArmorProfile=app",
    "run": "TemporaryFileSystem=/run:ro\nBindPaths=/run/systemd/notify",
}
PROFILE = f"""profile app flags=(attach_disconnected) {{
  {BIG} mr, /usr/lib/x86_64-linux-gnu/* mr, /etc/ld.so.* r, /run/systemd/** w, unix, signal,
}}"""


def summed(smaps, key):
    return sum(map(int, re.findall(rf"^{key}: *(\d+)", smaps, re.M)))


def resident(service):
    return sum(m.sizes["Anonymous"] for m in service.mappings())


def install(app, *names):
    """As instances of one template, so that one command enables them all."""
    script = f"""mkdir -p /srv/volume; echo '{PROFILE}' | apparmor_parser -r
        cd /etc/systemd/system
        printf '[Service]\\nType=notify\\nExecStart={BIG}\\nUser=daemon' >app@.service"""
    for name in names:
        script += f"""
            mkdir app@{name}.service.d
            cat >app@{name}.service.d/own.conf <<'END'\n[Service]\n{UNITS[name]}\nEND"""
    app.run(script)
    return Service(app.machine, "app@.service"), " ".join(f"app@{name}" for name in names)


def for_each(template, script):
    """What SCRIPT prints for each of UNITS."""
    names = " ".join(f"app@{name}.service" for name in UNITS)
    output = template.output(f"for unit in {names}; do ({script}); echo ==; done")
    return dict(zip(UNITS, output.split("==")))


def test_by_default_each_is_the_stock_service_with_a_huge_heap(app):
    template, names = install(app, *UNITS)
    app.run(f"systemctl start {names}; sleep 3")
    memory = "for p in $(pids); do cat /proc/$p/smaps_rollup; done"
    stock, before = for_each(template, MANNER), for_each(template, memory)
    template.enable()
    after = for_each(template, f"{await_huge_heap(48)}; {memory}")
    for name in UNITS:
        assert summed(before[name], "AnonHugePages") == 0, name
        assert summed(after[name], "Anonymous") < summed(before[name], "Anonymous") * 1.03, name
        assert before[name].split()[0] == after[name].split()[0], "it was restarted"
    assert template.lacks() == {}

    app.run(f"rm /srv/volume/data; systemctl restart {names}; test -e /srv/volume/data")
    assert for_each(template, MANNER) == stock
    Service(app.machine, "app@mounts.service").await_huge_heap()
    app.run("umount /srv/volume; test ! -e /srv/volume/data")


@pytest.mark.parametrize(
    "name, reason", [("ssh", "logins"), ("haveged", "SystemCallFilter="), ("docker", "containers")]
)
def test_debians_services(app, name, reason):
    service = Service(app.machine, f"{name}.service")
    assert reason in service.enable("--shared", status=2).stderr
    if name == "docker":  # test_containers runs it enabled
        return
    try:
        service.restart()
        stock = service.manner()
        service.enable()
        service.restart()
        assert service.manner() == stock and service.lacks() == {}
    finally:
        service.run('systemctl stop "$unit"')


@pytest.mark.parametrize(
    "settings, words, reason",
    [
        (f"User=daemon\n{MOUNTS_ITS_VOLUME}", "--tmpfs", "ExecStartPre= may mount"),
        ("", "--tmpfs", "the right to mount"),
        (f"User=daemon\n{NARROW_FILTER}", "--options pack", "madvise"),
        ("User=daemon\nSystemCallFilter=~madvise:EPERM", "--shared", "makes: madvise."),
        ("Type=oneshot", "", "a job"),
    ],
    ids=["pre", "root", "allow-list", "deny-list", "oneshot"],
)
def test_refusal(app, settings, words, reason):
    app.install(f"ExecStart={BIG}\n{settings}")
    assert reason in app.enable(words, status=2).stderr
    assert traces(app.machine) == ""
    app.enable(f"{words} --force --print")


def test_a_process_that_keeps_the_right_to_mount_is_refused(app):
    app.install(f"ExecStart={BIG}").restart()
    assert "CAP_SYS_ADMIN" in app.enable("--tmpfs", status=2).stderr
    assert "--tmpfs" not in app.enable().stdout


def test_no_companion_for_each_connection_or_run(app):
    app.install(f"ExecStart={BIG}\nType=simple", name="app-each@.service")
    app.run(
        r"""cd /etc/systemd/system
        printf '[Socket]\nListenStream=/run/app-each\nAccept=yes\n' >app-each.socket
        printf '[Timer]\nOnActiveSec=1d\n' >app.timer; systemctl start app.timer"""
    )
    assert "each connection" in app.run("hugealign-service enable app-each@", status=2).stderr
    assert "timer" in app.enable(status=2).stderr


def test_a_filter_that_is_added_later_keeps_the_library_out(app):
    app.enable("--shared")
    app.install(f"ExecStart={BIG}\nUser=daemon\n{NARROW_FILTER}")
    app.run("systemctl daemon-reload; systemctl start app")
    assert app.lacks() == {"shared": "not-prepared"} and "SystemCallFilter=" in app.journal()


@pytest.mark.parametrize("settings", ["", f"NoExecPaths=/\nExecPaths={BIG} /usr/lib"])
def test_shared_memory_can_be_made_executable(app, settings):
    app.install(f"ExecStart={BIG} jit\nUser=daemon\n{settings}").enable("--shared")
    app.restart()
    (shared,) = [m for m in app.mappings() if m.access == "rwxs"]
    assert settings or shared.huge == 8 * MIB


def test_shared_memory_in_a_sandbox_is_huge_or_has_a_cause(app):
    template, names = install(app, "proc", "armor", "run")
    template.enable("--shared")
    app.run(f"systemctl start {names}")
    for name in names.split():
        service = Service(app.machine, f"{name}.service")
        assert ("shared" in service.huge_parts()) == (service.lacks() == {}), name


def test_the_wrapper_of_postgresql_names_the_server_and_that_tells_of_more(app):
    refusal = app.run("hugealign-service enable postgresql", status=2).stderr
    assert "postgresql@15-main.service" in refusal
    server = Service(app.machine, "postgresql@15-main.service")
    try:
        server.restart()
        assert "enable --heap --shared postgresql@15-main.service" in server.enable().stdout
    finally:
        server.run('systemctl stop "$unit"')


def test_redis_after_a_snapshot_and_a_purge(app):
    redis = Service(app.machine, "redis-server.service")
    each = "redis-cli eval \"local s = string.rep('x', 4000) for i = 1, 8000 do {} end\" 0"
    thin_out = each.format("if i % 20 ~= 0 then redis.call('del', i) end")

    def size_after_purge():
        redis.run(f"{thin_out}; redis-cli memory purge; sleep 15")
        return resident(redis)

    try:
        fill = each.format("redis.call('set', i, s)")
        redis.run(f'systemctl start "$unit"; {fill}')
        stock = size_after_purge()
        redis.enable()
        redis.run(f'redis-cli flushall; systemctl restart "$unit"; {fill}')
        redis.await_huge_heap(22)
        write = each.format("if i % 100 == 0 then redis.call('setrange', i, 0, 'y') end")
        split = redis.output(
            f"""redis-cli config set rdb-key-save-delay 1000000 >&2; redis-cli bgsave >&2
            {write} >&2
            awk '/^AnonHuge/ {{ print $2 }}' /proc/$(main)/smaps_rollup
            redis-cli config set rdb-key-save-delay 0 >&2; kill -USR1 $(pgrep -P $(main))"""
        )
        assert int(split) < 12 << 10
        redis.await_huge_heap(22)
        assert size_after_purge() < stock + 4 * MIB
    finally:
        redis.run('redis-cli flushall; systemctl stop "$unit"')


def test_a_service_near_its_limit_is_left_alone(app):
    app.restart()
    app.run(
        """used=$(awk '/^(anon|shmem) / { n += $2 } END { print n }' \
          /sys/fs/cgroup/system.slice/app.service/memory.stat)
        systemctl set-property --runtime app MemoryMax=$((used + (6 << 20)))"""
    )
    try:
        app.enable()
        app.run("told() { journalctl -u app | grep -q 'less than 5%' || ! sleep 2; }; await told")
        assert app.huge_parts() == set() and app.lacks() == {"heap": "memory-limit"}
    finally:
        app.run("rm -r /run/systemd/system.control/app.service.d; systemctl daemon-reload")
    app.run("systemctl stop hugealign-for-app")
    assert app.lacks() == {"heap": "not-watched"}


def test_disable_in_a_crash_loop(app):
    forever = "Restart=always\n[Unit]\nStartLimitIntervalSec=0"
    app.install(f"ExecStart=/bin/false\nUser=daemon\n{forever}")
    for _ in range(3):
        app.enable("--heap --shared")
        app.run("systemctl restart --no-block app; sleep 2; hugealign-service disable app")
        assert app.output("find /etc /run -name '*hugealign-for-*' -o -name hugealign.conf") == ""
