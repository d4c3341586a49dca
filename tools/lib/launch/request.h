// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_LAUNCH_REQUEST_H
#define HUGEALIGN_LAUNCH_REQUEST_H

// What a user asks of the launcher.

#include <stdbool.h>
#include <stddef.h>

enum code_way { CODE_PRELOAD, CODE_TMPFS, CODE_NONE };
enum heap_way { HEAP_NONE, HEAP_ALL, HEAP_MALLOC };

struct launch_request {
  const char *command; // as typed; null to plan for the machine and the files of WITH alone
  enum code_way code;
  enum heap_way heap;
  bool shared;
  const char **with; // further programs and libraries to stage, as typed
  size_t with_count;
  const char *words;    // the stub's options; may be null
  bool lists_libraries; // also where the outcome does not depend on them, for a report
};

// The values of --code and of --heap, whose TEXT may be null. They exit on a bad one.
enum code_way code_argument(const char *text);
enum heap_way heap_argument(const char *text);

const char *code_way_name(enum code_way way);

// The flags of hugealign-run that make REQUEST, quoted for a shell, without the command.
const char *flags_of(const struct launch_request *request);

#endif
