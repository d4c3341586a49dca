// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_HINDRANCE_H
#define HUGEALIGN_HINDRANCE_H

// Every cause for which the launcher leaves something on small pages, with its message and remedy.
// Code decides by the constant. Reports show the name, which is stable, and hugealign-run(1) lists
// it. In the texts, {file}, {detail} and {advice} stand for what only the occasion knows.

#include <stdbool.h>

// clang-format off
#define FOR_EACH_HINDRANCE(X)                                                                      \
  /* A file */                                                                                     \
  X(TOO_SMALL, "too-small", "it has too little code for a huge page", "")                          \
  X(NEEDS_WIDEN, "needs-widen", "its code shares each window with read-only data",                 \
    "add --options widen, which makes that data executable, and {detail} of the code huge")        \
  X(UNREADABLE, "unreadable", "{detail}", "")                                                      \
  X(PRIVILEGED_FILE, "privileged-file", "it is setuid or setgid, or has capabilities", "") \
  X(NOEXEC, "noexec", "its filesystem is mounted noexec", "")                                      \
  X(SIGNED, "signed", "it has {detail}, which a copy would lose", "")                              \
  X(NOT_REALIGNED, "not-realigned", "it cannot be realigned: {detail}", "")                \
  X(FILE_SIZE_LIMIT, "file-size-limit", "a file may have only {detail} here",                      \
    "raise that limit: ulimit -f, or LimitFSIZE= in a unit")                                       \
  X(COPY_FAILED, "copy-failed", "{detail}", "")                                                    \
  X(UPGRADED, "upgraded", "it changed while it was being copied", "start the command again")       \
  X(LIBRARIES_UNKNOWN, "libraries-unknown", "its loader cannot list them",                         \
    "name them with --with")                                                                       \
  /* The command */                                                                                \
  X(NO_LARGE_FILE, "no-large-file", "no file has enough code for a huge page", "{advice}")         \
  X(STATIC, "static", "{file} is static, so no library can be loaded into it", "{advice}")         \
  X(LOADS_NO_LIBRARY, "setuid",                                                                    \
    "{file} is setuid or otherwise privileged, so no library can be loaded into it", "{advice}")   \
  X(OTHER_ARCHITECTURE, "other-architecture",                                                      \
    "{file} is for another architecture than our libraries", "")                                   \
  X(MANUAL_STUB, "manual-stub",                                                                    \
    "{file} loads no library, and its stub ignores HUGEALIGN: the program itself decides", "")     \
  X(WOULD_LOSE_PRIVILEGES, "privileged", "{file} would lose its privileges in a user namespace",   \
    "start it as root")                                                                            \
  X(MUSL, "musl", "{file} uses musl, whose malloc is out of our reach", "")                        \
  X(TUNABLE_IDLE, "tunable-idle", "the tunable of {detail}", "use --heap without =malloc")         \
  /* The machine */                                                                                \
  X(THP_MISSING, "thp-missing", "the kernel has no transparent huge pages", "")            \
  X(THP_NEVER, "thp-never", "transparent huge pages are set to never", "{advice}")                 \
  X(THP_DISABLED, "thp-disabled", "a parent of this process disabled transparent huge pages",      \
    "start it from a parent that does not")                                                        \
  X(SHMEM_DENY, "shmem-deny", "shmem_enabled is deny, so a tmpfs gets no huge pages",              \
    "echo never > /sys/kernel/mm/transparent_hugepage/shmem_enabled")                              \
  X(NO_FREE_HUGE_PAGE, "no-free-huge-page", "the kernel found no free huge page",           \
    "free some memory, or echo 1 > /proc/sys/vm/compact_memory")                                   \
  X(MEMORY_SHORT, "memory-short", "the copies take {detail} to spare", "{advice}")                 \
  X(NAMESPACE_DENIED, "namespace-denied", "{detail}", "{advice}")                                  \
  X(SECCOMP, "seccomp", "a seccomp filter forbids it to {detail}",                                 \
    "allow unshare and mount in that filter. A service needs neither with hugealign-service")      \
  X(PROCESS_LIMIT, "process-limit", "no further process can be started: {detail}",                 \
    "raise ulimit -u, or the cgroup's pids.max")                                                   \
  X(DESCRIPTOR_LIMIT, "descriptor-limit", "no further file can be opened", "raise ulimit -n")      \
  X(LIBRARY_MISSING, "library-missing", "{file} is missing, or this user may not read it",         \
    "install hugealign again, where every user can read it")                                       \
  X(LIBRARY_PATH, "library-path", "LD_PRELOAD cannot name a path with a colon or a space: {file}", \
    "install hugealign elsewhere")                                                                 \
  X(UNKNOWN, "unknown", "{detail}", "ask hugealign-doctor")
// clang-format on

enum hindrance_kind {
  HINDRANCE_NONE,
#define AS_CONSTANT(constant, ...) HINDRANCE_##constant,
  FOR_EACH_HINDRANCE(AS_CONSTANT)
#undef AS_CONSTANT
};

// The strings are null for HINDRANCE_NONE, and else belong to the innermost scope.
struct hindrance {
  enum hindrance_kind kind;
  const char *cause; // its name
  const char *message;
  const char *remedy; // empty if there is none
};

#define NO_HINDRANCE ((struct hindrance){HINDRANCE_NONE, NULL, NULL, NULL})

struct occasion {
  const char *file, *detail, *advice; // any may be null
};

struct hindrance hindrance_on(enum hindrance_kind kind, struct occasion occasion);
struct hindrance hindrance_of(enum hindrance_kind kind);

// The message, and the remedy if there is one.
const char *hindrance_text(struct hindrance hindrance);

#endif
