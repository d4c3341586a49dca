"""The Dockerfiles of docs/deploying.md, built and run by Docker.

The guest has no network. So the images that they start from are made here, from Debian's files.
"""

import json
import re
import shlex

import pytest

from support.commands import HUGE, MIB, TOP, need_file, run
from support.monitoring import unit_series
from support.packages import package
from support.programs import CACHE
from support.services import AWAIT, await_huge_heap, part_of
from support.witness import parse_smaps

pytestmark = [pytest.mark.systemd, pytest.mark.xdist_group("systemd")]
MANUAL = (TOP / "docs/deploying.md").read_text()
EXAMPLES = TOP / "docs/examples/rollout"
POSTGRES_BIN = "/usr/lib/postgresql/15/bin"
CONFINED = "--user 4321:4321 --read-only --cap-drop ALL --security-opt no-new-privileges"
as_root_and_confined = pytest.mark.parametrize("flags", ["", CONFINED], ids=["root", "confined"])

# Perl with the C library of Debian 11, and no shell. Like many an entry script, this one preloads
# an allocator only if LD_PRELOAD is unset.
OLD_IMAGE = r"""
cd /srv/debian-11
cp usr/bin/perl usr/bin/server
echo '$ENV{LD_PRELOAD} //= $ENV{ALLOCATOR}; exec @ARGV, "/serve.pl"' >entry
echo '@a = map { "x" x 10000 } 1 .. 6400; $| = 1; print "ready\n"; sleep' >serve.pl
lib=lib/x86_64-linux-gnu
tar -c entry serve.pl usr/bin/perl usr/bin/server lib64 $lib/ld-* $lib/libc[-.]* $lib/libm[-.]* \
  $lib/libdl* $lib/libpthread* $lib/libcrypt* $lib/libanl* |
  docker import -c 'ENTRYPOINT ["/usr/bin/perl", "/entry"]' -c 'CMD ["/usr/bin/server"]' - my-server
"""

POSTGRES_IMAGE = f"""
mkdir /srv/image && cd /srv/image && mkdir -p usr/bin usr/lib/postgresql/15/lib usr/lib64 tmp
ln -s usr/bin usr/lib usr/lib64 .
programs="{POSTGRES_BIN}/postgres /bin/sh /bin/cp /bin/mv /bin/mkdir /bin/sleep /usr/bin/setpriv"
cp -L --parents $programs $(ldd $programs | grep -o '/lib[^ :]*\\.so[^ ]*' | sort -u) .
cp -R --parents /usr/share/postgresql/15/timezonesets /usr/share/zoneinfo/UTC .
cat >usr/bin/docker-entrypoint.sh <<'EOF'
#!/bin/sh
# As in the official image, root steps down.
[ -O /data ] || step_down="setpriv --reuid 4321 --regid 4321 --clear-groups"
exec $step_down {POSTGRES_BIN}/"$@"
EOF
chmod +x usr/bin/docker-entrypoint.sh
tar -c . | docker import - postgres:15
"""


@pytest.fixture(scope="module")
def docker(machine):
    """Its service is enabled, which must not keep containers from starting."""
    archive = CACHE / "folder.tar"
    run("tar", "-cf", archive, "-C", package("folder").parent, "hugealign")
    machine.run(
        """mkdir /srv/context && tar -xf /files/folder.tar -C /srv/context
        hugealign-service enable docker
        systemctl start docker""",
        archive,
        EXAMPLES / "Dockerfile",
        EXAMPLES / "Dockerfile.code",
        EXAMPLES / "Dockerfile.agent",
    )
    yield machine
    machine.run("systemctl stop docker.socket docker containerd; hugealign-service disable docker")


def build(docker, dockerfile, tag):
    docker.run(f"docker build --network none -f /files/{dockerfile} -t {tag} /srv/context")
    return tag


@pytest.fixture(scope="module")
def simple_image(docker):
    docker.run(OLD_IMAGE)
    return build(docker, "Dockerfile", "simple")


@pytest.fixture(scope="module")
def postgres_image(docker):
    docker.run(POSTGRES_IMAGE)
    return build(docker, "Dockerfile.code", "with-code")


