// SPDX-License-Identifier: MIT
//
// From perf's samples to functions. perf reads its own format, but is not asked for names. It looks
// a file up by its path and reads it by offset, and under --tmpfs the file at that path had other
// offsets. So it lists the mappings and the sampled addresses, and we do the rest.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/system.h"
#include "order.h"
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define PID_MAX_LIMIT (4 << 20) // the kernel's

// Code of our file in a process. A child starts with its parent's chain, and shares it.
struct placement {
  struct range range;
  uint64_t bias;
  const struct placement *older;
};

struct reading {
  struct profile *profile;
  struct recorded_build build;
  const struct placement **newest; // by process id
};

static const struct placement **newest_of(struct reading *reading, int pid) {
  return &reading->newest[min_u64((unsigned)pid, PID_MAX_LIMIT)];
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
  if (!path || !(path = strchr(path, '/')) || !our_file_at(&reading->build, path) ||
      sscanf(text, "%*s %d/%*d: [%" SCNx64 "(%" SCNx64 ") @ %" SCNx64 " %n", &pid, &start, &size,
             &offset, &identity) != 4)
    return;
  confirm_mapping(&reading->build, path, text + identity);
  const struct placement **newest = newest_of(reading, pid);
  struct placement placement = {range_at(start, size),
                                start - address_of_offset(reading->profile, offset), *newest};
  *newest = scoped(duplicate(&placement, sizeof placement, 0));
}

static void take_fork(struct reading *reading, const char *text) {
  int child, parent;
  if (sscanf(text, "PERF_RECORD_FORK(%d:%*d):(%d:", &child, &parent) == 2)
    *newest_of(reading, child) = *newest_of(reading, parent);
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
  return strcmp(((const struct tally *)a)->name, ((const struct tally *)b)->name);
}

static void count_other_sample(struct profile *profile, const char *path) {
  struct ranking *files = &profile->other_files;
  struct tally **found = tfind(&(struct tally){0, path}, &profile->other_file_tree, by_path);
  if (!found) {
    struct tally *file = duplicate(&(struct tally){0, allocated(strdup(path))}, sizeof *file, 0);
    found = allocated(tsearch(file, &profile->other_file_tree, by_path));
    files->list = with_one_more(files->list, files->count, sizeof(struct tally *));
    files->list[files->count++] = file;
  }
  (*found)->samples++;
  files->samples++;
}

// "ADDRESS (PATH)". A copy that the stub has made is where the file was.
static void take_sample(struct reading *reading, int pid, char *text) {
  char *path;
  uint64_t address = strtoull(text, &path, 16);
  if (path == text || strncmp(path, " (", 2) != 0)
    return;
  path[strlen(path) - 1] = '\0';
  path += 2;
  if (our_file_at(&reading->build, path) || after_prefix(path, "/memfd:hugealign:")) {
    for (const struct placement *p = *newest_of(reading, pid); p; p = p->older) {
      if (range_has(p->range, address)) {
        count_our_sample(reading->profile, address - p->bias);
        return;
      }
    }
  }
  count_other_sample(reading->profile, path);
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

void read_recording(struct profile *profile, const char *path) {
  struct scope scope = open_scope();
  struct reading reading = {profile, find_recorded_build(profile, path),
                            scoped(calloc(PID_MAX_LIMIT + 1, sizeof(struct placement *)))};
  run_perf((const char *[]){"perf", "script", "-i", path, "-F", "pid,ip,dso", "--hide-call-graph",
                            "--show-mmap-events", "--show-task-events", NULL},
           take_line, &reading);
  free(reading.build.files);
  close_scope(scope);
}
