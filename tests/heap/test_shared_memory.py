"""hugealign-run --shared."""

import re
import subprocess

import pytest

from support.commands import FIXTURES, MIB, need_file, run, running, tool, tool_json
from support.heaps import DATA_LIBRARY
from support.machine import need_staging
from support.programs import helper
from support.witness import parse_smaps, smaps_of

pytestmark = pytest.mark.tools
SHARED = [tool("run"), "--shared", "--code=none", "--options=log,budget=0"]


@pytest.fixture(autouse=True)
def staging_works():
    need_staging()


def mapping_of(*command, **options):
    """The sharer's mapping, status's view of it, and the log. Its own checks must hold too."""
    with running(*command, stderr=subprocess.PIPE, **options) as process:
        address = int(process.first_line, 16)
        (found,) = [m for m in parse_smaps(smaps_of(process.pid)) if m.start == address]
        (report,) = tool_json("status", process.pid)["processes"]
        log = process.communicate()[1]
    assert report["shared_memory"]["huge_bytes"] == found.huge
    return found, log


def test_memory_is_committed_as_it_is_touched():
    found, log = mapping_of(*SHARED, helper("sharer"), "anonymous", 1024)
    assert found.huge == found.sizes["Rss"] == 10 * MIB and "as it is touched" in log
    assert re.search(r"at (exit|its largest): heap [\d.]+% of \d+ KiB, shared memory [1-9]", log)
    assert mapping_of(helper("sharer"), "anonymous", 1024)[0].huge == 0


@pytest.mark.parametrize(
    "kind, condition", [("anonymous", ["no-unshare"]), ("sysv", []), ("sysv", ["mincore-kills"])]
)
def test_collapsed_once_dense_where_there_is_no_tmpfs(launch, kind, condition):
    found, log = mapping_of(*launch(*condition), *SHARED, helper("sharer"), kind, 64)
    assert 0 < found.huge <= found.sizes["Rss"] == 10 * MIB and "once it is in use" in log


def test_nothing_is_written_without_log():
    found, log = mapping_of(*SHARED[:3], helper("sharer"), "sysv", 64)
    assert found.huge and log == ""


@pytest.mark.parametrize("words", ["no-log", "log"])
def test_data_file_that_has_become_descriptor_2(tmp_path, words):
    script = (
        "import mmap, os; os.closerange(2, 1024); assert os.open('data', os.O_RDWR) == 2;"
        "mmap.mmap(-1, 8 << 20)"
    )
    (tmp_path / "data").write_text("rows")
    run(*SHARED[:3], "--options", words, "/usr/bin/python3", "-c", script, cwd=tmp_path)
    assert (tmp_path / "data").read_text() == "rows"


def test_reservation_commits_only_what_is_touched():
    assert mapping_of(*SHARED, helper("sharer"), "reserved", 64)[0].sizes["Rss"] == 10 * MIB
    assert mapping_of(*SHARED, helper("sharer"), "reserved", 1 << 20)[0].sizes["Rss"] == 10 * MIB


@pytest.mark.parametrize(
    "condition", [["no-thp"], ["no-unshare", "no-collapse"], ["fsize=4096", "no-collapse"]], ids=str
)
def test_any_failure_gives_the_plain_mapping(launch, condition):
    assert mapping_of(*launch(*condition), *SHARED, helper("sharer"), "anonymous", 64)[0].huge == 0


def test_program_that_has_reused_our_descriptor(tmp_path):
    script = f"exec 200<{tmp_path}; exec {helper('sharer')} anonymous 64"
    found, log = mapping_of(*SHARED, "bash", "-c", script)
    assert found.sizes["Rss"] == 10 * MIB and found.path.startswith("/dev/zero")
    assert "once it is in use" in log


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitized_program(tmp_path, sanitizer):
    flags = "-D_GNU_SOURCE", f"-fsanitize={sanitizer}"
    run("gcc", *flags, FIXTURES / "sharer.c", "-o", tmp_path / "p")
    command = "setarch", "-R", tmp_path / "p", "anonymous", 64
    assert mapping_of(*SHARED, *command)[0].huge == 10 * MIB


def test_jemalloc():
    jemalloc = need_file("/usr/lib/*/libjemalloc.so.2")
    script = 'LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"'
    command = "sh", "-c", script, jemalloc, helper("sharer"), "anonymous", 64
    assert mapping_of(*SHARED, *command)[0].huge == 10 * MIB


