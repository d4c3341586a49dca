// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_FINDINGS_H
#define HUGEALIGN_SERVICE_FINDINGS_H

// What a running service has of that which was enabled, as hugealign-status measures it.

#include "service.h"

struct finding {
  const char *part; // "service", "code", "heap" or "shared"
  const char *path; // of the file, for code
  enum cause_kind cause;
  uint64_t resident, huge; // in bytes, with what processes share counted once
};

// Ends with a null part, and belongs to the innermost scope. SERVICE is no template.
const struct finding *examine_service(const struct service *service);

#endif
