"""A service in the guest with systemd, seen through systemctl and /proc."""

import json
import re
import shlex

from .witness import parse_smaps

BIG = "/opt/app/big"  # fixtures/service.c
# await COMMAND... runs it until it succeeds.
AWAIT = """await() {
  deadline=$(($(date +%s) + 300))
  until "$@"; do [ "$(date +%s)" -lt $deadline ] || return 1; sleep 0.3; done
}
"""
# What must be the same as for the stock service, of its main process.
MANNER = r"""cd /proc/$(main)
[ ! ns/mnt -ef /proc/1/ns/mnt ] || echo the host namespace
awk '$5 !~ /^.run.(docker|credentials)/ { print $5 }' mountinfo | sort
sed -z 's/=.*//' environ | tr '\0' ' '
awk '$6 ~ /^\// { print $6 } /^VmFlags.* hg/ { print "advised" }' smaps | sort -u
grep -E '^(Uid|Gid|Cap...|NoNewPrivs|Seccomp.*):' status"""


def await_huge_heap(mebibytes):
    return f"""is_huge() {{
        awk '/^AnonHugePages/ {{ kib += $2 }} END {{ exit kib < {mebibytes} * 1024 }}' \\
          $(printf '/proc/%s/smaps_rollup ' $(pids)) || ! sleep 3
    }}; await is_huge"""


class Service:
    def __init__(self, machine, name):
        self.machine, self.name = machine, name

    def run(self, script, status=0):
        """SCRIPT has $unit, and the functions await, main and pids."""
        prelude = f"""{AWAIT}
            unit={shlex.quote(self.name)}
            main() {{ systemctl show -P MainPID "$unit"; }}
            pids() {{ slice=/sys/fs/cgroup/system.slice
              cat "$slice/$unit/cgroup.procs" || cat $slice/*/"$unit/cgroup.procs"; }} 2>/dev/null
        """
        return self.machine.run(prelude + script, status=status)

    def output(self, script):
        return self.run(script).stdout.strip()

    def install(self, settings, name=None):
        """Writes a unit with SETTINGS in [Service], for the service or under NAME."""
        path = shlex.quote(f"/etc/systemd/system/{name or self.name}")
        self.run(f"cat >{path} <<'END'\n[Service]\nType=notify\n{settings}\nEND")
        return self

    def enable(self, words="", status=0):
        return self.run(f'hugealign-service enable {words} "$unit"', status=status)

    def restart(self):
        self.run('systemctl restart "$unit"')

    def lacks(self):
        """{part: cause} of what hugealign-service check misses."""
        done = self.run('hugealign-service check --format json "$unit"', status=None)
        report = json.loads(done.stdout)
        lacks = {f["part"]: f["cause"] for f in report["findings"] if not f["ok"]}
        assert (report["schema"], report["ok"], done.returncode) == (1, not lacks, bool(lacks))
        return lacks

    def await_huge_heap(self, mebibytes=48):
        self.run(await_huge_heap(mebibytes))

    def manner(self):
        return self.output(MANNER)

    def mappings(self):
        """Those of all of its processes."""
        return parse_smaps(self.output("for p in $(pids); do cat /proc/$p/smaps || :; done"))

    def huge_parts(self):
        """Which of code, heap and shared have a huge page."""
        return {part_of(m) for m in self.mappings() if m.huge}

    def journal(self):
        return self.output('journalctl --sync; journalctl -o cat -u "$unit"')

    def is_flagged(self):
        """By needrestart, with Debian's settings."""
        listing = self.output("needrestart -b -l -r l")
        assert "NEEDRESTART-VER" in listing
        return self.name in re.findall(r"^NEEDRESTART-SVC: (.*)", listing, re.M)

    def upgrade(self, path, how='mv /usr/new "$file"'):
        """Puts a program at PATH that differs in one word, as dpkg does unless HOW says else."""
        self.run(
            f"""file={shlex.quote(path)}
            perl -0777 -pe 's/Usage:/UsAgE:/ or s/UsAgE:/Usage:/ or die' "$file" >/usr/new
            chmod 755 /usr/new
            {how}"""
        )

    def runs_upgraded_code(self):
        return self.run("grep -q UsAgE: /proc/$(main)/exe", status=None).returncode == 0


def part_of(mapping):
    return "code" if "x" in mapping.access else "shared" if "s" in mapping.access else "heap"


def traces(machine):
    """All that is named after hugealign-service or written by it."""
    return machine.output(
        """find /etc /run -name '*hugealign-for-*' -o -name hugealign.conf -o -name ld.so.preload
        grep -h hugealign /proc/[0-9]*/mountinfo /proc/[0-9]*/comm 2>/dev/null || :
        systemctl list-units --all --no-legend 'hugealign-for-*'"""
    )


def huge_tmpfs_kib(machine):
    return int(machine.output("grep ShmemHugePages /proc/meminfo").split()[1])
