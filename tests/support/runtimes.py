"""Real programs that each get their memory in another way, with work that makes them large."""

import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from .commands import FIXTURES, MIB, TOP, need_file, need_root, run
from .witness import parse_smaps

SCRIPTS = TOP / "tests/bench/inputs"
WATCHER = FIXTURES / "smaps_when_large.sh"
RECORDS = "4000000"  # far more than the watcher waits for


def need_huge_heap():
    setting = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    if not setting.exists() or "[never]" in setting.read_text():
        pytest.skip("transparent huge pages are off")


@dataclass
class Job:
    command: list
    files: list = field(default_factory=list)  # what it needs beside the files that it names
    load: list = field(default_factory=lambda: ["true"])

    def watched(self, *launcher):
        load = shlex.join(map(str, self.load))
        return [str(word) for word in (WATCHER, load, *launcher, *self.command)]


def perl(_):
    command = [need_file("/usr/bin/perl"), SCRIPTS / "table.pl", RECORDS, "1000"]
    return Job(command, [need_file("/usr/lib/*/perl-base/strict.pm")])


def perl_with(name):
    def prepare(directory):
        job, library = perl(directory), need_file(f"/usr/lib/*/{name}")
        # Behind hugealign's library, as if the program were linked with it.
        preload = ["/bin/sh", "-c", 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"', library]
        return Job([*preload, *job.command], job.files)

    return prepare


def redis(directory):
    # The package of the server would start a service. This is the same file, and goes by its name.
    shutil.copy(need_file("/usr/bin/redis-check-rdb"), directory / "redis-server")
    # Where the setting is always, redis turns huge pages off unless it is told not to.
    settings = "--port 0 --unixsocket socket --enable-debug-command yes --disable-thp no".split()
    # Few keys, since it sizes its table for all of them at once.
    fill = "debug", "populate", "400000", "key", "1000"
    return Job(
        [directory / "redis-server", *settings],
        load=[need_file("/usr/bin/redis-cli"), "-s", "socket", *fill],
    )


def many_classes(directory):
    one = "struct S@ { int a, b; S@(int x) : a(x), b(x * @) {} int f() { return a + b; } };\n"
    (directory / "a.cpp").write_text("".join(one.replace("@", str(n)) for n in range(200_000)))
    return directory / "a.cpp"


def cc1plus(directory):
    program = need_file("/usr/lib*/gcc/*/*/cc1plus")
    return Job([program, "-quiet", "-nostdinc", "-fsyntax-only", many_classes(directory)])


def clang(directory):
    source = many_classes(directory)
    return Job([need_file("/usr/bin/clang++"), "-nostdinc", "-fsyntax-only", source])


def php(_):
    program = need_file("/usr/bin/php")
    return Job([program, "-n", "-dmemory_limit=-1", SCRIPTS / "table.php", RECORDS, "1000"])


def jvm(directory):
    home = need_file("/usr/bin/javac").resolve().parents[1]
    run(home / "bin/javac", "-d", directory, SCRIPTS / "Table.java")
    command = [home / "bin/java", "-Xmx1g", "-cp", directory, "Table", RECORDS, "1000"]
    parts = "jvm.cfg modules server libjava.so libjimage.so libnet.so libnio.so".split()
    return Job(command, [home / "lib" / part for part in parts])


def rustc(directory):
    one = "#[derive(Clone, Debug, PartialEq, PartialOrd)] pub struct S@ { a: u32, b: String }\n"
    (directory / "a.rs").write_text("".join(one.replace("@", str(n)) for n in range(8000)))
    command = [need_file("/usr/bin/rustc"), "--crate-type=lib", "--emit=metadata"]
    return Job([*command, directory / "a.rs"], [need_file("/usr/lib/rustlib/*/lib")])


def mariadb(directory, more_settings=""):
    """The pool is small, so that only data can make it reach the size that the watcher awaits."""
    settings = (
        "--no-defaults --user=root --socket=./socket --skip-networking --skip-grant-tables"
        f" --innodb-buffer-pool-size=256M --innodb-log-file-size=32M {more_settings}"
    )
    fill = (
        "create database d; use d; create table t (id int primary key, note text);"
        f"insert into t select seq, repeat('x', 4000) from seq_1_to_{RECORDS}"
    )
    return Job(
        [need_file("/usr/sbin/mariadbd"), *settings.split(), f"--datadir={directory}"],
        load=[need_file("/usr/bin/mariadb"), "--no-defaults", "-S", "socket", "-e", fill],
    )


def locked_mariadb(directory):
    """Locking fills its buffers before it turns huge pages off."""
    need_root()
    return mariadb(directory, "--memlock")


def node(_):
    return Job([need_file("/usr/bin/node"), SCRIPTS / "table.js", RECORDS, "32"])


def ruby(_):
    return Job([need_file("/usr/bin/ruby"), SCRIPTS / "table.rb", RECORDS, "1000"])


# How to prepare each job, and the least share of its anonymous memory that must be huge.
RUNTIMES = {
    "perl": (perl, 0.85),
    "jemalloc": (perl_with("libjemalloc.so.2"), 0.5),
    "mimalloc": (perl_with("libmimalloc.so.2"), 0.4),
    "redis": (redis, 0.5),
    "cc1plus": (cc1plus, 0.75),
    "clang": (clang, 0.6),
    "php": (php, 0.85),
    "jvm": (jvm, 0.5),
    "rustc": (rustc, 0.15),
    "mariadb": (locked_mariadb, 0.5),
}


def huge_share(smaps):
    mappings = parse_smaps(smaps)
    resident = sum(m.sizes["Anonymous"] for m in mappings)
    assert resident >= 200 * MIB
    return sum(m.sizes["AnonHugePages"] for m in mappings) / resident


def largest_small_mappings(smaps):
    """For the message of a failure."""
    small = [(m.sizes["Anonymous"] - m.sizes["AnonHugePages"], m) for m in parse_smaps(smaps)]
    return "\n".join(
        f"{size / MIB:.1f} MiB small in {(m.end - m.start) / MIB:.1f} MiB at {m.start:x}"
        f" {m.path} {' '.join(m.flags)}"
        for size, m in sorted(small, key=lambda pair: -pair[0])[:8]
    )
