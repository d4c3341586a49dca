"""hugealign-service under real systemd: unusual units, and what happens when things go wrong."""

import json
import shlex

import pytest

from support.packages import package, released_package
from support.services import BIG, Service, traces

pytestmark = [pytest.mark.systemd, pytest.mark.xdist_group("systemd")]
INSIDE, BOTH = "--tmpfs --shared", {"code", "shared"}
AS_DAEMON = "setpriv --reuid daemon --regid daemon --clear-groups"


@pytest.fixture
def running(app):
    app.enable(INSIDE)
    app.restart()
    assert app.huge_parts() == BOTH
    return app


@pytest.mark.parametrize(
    "words, parts",
    [
        ("--code=tmpfs", {"code"}),
        ("--shared", {"shared"}),
        ("--code=preload --options ' copy, budget = 0' --shared", {"code", "shared"}),
    ],
)
def test_only_what_is_named_is_enabled(app, words, parts):
    app.enable(words)
    app.restart()
    assert app.huge_parts() == parts
    assert app.lacks() == {}
    (unit,) = json.loads(app.output("hugealign-status --by unit --format json $(main)"))["units"]
    assert unit["heap"]["missing_bytes"] == 0


def test_pack_loads_the_library_and_leaves_the_heap_to_the_watcher(app):
    app.restart()
    app.enable("--options pack")
    assert app.lacks() == {"heap": "not-restarted"}
    app.restart()
    settings = app.output('cat "/run/hugealign-for-$unit/hugealign-data.conf"').split(",")
    assert "pack" in settings and "no-heap" in settings
    app.await_huge_heap()
    assert any(m.path.endswith("/libhugealign-data.so") for m in app.mappings())
    assert not any("hg" in m.flags for m in app.mappings())
    assert app.lacks() == {}


@pytest.mark.parametrize("words", ["", INSIDE])
def test_print_gives_what_enable_writes(app, words):
    printed = app.output(f"{AS_DAEMON} hugealign-service enable {words} --print --format json app")
    text = app.enable(f"{words} --print").stdout
    assert traces(app.machine) == ""
    app.enable(words)
    for file in json.loads(printed)["files"]:
        assert app.run(f"cat {file['path']}").stdout == file["text"]
        assert f"# {file['path']}\n{file['text']}" in text
    assert app.run('systemd-analyze verify --man=no "$unit" "hugealign-for-$unit"').stderr == ""


def test_a_stopped_script_is_completed_by_with(app):
    app.run(f"printf '#!/bin/sh\\nexec {BIG}\\n' >/opt/app/start; chmod +x /opt/app/start")
    app.install("ExecStart=/opt/app/start\nUser=daemon")
    assert "--with" in app.enable("--code=tmpfs", status=1).stderr
    assert traces(app.machine) == ""
    app.enable(f"--code=tmpfs --with {BIG}")
    app.restart()
    assert app.huge_parts() == {"code"}


def test_a_template_with_odd_names(app):
    path = "/opt/app/50% off: a\\b 'é' $x"
    app.run(f"mv {BIG} {shlex.quote(path)}; ln -s {shlex.quote(path)} {BIG}")
    app.install(f"ExecStart={BIG}\nUser=daemon", name=r"app\x2dx@.service")
    app.run(r"hugealign-service enable --tmpfs --shared 'app\x2dx@'")
    drop_in = app.output(r"cat '/etc/systemd/system/app\x2dx@.service.d/hugealign.conf'")
    assert r'"/opt/app/50%% off\: a' in drop_in  # systemd 262 needs that backslash
    name = app.output(r"systemd-escape --template 'app\x2dx@.service' 'a-b/é c'")
    instance = Service(app.machine, name)
    instance.restart()
    assert instance.huge_parts() == BOTH
    assert instance.lacks() == Service(app.machine, r"app\x2dx@.service").lacks() == {}
    assert "is staged on huge pages" in instance.journal()
    assert "template" in instance.run('hugealign-service disable "$unit"', status=2).stderr


def test_an_alias_stands_for_its_service(app):
    app.run("ln -s app.service /etc/systemd/system/app-alias.service; systemctl daemon-reload")
    app.run("hugealign-service enable --tmpfs app-alias; systemctl start app-alias")
    assert app.huge_parts() == {"code"}


