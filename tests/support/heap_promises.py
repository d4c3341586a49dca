"""What must hold for the heap on every machine. MACHINE is a Host or an InGuest of arms.py."""

from .arms import beside_control
from .commands import MIB

# Each program has first filled 16 MiB. This is room for the credit that it has earned by that.
CREDIT = 32 * MIB

RESULTS = [
    *(f"protect_in_thread {kind}" for kind in ("code", "guard", "read-only")),
    *(f"userfaultfd {kind}" for kind in ("on-demand", "ahead", "small")),
    *(f"late_limit {kind}" for kind in ("data", "address-space")),
    *(f"remap_pieces {kind}" for kind in ("reopened", "replaced", "purged")),
    *(f"remap_across_protections {kind}" for kind in ("threads", "sandboxed")),
    *(f"own_collapse {kind}" for kind in ("forked", "purged")),
    "userfaultfd_after_header",
    "prctl_after_clone",
    *(f"own_filter {kind}" for kind in ("prctl", "syscall")),
]
PURGES = ["malloc_trim", "malloc_trim-thread", "mapping", "block", "MAP_FIXED"]
FOOTPRINTS = [
    "freed_blocks",
    *(f"lazy {kind}-stacks" for kind in ("malloc", "mmap", "large")),
    *(f"lazy {kind}buffers" for kind in ("", "small-", "thread-")),
    "lazy_after_large_program",
    "locked",
    "realloc_in_child",
]


def table_flags(table):
    return ("-DBSS_MIB=256",) * (table == "bss")


def assert_same_results(machine, arm, case, **how):
    control, ours = beside_control(machine, arm, "results", case, **how)
    assert control.results and ours.results == control.results
    return ours


def assert_same_footprint(machine, arm, case, **how):
    control, ours = beside_control(machine, arm, "footprint", case, **how)
    assert ours["resident"] <= control["resident"] + CREDIT


def assert_same_random_calls(machine, arm, seed, steps, **how):
    """The one difference allowed: an mremap may succeed over alike mappings that did not merge."""
    control, ours = beside_control(machine, arm, "random_calls", f"{seed} {steps}", **how)
    for number, (expected, got) in enumerate(zip(control.results, ours.results, strict=True)):
        if (expected, got) != ("mremap unmerged", "mremap 1 4242"):
            assert got == expected, control.results[max(0, number - 12) : number]
    assert len(ours.results) > 2 * steps
    return control, ours


def assert_heap_acted(machine, control, ours):
    """Under always, the kernel gives the huge pages, and advice would only add stalls."""
    assert control["advised"] == 0
    if machine.setting == "always":
        assert ours["advised"] == 0 and ours["huge"] >= 8 * MIB
    elif machine.eager:
        assert ours["advised"] > 0 and ours["huge"] >= control["huge"] + 8 * MIB
