// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_CHECK_WALK_H
#define HUGEALIGN_CHECK_WALK_H

#include "report.h"

struct scan {
  struct policy policy;
  struct presentation presentation;
  const struct reporter *reporter;
  uint64_t min_text;
  int skips_static; // set by getopt
  const char **excludes;
  size_t exclude_count;

  size_t root_length; // of the named directory that is being scanned
  struct totals totals;
  bool found_a_subject; // as opposed to nothing but skipped files and small helpers
  bool named_a_foreign_file;
  void *seen; // a tsearch tree that tells which files and directories have had their turn
};

// Judges the file at PATH, or the files below it.
void scan_path(struct scan *scan, const char *path);
void end_scan(struct scan *scan);

#endif