def shared_kib(tmp_path, body, *through, env=None):
    """Runs BODY as C. Returns the shared KiB that are then resident and huge, and stderr."""
    source = f"""
        #include <dlfcn.h>
        #include <stdlib.h>
        #include <string.h>
        #include <sys/mman.h>
        #include <sys/shm.h>
        #include <stdio.h>
        #define MAP(at, size, flags) \\
          mmap(at, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | flags, -1, 0)
        int main(void) {{
          {body}
          FILE *smaps = fopen("/proc/self/smaps", "r");
          for (int c; (c = getc(smaps)) != EOF;)
            putchar(c);
        }}"""
    run("gcc", "-xc", "-", "-Wl,-rpath,$ORIGIN", "-o", tmp_path / "p", input=source)
    done = run(*through, tmp_path / "p", env=env)
    shared = [m for m in parse_smaps(done.stdout) if m.access == "rw-s"]
    return sum(m.sizes["Rss"] for m in shared) >> 10, sum(m.huge for m in shared) >> 10, done.stderr


def with_little_to_spare():
    return "sh", "-c", 'HUGEALIGN_RUN_DATA=$HUGEALIGN_RUN_DATA,spare=256M exec "$0"'


def test_sparse_tables_are_bounded_in_total(tmp_path):
    body = """for (int i = 0; i < 8; i++) {
                char *table = MAP(0, 64 << 20, 0);
                for (long at = 0; at < 64 << 20; at += 2 << 20) table[at] = 1;
              }"""
    resident, huge, log = shared_kib(tmp_path, body, *SHARED, *with_little_to_spare())
    assert 0 < huge <= resident <= 130 << 10 and "once it is in use" in log


@pytest.mark.parametrize(
    "address, flags",
    [
        ("0", "MAP_32BIT"),
        ("(char *)mmap(0, 40 << 20, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096", "MAP_FIXED"),
    ],
    ids=["low", "over a reservation"],
)
def test_mapping_at_a_chosen_place(tmp_path, address, flags):
    body = f"memset(MAP({address}, 32 << 20, {flags}), 1, 32 << 20);"
    assert shared_kib(tmp_path, body, *SHARED)[1] >= 30 << 10


def test_child_without_our_descriptor_commits_only_what_it_touches(tmp_path):
    parent = "/usr/bin/python3", "-c", "import subprocess, sys; subprocess.run(sys.argv[1])"
    body = "*(char *)MAP(0, 512 << 20, 0) = 1;"
    assert shared_kib(tmp_path, body, *SHARED, *parent)[:2] == (2048, 2048)


def test_path_that_is_no_tmpfs_is_not_used(tmp_path):
    env = {"LD_PRELOAD": DATA_LIBRARY, "HUGEALIGN_RUN_DATA": "shared,log,tmpfs-path=/proc"}
    resident, _, log = shared_kib(tmp_path, "*(char *)MAP(0, 64 << 20, 0) = 1;", env=env)
    assert resident == 4 and "once it is in use" in log


PLUGIN = """
#include <string.h>
#include <sys/mman.h>
void work(void) {
  memset(mmap(0, 8 << 20, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1, 8 << 20);
}"""


def with_plugin(tmp_path, name, *flags, source=PLUGIN):
    """Opens a library as NAME, from a program whose RUNPATH leads to it, and lets it map memory."""
    run("gcc", "-xc", "-", "-shared", "-fPIC", *flags, "-o", tmp_path / "plugin.so", input=source)
    body = f"""void *plugin = dlopen("{name}", RTLD_LAZY | RTLD_DEEPBIND);
               if (!plugin) return fputs(dlerror(), stderr), 1;
               ((void (*)(void))dlsym(plugin, "work"))();"""
    return shared_kib(tmp_path, body, *SHARED)


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_library_that_is_bound_past_us(tmp_path, binding):
    assert with_plugin(tmp_path, tmp_path / "plugin.so", f"-Wl,-z,{binding}")[1] == 8 << 10


@pytest.mark.parametrize("name", ["plugin.so", "$ORIGIN/plugin.so", "/$ORIGIN/plugin.so"])
def test_dlopen_still_knows_its_caller(tmp_path, name):
    assert with_plugin(tmp_path, name)[0] == 8 << 10


def test_library_with_its_own_mmap_keeps_it(tmp_path):
    own = """
    void *mmap(void *at, size_t size, int prot, int flags, int fd, off_t offset) {
      void *mmap64(void *, size_t, int, int, int, off_t);
      return mmap64(at, size, prot, MAP_PRIVATE | MAP_ANONYMOUS, fd, offset);
    }"""
    assert with_plugin(tmp_path, tmp_path / "plugin.so", source=PLUGIN + own)[0] == 0


def test_opcache():
    script = 'readfile("/proc/self/smaps");'
    php = "php", "-n", f"-dzend_extension={need_file('/usr/lib/php/*/opcache.so')}"
    smaps = run(*SHARED, *php, "-dopcache.enable_cli=1", "-r", script).stdout
    assert sum(m.huge for m in parse_smaps(smaps) if m.access == "rw-s") >= 2 * MIB
