// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_PROC_ENABLED_H
#define HUGEALIGN_PROC_ENABLED_H

// What hugealign-service has enabled for a unit. It is recorded in the unit's drop-in, in a section
// that systemd passes over. So anyone may read it, also while the service is stopped.

#include "runtime/plan/basics.h"

#define UNITS_FOLDER "/etc/systemd/system"
#define DROP_IN_NAME "hugealign.conf"
#define RECORD_HEADING "[X-Hugealign]"

// The companion is the unit that runs beside an enabled service. These two are followed by the name
// of the service, and give the companion's name and that of its folder.
#define COMPANION_PREFIX "hugealign-for-"
#define FOLDER_PREFIX "/run/" COMPANION_PREFIX

// Strings and FILES belong to the innermost scope.
struct enabled {
  const char *code; // as --code takes it
  bool heap, shared;
  bool is_forced;      // by enable --force
  const char *options; // the stub's, or ""
  const char **files;  // those with enough code to be made huge, resolved
  size_t file_count;
};

enum record_state { RECORD_ABSENT, RECORD_READ, RECORD_OF_OTHER_VERSION };

const char *drop_in_path(const char *unit);
const char *companion_path(const char *unit);

// The units and templates that have either of those files. The list ends with null.
const char *const *units_with_our_files(void);

// "getty@.service" for "getty@tty1.service". Null unless UNIT is an instance.
const char *template_of(const char *unit);

// UNIT is a full name. An instance with no drop-in of its own has that of its template.
enum record_state read_enabled(const char *unit, struct enabled *enabled);

// The section, with its heading.
const char *record_text(const struct enabled *enabled);

#endif
