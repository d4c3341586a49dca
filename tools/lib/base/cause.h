// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_BASE_CAUSE_H
#define HUGEALIGN_BASE_CAUSE_H

// Every cause that a program gives for memory on small pages, or for a warning, with its message
// and its remedy. Code decides by the constant. Reports show the name, which is stable and is
// listed in the program's man page. In the texts, {file}, {detail} and {advice} are filled in by
// the caller.
//
// The stub has a short list of its own, in runtime/stub/outcome.h, since its size is limited.

#include <stdbool.h>

// clang-format off
#define FOR_EACH_CAUSE(X)                                                                          \
  /* The machine */                                                                                \
  X(THP_MISSING, "thp-missing", "the kernel has no transparent huge pages", "{advice}")            \
  X(THP_NEVER, "thp-never", "transparent huge pages are set to never", "{advice}")                 \
  X(THP_DISABLED, "thp-disabled",                                                                  \
    "the process or a parent has disabled transparent huge pages with PR_SET_THP_DISABLE",         \
    "{advice}")                                                                                    \
  X(SHMEM_DENY, "shmem-deny", "shmem_enabled is deny, so a tmpfs or a memfd gets no huge pages",   \
    "write never to /sys/kernel/mm/transparent_hugepage/shmem_enabled")                            \
  X(NO_FREE_HUGE_PAGE, "no-free-huge-page", "the kernel found no free huge page",                  \
    "free some memory, or compact it through vm.compact_memory")                                   \
  X(MEMORY_SHORT, "memory-short", "the copies take {detail} available", "{advice}")                \
  X(CGROUP_LIMIT, "cgroup-limit", "the cgroup's limit is {detail}", "raise or lift it")            \
  X(KERNEL_TOO_OLD, "kernel-too-old", "the kernel {detail}", "use Linux {advice} or later")        \
  X(NO_READ_ONLY_THP, "no-read-only-thp",                                                          \
    "the kernel does not collapse files: it was built without CONFIG_READ_ONLY_THP_FOR_FS",        \
    "use a kernel with that option, as Fedora, Arch and openSUSE ship")                            \
  X(NO_HUGE_FOLIOS, "no-huge-folios", "{detail} gives no huge folios on this kernel", "{advice}")  \
  X(NO_SUCH_SIZE, "no-such-size", "the kernel has no hugetlb pool of {detail} pages",              \
    "choose a size that it offers")                                                                \
  X(POOL_TOO_SMALL, "pool-too-small", "the hugetlb pool has {detail} is needed",                   \
    "reserve more, for each separate start")                                                       \
  X(NO_PROC, "no-proc", "/proc cannot be read, so nothing is copied and nothing can be verified",  \
    "mount it")                                                                                    \
  X(EXEC_DENIED, "exec-denied",                                                                    \
    "the mapping may not be executable (noexec, PR_SET_MDWE or SELinux)",                          \
    "mount with exec, or relax that policy")                                                       \
  X(NAMESPACE_DENIED, "namespace-denied", "{detail}", "{advice}")                                  \
  X(SECCOMP, "seccomp", "a seccomp filter forbids it to {detail}",                                 \
    "allow unshare and mount in that filter. A service needs neither with hugealign-service")      \
  X(PROCESS_LIMIT, "process-limit", "no further process can be started: {detail}",                 \
    "raise ulimit -u, or the cgroup's pids.max")                                                   \
  X(DESCRIPTOR_LIMIT, "descriptor-limit", "no further file can be opened", "raise ulimit -n")      \
  X(FILE_SIZE_LIMIT, "file-size-limit", "a file may have only {detail} here",                      \
    "raise that limit: ulimit -f, or LimitFSIZE= in a unit")                                       \
  X(LIBRARY_MISSING, "library-missing", "{file} is missing, or this user may not read it",         \
    "install hugealign again, where every user can read it")                                       \
  X(LIBRARY_PATH, "library-path", "LD_PRELOAD cannot name a path with a colon or a space: {file}", \
    "install hugealign elsewhere")                                                                 \
  X(UNKNOWN, "unknown", "{detail}", "{advice}")                                                    \
  /* A file */                                                                                     \
  X(TOO_SMALL, "too-small", "it has too little code for a huge page", "")                          \
  X(NEEDS_WIDEN, "needs-widen", "its code shares each window with read-only data",                 \
    "add --options widen, which makes that data executable, and {detail} of the code huge")        \
  X(UNREADABLE, "unreadable", "{detail}", "")                                                      \
  X(PRIVILEGED_FILE, "privileged-file", "it is setuid or setgid, or has capabilities", "")         \
  X(NOEXEC, "noexec", "its filesystem is mounted noexec", "")                                      \
  X(SIGNED, "signed", "it has {detail}, which a copy would lose", "")                              \
  X(NOT_REALIGNED, "not-realigned", "it cannot be realigned: {detail}", "")                        \
  X(COPY_FAILED, "copy-failed", "{detail}", "")                                                    \
  X(CHANGED, "upgraded", "it changed while it was being copied", "start the command again")        \
  X(LIBRARIES_UNKNOWN, "libraries-unknown", "its loader cannot list them", "name them with --with")\
  X(DIRTY_PAGES, "dirty-pages", "the file has pages that are not written to disk yet", "flush it") \
  X(REFLINKED, "reflinked", "the file shares its blocks with another", "give it blocks of its own")\
  X(PAGES_IN_USE, "pages-in-use",                                                                  \
    "its cached pages are small, and cannot be replaced while another process maps or writes it",  \
    "stop those processes, or give new ones a new copy of the file")                               \
  X(NOT_TRIED, "not-tried", "there is no room for a scratch file",                                 \
    "name a program that is larger than a huge page")                                              \
  /* A command */                                                                                  \
  X(NO_LARGE_FILE, "no-large-file", "no file has enough code for a huge page", "{advice}")         \
  X(STATIC, "static", "{file} is static, so no library can be loaded into it", "{advice}")         \
  X(SETUID, "setuid",                                                                              \
    "{file} is setuid or otherwise privileged, so no library can be loaded into it", "{advice}")   \
  X(OTHER_ARCHITECTURE, "other-architecture",                                                      \
    "{file} is for another architecture than our libraries", "")                                   \
  X(MANUAL_STUB, "manual-stub",                                                                    \
    "{file} loads no library, and its stub ignores HUGEALIGN: the program itself decides", "")     \
  X(WOULD_LOSE_PRIVILEGES, "privileged", "{file} would lose its privileges in a user namespace",   \
    "start it as root")                                                                            \
  X(MUSL, "musl", "{file} uses musl, whose malloc makes no call that a library can intercept",     \
    "run hugealign-collapse on the running process")                                               \
  X(TUNABLE_IDLE, "tunable-idle", "the tunable of {detail}", "use --heap without =malloc")         \
  /* Warnings: it works, but may disappoint */                                                     \
  X(LAYOUT, "layout", "its layout lets only {detail} of the code be huge", "{advice}")             \
  X(BEYOND_FILE, "needs-copy", "the method file can reach only {detail}", "{advice}")              \
  X(NO_STUB, "no-stub", "the file has no stub, so nothing asks for huge pages", "{advice}")        \
  X(LOADER_IGNORES_ALIGN, "loader-ignores-align",                                                  \
    "{detail} ignores p_align when it loads such a file, so its address may be unaligned",         \
    "{advice}")                                                                                    \
  X(DEFRAG_ALWAYS, "defrag-always",                                                                \
    "defrag is always, so any page fault that wants a huge page may wait for compaction",          \
    "limit that to memory with MADV_HUGEPAGE")                                                     \
  X(FEW_FREE_HUGE_PAGES, "few-free-huge-pages", "{detail}, so a start may stall in compaction",    \
    "lower the option budget, or compact memory beforehand")                                       \
  X(COPY_NEAR_LIMIT, "copy-near-limit",                                                            \
    "with the method copy, each start would take {detail}, and that cannot be reclaimed",          \
    "keep to the method file, or raise {file}")                                                    \
  X(HOST_SMALL_PAGES, "host-small-pages",                                                          \
    "a huge page saves no TLB misses here. The host probably backs this virtual machine with "     \
    "small pages, which makes gains smaller", "measure your own program before you deploy")        \
  X(SLOW_AFTER_SYSCALL, "slow-after-syscall",                                                      \
    "between system calls, code on a huge page has {detail} of its speed on small pages here, so " \
    "a server may get slower", "measure your own program before you deploy")                       \
  /* The code of a running process */                                                              \
  X(STRAY, "stray", "too little code to count", "")                                                \
  X(TINY, "tiny", "smaller than a huge page", "")                                                  \
  X(MIXED, "mixed", "shared with read-only data, and widen is off", "")                            \
  X(BESIDE_DATA, "beside-data", "shared with writable data", "")                                   \
  X(AT_EDGE, "at-edge", "shared with memory outside the file", "")                                 \
  X(IN_THE_WAY, "in-the-way", "another mapping is in the way", "")                                 \
  X(NO_LIBS, "no-libs", "the library has no stub, and the program's options do not say libs", "")  \
  X(MOVED_HEADERS, "moved-headers",                                                                \
    "libs skips it: an embedded stub cannot find program headers that were moved",                 \
    "patch the library itself")                                                                    \
  X(LOADED_LATE, "loaded-late",                                                                    \
    "libs covers only what is loaded when the stub runs: this library came later, or no method "   \
    "worked for it", "HUGEALIGN=log tells which")                                                  \
  X(NOT_WORTH_IT, "not-worth-it", "too little code to be worth a huge page", "")                   \
  X(OFF, "off", "the options say off", "")                                                         \
  X(MANUAL, "manual", "the stub has the manual form, so the program decides when it runs", "")     \
  X(MODIFIED, "modified", "a page is modified (breakpoint, uprobe or text relocation)", "")        \
  X(UNTOLD, "untold", "some of these are huge, but this kernel does not tell which", "")           \
  X(UNUSED, "unused", "not used yet: {detail}", "{advice}")                                        \
  /* Its heap and shared memory */                                                                 \
  X(STACKS, "stacks", "the stacks of threads, which are left alone", "")                           \
  X(SMALL_PIECES, "small-pieces", "in pieces too small to hold a huge page", "")                   \
  X(TOO_LITTLE, "too-little", "the process uses too little to be worth huge pages", "")            \
  X(TURNED_OFF, "turned-off", "huge pages are turned off, by {detail}", "")                        \
  X(IN_A_FILE, "in-a-file", "in a file, whose file system chooses the pages", "")                  \
  X(SPARSE, "sparse", "in ranges that are partly unused or freed, and would grow if huge", "")     \
  X(COPY_ON_WRITE, "copy-on-write", "shared with a forked process, or only ever read", "")         \
  X(OUT_OF_REACH, "out-of-reach", "the program is static, or hugealign did not ask for this", "")  \
  X(FORBIDDEN, "forbidden", "this machine's settings forbid transparent huge pages", "")           \
  X(NOT_ADVISED, "not-advised", "nothing asked for huge pages", "hugealign-run --{detail}")        \
  X(NOT_GRANTED, "not-granted",                                                                    \
    "asked for, but used before that, split since, or the kernel had no free huge page", "")       \
  /* Collapsing it from outside */                                                                 \
  X(GONE, "gone", "there is no such process, or it is a kernel thread", "look up its id again")    \
  X(PERMISSION_DENIED, "permission-denied", "permission denied",                                   \
    "run as root, or with CAP_SYS_NICE, CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH")                   \
  X(NO_CAPABILITY, "no-capability", "this needs CAP_SYS_NICE, even for your own processes",        \
    "run as root, outside any user namespace")                                                     \
  X(TOO_YOUNG, "too-young", "it has only just started, and may be short-lived",                    \
    "try again later, or name it by its id")                                                       \
  X(MEMORY_LIMIT, "memory-limit", "its cgroup or the machine has less than 5% of its memory left", \
    "raise the limit, or free some memory")                                                        \
  X(CGROUP_HIDDEN, "cgroup-hidden", "its memory limit cannot be read from this cgroup namespace",  \
    "run in the host's cgroup namespace")                                                          \
  /* A service */                                                                                  \
  X(NOT_ENABLED, "not-enabled", "nothing is enabled for it", "hugealign-service enable {file}")    \
  X(NOT_RUNNING, "not-running", "it is not running", "systemctl start {file}")                     \
  X(NOT_RESTARTED, "not-restarted", "it has not been restarted since this was enabled",            \
    "systemctl restart {file}")                                                                    \
  X(NOT_PREPARED, "not-prepared", "this could not be prepared when it started",                    \
    "the journal says why: journalctl -u {file}")                                                  \
  X(NOT_WATCHED, "not-watched", "no hugealign-collapse runs beside it",                            \
    "see journalctl -u {file}, and enable it again")                                               \
  X(NOT_COLLAPSED, "not-collapsed", "hugealign-collapse has not got to it yet",                    \
    "wait a few minutes, then see journalctl -u {file}")                                           \
  X(COMPANION_STOPPED, "companion-stopped",                                                        \
    "its companion unit was stopped or restarted, which deleted the copy that it runs",            \
    "systemctl restart {file}")                                                                    \
  X(OLD_CODE, "upgraded", "it runs the code from before an upgrade", "systemctl restart {file}")   \
  X(NOT_LOADED, "not-loaded",                                                                      \
    "it has not loaded our library: it is static, does not use glibc, or may not execute that",    \
    "the loader's complaint, if any, is in: journalctl -u {file}")                                 \
  X(SMALL_PAGES, "small-pages", "it is on small pages all the same",                               \
    "hugealign-doctor and hugealign-status tell more")
// clang-format on

enum cause_kind {
  CAUSE_NONE,
#define AS_CONSTANT(constant, ...) CAUSE_##constant,
  FOR_EACH_CAUSE(AS_CONSTANT)
#undef AS_CONSTANT
      CAUSE_COUNT
};

// The strings are null for CAUSE_NONE. Otherwise they belong to the innermost scope.
struct cause {
  enum cause_kind kind;
  const char *name, *message;
  const char *remedy; // empty if there is none
};

#define NO_CAUSE ((struct cause){CAUSE_NONE, 0, 0, 0})

struct cause_details {
  const char *file, *detail, *advice; // any may be null
};

struct cause make_cause(enum cause_kind kind, struct cause_details details);

#define cause_of(kind) make_cause(kind, (struct cause_details){0})

// As in cause_with(CAUSE_STATIC, .file = path).
#define cause_with(kind, ...) make_cause(kind, (struct cause_details){__VA_ARGS__})

static inline struct cause first_cause(struct cause first, struct cause second) {
  return first.kind ? first : second;
}

// The message, and the remedy if there is one.
const char *cause_text(struct cause cause);

#endif
