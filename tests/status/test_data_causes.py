"""hugealign-status on heap and shared memory, where that takes settings or real cgroups."""

import functools
import json
import shutil
from pathlib import Path

import pytest

from support.commands import MIB
from support.guest import on_kernels
from support.monitoring import unit_series
from support.programs import CACHE, helper

on_one_kernel = on_kernels("x86_64-6.1")


@functools.cache
def holder():
    return Path(shutil.copy(helper("holder", "gcc", "-pthread"), CACHE / "holder"))


def run_beside_holder(guest, setup, steps, command):
    script = (
        f"{setup}\nmkfifo /tmp/in /tmp/out; holder {steps} </tmp/in >/tmp/out & pid=$!\n"
        f"exec 3>/tmp/in 4</tmp/out; trap 'exec 3>&-; wait' EXIT; read -r _ <&4\n{command}"
    )
    return guest.run(script, holder(), *guest.tools("status")).stdout


@on_one_kernel
@pytest.mark.parametrize(
    "setup, steps, kind, cause",
    [
        ("echo never >$THP/enabled", "advised", "heap", "forbidden"),
        ("echo deny >$THP/shmem_enabled", "shared", "shared_memory", "forbidden"),
        ("echo always >$THP/enabled", "plain split", "heap", "not-granted"),
        ("echo always >$THP/enabled", "refused", "heap", "turned-off"),
        ("echo madvise >$THP/enabled", "stack", "heap", "stacks"),
    ],
)
def test_cause(guest, setup, steps, kind, cause):
    output = run_beside_holder(guest, setup, steps, "hugealign-status --format json $pid")
    small = json.loads(output)["processes"][0][kind]["small"]
    assert {part["cause"]: part["bytes"] for part in small}[cause] >= 48 * MIB


@on_one_kernel
def test_hugetlb_of_a_real_cgroup_counts_once(guest):
    output = run_beside_holder(
        guest,
        "echo 32 >$POOLS/hugepages-2048kB/nr_hugepages; mkdir /sys/fs/cgroup/test\n"
        "echo $$ >/sys/fs/cgroup/test/cgroup.procs",
        "hugetlb workers",
        "hugealign-status --cgroup test --by unit --format prometheus",
    )
    series = unit_series(output, "test")
    assert series["processes read"] >= 9
    assert series["bytes shared"] == series["huge_bytes shared"] == 64 * MIB
