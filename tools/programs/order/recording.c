// SPDX-License-Identifier: MIT
//
// From perf's samples to functions. perf reads its own format, but is not asked for names. It looks
// a file up by its path and reads it by offset, and under --tmpfs the file at that path had other
// offsets. So it lists the mappings and the sampled addresses, and we do the rest.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "order.h"
#include "perf_data.h"
#include "recorded_build.h"
#include "run_perf.h"
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// Code of our file in a process. A child starts with its parent's chain, and shares it.
struct placement {
  struct range range;
  uint64_t bias;
  const struct placement *older;
};

struct process {
  int pid;
  const struct placement *newest;
};

struct reading {
  struct profile *profile;
  struct recorded_build build;
  void *processes, *other_files; // trees of tsearch()
};

static int by_pid(const void *first, const void *second) {
  const struct process *a = first, *b = second;
  return (a->pid > b->pid) - (a->pid < b->pid);
}

static struct process *process_of(struct reading *reading, int pid) {
  struct process key = {pid, NULL}, **found = tfind(&key, &reading->processes, by_pid);
  if (!found)
    found = allocated(tsearch(duplicate(&key, sizeof key, 0), &reading->processes, by_pid));
  return *found;
}

static const GElf_Phdr *code_mapped_from(const GElf_Phdr *phdrs, size_t count, uint64_t offset) {
  for (const GElf_Phdr *p = phdrs; p < phdrs + count; p++)
    if (is_code(p) && align_down(p->p_offset, base_page_size()) == offset)
      return p;
  return NULL;
}

// A loader maps a segment from its start, and that offset tells the original from a staged copy.
// Only a stub maps from elsewhere, in a file whose offsets need no change.
static uint64_t address_of_offset(const struct profile *profile, uint64_t offset) {
  const struct elf_file *file = &profile->file;
  const struct draft *copy = &profile->realigned.draft;
  const GElf_Phdr *p = code_mapped_from(file->phdrs, file->phdr_count, offset);
  if (!p)
    p = code_mapped_from(copy->phdrs, copy->ehdr.e_phnum, offset);
  for (size_t i = 0; !p && i < file->phdr_count; i++)
    if (is_code(&file->phdrs[i]) && offset < file->phdrs[i].p_offset + file->phdrs[i].p_filesz)
      p = &file->phdrs[i];
  return p ? offset - p->p_offset + p->p_vaddr : offset;
}

// NOLINTBEGIN(cert-err34-c): perf prints these numbers, and they fit

// "PID/TID: [START(SIZE) @ OFFSET IDENTITY]: r-xp PATH"
static void take_mapping(struct reading *reading, const char *text) {
  int pid, identity = 0;
  uint64_t start, size, offset;
  const char *path = strstr(text, "]: ");
  if (!path || !(path = strchr(path, '/')) || !is_our_path(&reading->build, path) ||
      sscanf(text, "%*s %d/%*d: [%" SCNx64 "(%" SCNx64 ") @ %" SCNx64 " %n", &pid, &start, &size,
             &offset, &identity) != 4)
    return;
  confirm_mapping(&reading->build, path, text + identity);
  struct process *process = process_of(reading, pid);
  struct placement placement = {
      range_at(start, size), start - address_of_offset(reading->profile, offset), process->newest};
  process->newest = scoped(duplicate(&placement, sizeof placement, 0));
}

static void take_fork(struct reading *reading, const char *text) {
  int child, parent;
  if (sscanf(text, "PERF_RECORD_FORK(%d:%*d):(%d:", &child, &parent) != 2)
    return;
  const struct placement *inherited = process_of(reading, parent)->newest;
  process_of(reading, child)->newest = inherited;
}

// NOLINTEND(cert-err34-c)

static void count_our_sample(struct profile *profile, uint64_t address) {
  size_t index = function_at(&profile->functions, address);
  profile->samples++;
  // The stub runs once, so that a sample in it is chance, and no linker can move its functions.
  if (index < profile->functions.count && !profile->functions.list[index].is_ours) {
    profile->samples_in[index]++;
    profile->listable_samples++;
  }
}

static int by_path(const void *a, const void *b) {
  return strcmp(((const struct other_file *)a)->path, ((const struct other_file *)b)->path);
}

static void count_other_sample(struct reading *reading, const char *path) {
  struct profile *profile = reading->profile;
  struct other_file *file = allocated(calloc(1, sizeof *file + strlen(path) + 1));
  memcpy(file->path, path, strlen(path) + 1);
  struct other_file **found = allocated(tsearch(file, &reading->other_files, by_path));
  (*found)->samples++;
  profile->other_samples++;
  if (*found != file) {
    free(file);
    return;
  }
  profile->other_files =
      with_one_more(profile->other_files, profile->other_file_count, sizeof(struct other_file *));
  profile->other_files[profile->other_file_count++] = file;
}

// "ADDRESS (PATH)". A copy that the stub has made is where the file was.
static void take_sample(struct reading *reading, int pid, char *text) {
  char *path;
  uint64_t address = strtoull(text, &path, 16);
  if (path == text || strncmp(path, " (", 2) != 0)
    return;
  path[strlen(path) - 1] = '\0';
  path += 2;
  if (is_our_path(&reading->build, path) || after_prefix(path, "/memfd:hugealign:")) {
    for (const struct placement *p = process_of(reading, pid)->newest; p; p = p->older) {
      if (range_has(p->range, address)) {
        count_our_sample(reading->profile, address - p->bias);
        return;
      }
    }
  }
  count_other_sample(reading, path);
}

static void take_line(void *reading, char *line) {
  int pid = (int)strtol(line, &line, 10);
  line += strspn(line, " ");
  if (after_prefix(line, "perf_record_mmap"))
    take_mapping(reading, line);
  else if (after_prefix(line, "perf_record_fork"))
    take_fork(reading, line);
  else
    take_sample(reading, pid, line);
}

static void read_recording(struct reading *reading, const char *path) {
  struct scope scope = open_scope();
  reading->build = find_recorded_build(reading->profile, path);
  run_perf((const char *[]){"perf", "script", "-i", path, "-F", "pid,ip,dso", "--hide-call-graph",
                            "--show-mmap-events", "--show-task-events", NULL},
           take_line, reading);
  tdestroy(reading->processes, free);
  reading->processes = NULL;
  free(reading->build.files);
  close_scope(scope);
}

static int by_samples(const void *first, const void *second) {
  const struct other_file *a = *(struct other_file *const *)first,
                          *b = *(struct other_file *const *)second;
  return a->samples != b->samples ? (a->samples < b->samples ? 1 : -1) : by_path(a, b);
}

static void keep(void *file) {
  (void)file;
}

void read_recordings(struct profile *profile, char *const *paths, size_t count) {
  struct reading reading = {.profile = profile};
  for (size_t i = 0; i < count; i++)
    read_recording(&reading, paths[i]);
  tdestroy(reading.other_files, keep);
  if (profile->other_files)
    qsort(profile->other_files, profile->other_file_count, sizeof(struct other_file *), by_samples);
}
