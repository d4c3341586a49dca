// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_FINDINGS_H
#define HUGEALIGN_SERVICE_FINDINGS_H

// What a running service has of that which was enabled, by its page tables.

#include "lib/proc/enabled.h"
#include "unit.h"

// Each cause, with its stable name, its message and its remedy. A remedy may name the unit once.
// clang-format off
#define FOR_EACH_LACK(X)                                                                           \
  X(NOT_ENABLED, "not-enabled", "nothing is enabled for it", "hugealign-service enable %s")        \
  X(NOT_RUNNING, "not-running", "it is not running", "systemctl start %s")                         \
  X(NOT_RESTARTED, "not-restarted", "it has not been restarted since this was enabled",            \
    "systemctl restart %s")                                                                        \
  X(NOT_PREPARED, "not-prepared", "this could not be prepared when it started",                    \
    "the journal says why: journalctl -u %s")                                                      \
  X(UPGRADED, "upgraded", "it runs the code from before an upgrade", "systemctl restart %s")       \
  X(UNUSED, "unused", "it runs none of the files that were enabled",                               \
    "hugealign-service enable %s")                                                                 \
  X(NOT_LOADED, "not-loaded",                                                                      \
    "it has not loaded our library: it is static, does not use glibc, or may not execute that",    \
    "the loader's complaint, if any, is in: journalctl -u %s")                                     \
  X(THP_DISABLED, "thp-disabled", "it has switched transparent huge pages off for itself",         \
    "look for a setting of the program's own, such as disable-thp in redis.conf")                  \
  X(SMALL_PAGES, "small-pages", "it is on small pages all the same",                               \
    "hugealign-doctor and hugealign-status tell more")
// clang-format on

enum lack {
  LACK_NONE,
#define AS_CONSTANT(constant, ...) LACK_##constant,
  FOR_EACH_LACK(AS_CONSTANT)
#undef AS_CONSTANT
};

struct finding {
  const char *part; // "service", "code", "heap" or "shared"
  const char *path; // of the file, for code
  enum lack lack;
  uint64_t resident, huge; // in bytes, with what processes share counted once
};

// Ends with a null part, and belongs to the innermost scope. UNIT is no template.
const struct finding *examine_service(const struct unit *unit);

#endif
