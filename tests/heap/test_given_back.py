"""Memory that a program has given back stays given back, however fast khugepaged scans."""

import shutil

import pytest

from support.arms import InGuest, beside_control, both_arms
from support.commands import MIB, need_file
from support.guest import libraries_of, on_kernels
from support.heap_promises import PURGES
from support.programs import CACHE

pytestmark = on_kernels("x86_64-6.1")
both_settings = pytest.mark.parametrize("setting", ["madvise", "always"])

# khugepaged has been over every process that it knows once it has begun and ended a whole scan.
# It counts no scan if it knows none, hence the limit.
SCAN = """
scan() {
  cd $THP/khugepaged
  echo 100000 >pages_to_scan; echo 10 >scan_sleep_millisecs
  goal=$(($(cat full_scans) + 3))
  for _ in $(seq "$1"); do [ "$(cat full_scans)" -ge $goal ] || sleep 0.1; done
}
"""
PURGE = f"""{SCAN}
mkfifo in
"$@" <in >out &
exec 3>in
until grep -q purged out; do kill -0 $!; sleep 0.1; done
(scan 20)
exec 3>&-
wait $!
cat out
"""
REDIS = f"""{SCAN}
"$@" >/dev/null &
trap 'kill $!; wait' EXIT
ask() {{ redis-cli -e -s /tmp/socket "$@" >/dev/null; }}
figure() {{ awk "/^$2:/ {{ print \\"@$1\\", \\$2 * 1024 }}" /proc/$!/smaps_rollup; }}
until ask ping 2>/dev/null; do kill -0 $!; sleep 0.1; done
ask debug populate 30000 key 4000
figure full Anonymous
figure huge AnonHugePages
ask eval "for i = 0, 29999 do if i % 100 > 0 then redis.call('del', 'key:' .. i) end end" 0
ask memory purge
figure purged Anonymous
(scan 20)
figure resident Anonymous
"""


@both_arms
@pytest.mark.parametrize("kind", PURGES)
def test_purge(guest, arm, kind):
    machine, case = InGuest(guest, "madvise", eager=True), f"purge_and_wait {kind}"
    control, ours = beside_control(machine, arm, "footprint", case, script=PURGE)
    assert ours["huge_when_warm"]
    assert ours["resident"] <= control["resident"] + 8 * MIB


def test_khugepaged_does_refill_where_it_may(guest):
    """Without this, the others could pass because it never came by."""
    machine = InGuest(guest, "always")
    control = machine.run("control", "footprint", "purge_and_wait malloc_trim", PURGE)
    assert control["resident"] >= control["purged"] + 64 * MIB


@both_settings
def test_redis(guest, setting):
    # The package of the server would start a service. This is the same file, and goes by its name.
    server = shutil.copy(need_file("/usr/bin/redis-check-rdb"), CACHE / "redis-server")
    programs = [server, need_file("/usr/bin/redis-cli")]
    words = "redis-server --port 0 --unixsocket /tmp/socket --enable-debug-command yes --save"
    control, ours = (
        InGuest(guest, setting, eager=True).run_script(
            REDIS, [*words.split(), ""], programs + libraries_of(*programs), launched
        )
        for launched in (False, True)
    )
    assert control["resident"] < control["full"] / 3
    assert ours["resident"] <= control["resident"] + 8 * MIB
    # Under always, redis turns huge pages off for itself.
    assert ours["huge"] >= ours["full"] / 4 or setting == "always"
