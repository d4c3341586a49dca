// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_LAUNCH_REQUEST_H
#define HUGEALIGN_LAUNCH_REQUEST_H

// What a user asks of the launcher or of hugealign-service.

#include "identity.h"
#include "runtime/plan/options.h"

enum code_way { CODE_UNNAMED, CODE_PRELOAD, CODE_TMPFS, CODE_NONE };
enum heap_way { HEAP_NONE, HEAP_ALL, HEAP_MALLOC };

struct launch_request {
  const char *command; // as typed; null to plan for the machine and the files of WITH alone
  enum code_way code;
  enum heap_way heap;
  bool shared;
  const char **with; // further programs and libraries, as typed
  size_t with_count;
  const char *words;           // the option words; may be null
  struct identity loader_user; // who runs the loaders that list libraries, if not this process
  bool has_all_files;          // WITH is complete, so no loader is run
  bool lists_libraries;        // also where the outcome does not depend on them, for a report
};

// The values of --code and of --heap, whose TEXT may be null. They exit on a bad one.
enum code_way code_argument(const char *text);
enum heap_way heap_argument(const char *text);

const char *code_way_name(enum code_way way);

// REQUEST with its code, heap and shared as its flags and its option words name them together. If
// no part is named, that is the heap.
struct launch_request with_parts_decided(struct launch_request request);

#endif