def test_the_units_own_libraries_and_the_machines_stay_preloaded(app):
    app.install(f"ExecStart={BIG}\nUser=daemon\nEnvironment=LD_PRELOAD=libjemalloc.so.2")
    app.enable(INSIDE)
    try:
        app.run("printf libm.so.6:libanl.so.1 >/etc/ld.so.preload; systemctl restart app")
    finally:
        app.run(": >/etc/ld.so.preload")
    names = {m.path.rpartition("/")[2] for m in app.mappings()}
    assert names >= {"libjemalloc.so.2", "libanl.so.1"}
    assert app.huge_parts() == BOTH


@pytest.mark.parametrize(
    "name, message",
    [
        ("nonesuch", "there is no system service nonesuch.service"),
        ("app-of-a-user", "systemctl --user"),
        ("--user app", "user units"),
        ("dbus.socket", "is not a service"),
        ("app-masked", "masked"),
        ("--shared --force app-chroot", "a root of its own"),
    ],
)
def test_unfit_unit(app, name, message):
    app.install(f"ExecStart={BIG}\nRootDirectory=/srv/debian-11", name="app-chroot.service")
    app.run(
        """ln -s /dev/null /etc/systemd/system/app-masked.service
        install -D /etc/systemd/system/app.service /etc/systemd/user/app-of-a-user.service"""
    )
    assert message in app.run(f"hugealign-service enable {name}", status=2).stderr
    assert traces(app.machine) == ""


def test_only_root_enables(app):
    assert "only root" in app.run(f"{AS_DAEMON} hugealign-service enable app", status=2).stderr


def test_a_drop_in_of_the_same_name_is_not_ours_to_touch(app):
    path = "/etc/systemd/system/app.service.d/hugealign.conf"
    app.run(f"echo '[Service]' | install -D -m 644 /dev/stdin {path}")
    for action in ("enable", "disable"):
        assert "not written by" in app.run(f"hugealign-service {action} app", status=2).stderr
    assert app.output(f"cat {path}") == "[Service]"


@pytest.mark.parametrize(
    "opening",
    [f"chown daemon {BIG}", "chmod g+w /opt/app", f"mv {BIG} /opt/app/x; ln -s x {BIG}"],
    ids=["file", "folder", "link"],
)
def test_root_stages_nothing_that_others_can_change(app, opening):
    app.enable(INSIDE)
    app.run(opening)
    app.restart()
    assert app.huge_parts() == {"shared"}
    assert app.lacks() == {"code": "not-prepared"}
    assert f"{BIG} stays on small pages" in app.journal().split("Started")[-2]
    if "ln" not in opening:
        assert "other than root can change" in app.enable("--code=tmpfs", status=1).stderr


def test_the_copies_are_out_of_reach(running):
    assert running.output("grep CapEff /proc/$(pgrep hugealign-watch)/status").endswith("0" * 16)
    running.run(f"! nsenter -m -t $(main) sh -c 'echo >>{BIG}'")
    for name in ("private/copies", "private/shared", "shared", "."):
        running.run(f'! {AS_DAEMON} touch "/run/hugealign-for-$unit/{name}/file"')


def test_upgrade_in_place(running):
    running.upgrade(BIG, how='cp /usr/new "$file"')
    running.run("deleted() { grep -q 'xp .*(deleted)' /proc/$(main)/maps; }; await deleted")
    assert running.lacks() == {"code": "upgraded"}
    running.restart()
    assert running.runs_upgraded_code() and running.huge_parts() == BOTH


def test_restart_by_systemd_takes_the_upgrade_even_if_nothing_watches(app):
    app.install(f"ExecStart={BIG}\nUser=daemon\nRestart=always")
    app.enable(INSIDE)
    app.restart()
    app.run("kill -STOP $(pgrep hugealign-watch)")
    app.upgrade(BIG)
    app.run(
        """old=$(main); kill -KILL $old
        back() { [ "$(main)" != $old ] && systemctl -q is-active app; }; await back"""
    )
    assert app.runs_upgraded_code() and app.huge_parts() == BOTH


def test_the_service_outlives_its_companion(running):
    pid = running.output("main")
    running.run(
        """kill -KILL $(pgrep hugealign-watch)
        gone() { ! test -e "/run/hugealign-for-$unit"; }; await gone"""
    )
    assert running.output("main") == pid
    assert running.run("nsenter -m -t $(main) /bin/true").stderr == ""


def test_restart_of_the_companion_alone(running):
    running.run('systemctl restart "hugealign-for-$unit"')
    assert running.lacks() == {"code": "companion-stopped"}