def mappings_when_ready(docker, arguments, sign="ready"):
    done = docker.run(
        f"""{AWAIT}
        id=$(docker run -d --network none -e HUGEALIGN=budget=0 {arguments})
        trap 'docker logs $id >&2; docker rm -f $id >&2' EXIT
        pid=$(docker inspect -f '{{{{.State.Pid}}}}' $id)
        log=/var/lib/docker/containers/$id/$id-json.log
        ready_or_dead() {{ grep -q '{sign}' $log || ! test -e /proc/$pid/smaps; }}
        await ready_or_dead
        cat /proc/$pid/smaps"""
    )
    return parse_smaps(done.stdout)


def huge_mib(mappings, part):
    return sum(m.huge for m in mappings if part_of(m) == part) / MIB


@as_root_and_confined
def test_heap_on_debian_11(docker, simple_image, flags):
    mappings = mappings_when_ready(docker, f"{flags} -e ALLOCATOR=libanl.so.1 {simple_image}")
    assert any("/libanl" in m.path for m in mappings)
    assert any(m.path.endswith("/libc-2.31.so") for m in mappings)
    assert huge_mib(mappings, "heap") >= 40


def test_that_heap_is_small_without_us(docker, simple_image):
    mappings = mappings_when_ready(docker, "my-server")
    assert huge_mib(mappings, "heap") == 0


@pytest.mark.parametrize("libc", ["musl", "static"])
def test_the_program_starts_with_another_c_library(docker, simple_image, libc):
    loader, program = need_file("/lib/ld-musl-x86_64.so.1"), CACHE / f"hello-{libc}"
    source = '#include <stdio.h>\nint main(void) { puts("hello"); }'
    run("musl-gcc", *["-static"] * (libc == "static"), "-xc", "-", "-o", program, input=source)
    mounts = f"-v /files/{program.name}:/usr/bin/server -v /files/{loader.name}:{loader}"
    script = f"docker run --rm --network none {CONFINED} {mounts} {simple_image}"
    assert docker.output(script, program, loader) == "hello"


@as_root_and_confined
def test_code_and_shared_memory(docker, postgres_image, flags):
    volume = re.search(r"--tmpfs /usr/lib/postgresql[^\s`]*", MANUAL)[0]
    docker.run(
        """rm -rf /srv/data; cp -R /var/lib/postgresql/15/main /srv/data; cd /srv/data
        printf "listen_addresses=''\\nunix_socket_directories='/data'\\n" >postgresql.conf
        echo 'local all all trust' >pg_hba.conf
        chown -R 4321:4321 ."""
    )
    arguments = f"{flags} {volume} -v /srv/data:/data -e PGDATA=/data {postgres_image}"
    mappings = mappings_when_ready(docker, arguments, "ready to accept connections")
    assert [m.path for m in mappings if m.huge and part_of(m) == "code"] == [
        f"{POSTGRES_BIN}/postgres"
    ]
    # With no tmpfs to be had, the buffers are aligned, and collapsed only as they fill.
    (buffers,) = [m for m in mappings if part_of(m) == "shared" and m.end - m.start > 100 * MIB]
    assert buffers.start % HUGE == 0


def test_the_agent_of_the_daemonset_serves_an_unchanged_container(
    docker, simple_image, postgres_image
):
    docker.run("docker tag postgres:15 debian:12-slim")
    agent = build(docker, "Dockerfile.agent", "hugealign-agent")
    manifest = (EXAMPLES / "daemonset.yaml").read_text()
    collapse, export = map(json.loads, re.findall(r"command: (\[.*?\])\n", manifest, re.S))
    as_in_the_manifest = (
        "docker run -d --network none --privileged --pid host --cgroupns host --read-only"
        f" -v /sys/fs/cgroup:/sys/fs/cgroup:ro -v /srv/metrics:/metrics {agent}"
    )
    done = docker.run(
        f"""{AWAIT}
        trap 'docker rm -f $(docker ps -aq) >&2' EXIT
        {as_in_the_manifest} {shlex.join(collapse)} >&2
        id=$(docker run -d --network none {CONFINED} --cgroup-parent kubepods.slice my-server)
        pid=$(docker inspect -f '{{{{.State.Pid}}}}' $id)
        pids() {{ echo $pid; }}
        {await_huge_heap(48)}
        {as_in_the_manifest} {shlex.join(export)} >&2
        await test -e /srv/metrics/hugealign.prom
        echo docker-$id.scope; cat /srv/metrics/hugealign.prom"""
    )
    assert unit_series(done.stdout, done.stdout.split()[0])["huge_bytes heap"] >= 48 * MIB
