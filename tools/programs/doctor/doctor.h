// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_DOCTOR_DOCTOR_H
#define HUGEALIGN_DOCTOR_DOCTOR_H

#include "lib/base/cause.h"
#include "lib/elf/facts.h"
#include "lib/proc/system.h"
#include "trial.h"
#include <sys/utsname.h>

// What the file method is tried on: the user's file, or else a scratch file.
struct subject {
  const char *path;         // the user's file, or null
  struct elf_file file;     // open if PATH is set
  int fd;                   // negative if there is nothing to try it on
  const char *scratch_path; // to be removed after the trial, in which the stub opens it by name
  uint64_t offset;
  const char *place; // for messages
  const char *filesystem;
};

// The topic of a diagnosis is a method, a flag of the launcher, or GENERAL for a warning.
enum { STAGING = METHOD_COUNT, HEAP, SHARED, GENERAL };

struct diagnosis {
  unsigned topic;
  struct cause cause;
  const char *command; // carries out the remedy; may be null
};

struct examination {
  struct subject subject;
  struct utsname system;
  uint64_t thp_size, hugetlb_size;
  struct pool pools[8];
  size_t pool_count;
  uint64_t copy_bytes;   // what a copy of the file's eligible code takes
  uint64_t pages_needed; // of HUGETLB_SIZE
  struct trial trials[METHOD_COUNT];
  bool may_stage; // any file, here
  // Speeds against the same work on small pages. 0 if it could not be measured.
  double data_speed, packed_speed, code_speed;
  struct diagnosis diagnoses[32];
  size_t diagnosis_count;
};

// Exits if PATH, which may be null, is no program or library.
void open_subject(const char *path, uint64_t page_size, struct subject *subject);

// The FIEMAP_EXTENT flags that any part of the tried window has.
uint32_t extent_flags(const struct subject *subject);

// Records CAUSE, if there is one, and returns whether there is.
bool diagnose(struct examination *e, unsigned topic, struct cause cause, const char *command);

// The same where the remedy is to write VALUE to the setting at PATH. A container cannot.
bool diagnose_setting(struct examination *e, unsigned topic, struct cause cause, const char *value,
                      const char *path);

bool has_diagnosis(const struct examination *e, unsigned topic);

// One huge page's worth of memory, on the pages that are asked for as smaps confirms, or null.
char *map_window(bool huge);

void examine_launcher(struct examination *e);
void find_causes(struct examination *e);
void examine_loader(struct examination *e);
void probe_speed(struct examination *e);
void find_warnings(struct examination *e);

void print_text(const struct examination *e);
void print_as_json(const struct examination *e);

#endif