def test_disable_while_it_runs(running):
    pid = running.output("main")
    assert "systemctl restart app.service" in running.output("hugealign-service disable app")
    assert running.output("main") == pid
    assert running.run("nsenter -m -t $(main) /bin/true").stderr == ""
    running.restart()
    assert running.huge_parts() == set() and running.lacks() == {"service": "not-enabled"}
    assert traces(running.machine) == ""


@pytest.mark.parametrize(
    "harm, reason",
    [
        ("echo never >/sys/kernel/mm/transparent_hugepage/enabled", "are set to never"),
        ("printf '[Service]\\nCapabilityBoundingSet=' >$limits", "cannot mount a tmpfs"),
    ],
    ids=["never", "no-mount"],
)
def test_it_starts_when_preparing_fails(app, harm, reason):
    app.enable(INSIDE)
    folder = "/run/systemd/system/hugealign-for-app.service.d"
    app.run(
        f"""mkdir {folder}; limits={folder}/limits.conf; {harm}
        systemctl daemon-reload; systemctl start app; rm -r {folder}"""
    )
    assert app.huge_parts() == set()
    assert app.lacks() == dict.fromkeys(BOTH, "not-prepared")
    assert reason in app.journal()


def test_check_tells_of_a_library_that_may_not_be_executed(app):
    allowed = f"{BIG} /usr/lib/x86_64-linux-gnu/libc.so.6 /lib64/ld-linux-x86-64.so.2"
    app.install(f"ExecStart={BIG}\nUser=daemon\nNoExecPaths=/\nExecPaths={allowed}")
    app.enable(INSIDE)
    app.restart()
    assert app.huge_parts() == {"code"}
    assert app.lacks() == {"shared": "not-loaded"}


def test_redis_opts_out_where_huge_pages_are_always_on(app):
    redis = Service(app.machine, "redis-server.service")
    redis.enable("--code=none --heap")
    fill = "redis-cli setrange a 50000000 x; redis-cli bitop not b a"
    try:
        redis.run("echo always >/sys/kernel/mm/transparent_hugepage/enabled")
        redis.run(f'systemctl start "$unit"; {fill}')
        assert redis.lacks() == {"heap": "thp-disabled"}
        redis.run("redis-cli flushall; echo 'disable-thp no' >>/etc/redis/redis.conf")
        redis.run(f'systemctl restart "$unit"; {fill}')
        redis.await_huge_heap()
        assert redis.lacks() == {} and redis.huge_parts() == {"heap"}
    finally:
        redis.run('redis-cli flushall; systemctl stop "$unit"')


def test_it_starts_when_the_files_of_hugealign_are_gone(running):
    try:
        running.run(
            """rm /usr/bin/hugealign-service $(dpkg -L hugealign | grep hugealign/libhugealign-data)
            quiet() { [ -z "$(nsenter -m -t $(main) /bin/true 2>&1)" ]; }; await quiet"""
        )
        running.restart()
        assert running.huge_parts() == set()
        assert "hugealign-service is missing, so the service starts on small" in running.journal()
        assert running.output("systemctl list-units --failed --no-legend 'hugealign*'") == ""
    finally:
        running.run(f"dpkg -i /files/{package('deb').name}")


def test_purging_leaves_nothing(running):
    pid = running.output("main")
    try:
        running.run(
            """systemctl enable --now hugealign-status.timer
            dpkg --purge hugealign
            test -z "$(find /etc/systemd -name '*hugealign*')"
            """
        )
        assert running.output("main") == pid
        assert running.run("nsenter -m -t $(main) /bin/true").stderr == ""
        running.restart()
        assert traces(running.machine) == ""
    finally:
        running.run(f"dpkg -i /files/{package('deb').name}")


def test_upgrade_from_the_last_release(app):
    old = released_package()
    app.install(f"ExecStart={BIG}\nUser=daemon", name="app-heap.service")
    heap_only = Service(app.machine, "app-heap.service")
    try:
        app.machine.run(f"dpkg -i /files/{old.name}", old)
        app.enable()
        heap_only.enable("--code=none --heap")
        app.restart()
    finally:
        app.run(f"dpkg -i /files/{package('deb').name}")
    assert app.output("hugealign-service list").splitlines() == [
        "app-heap.service: --code=none --heap",
        "app.service: --code=tmpfs --heap --shared",
    ]
    assert app.lacks() == {}
    app.run("systemctl restart app app-heap")
    for service, parts in (app, BOTH | {"heap"}), (heap_only, {"heap"}):
        service.await_huge_heap()
        assert service.huge_parts() == parts and service.lacks() == {}
