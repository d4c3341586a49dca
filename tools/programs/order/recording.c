// SPDX-License-Identifier: MIT
//
// From perf's samples to functions. perf reads its own format, but is not asked for names. It looks
// a file up by its path and reads it by offset, and under --tmpfs the file at that path had other
// offsets. So it lists the mappings and the sampled addresses, and we do the rest.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/child.h"
#include "lib/proc/system.h"
#include "order.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Code of our file in one process.
struct placement {
  int pid;
  struct range range;
  uint64_t bias;
};

struct reading {
  struct profile *profile;
  const char *paths; // under which the recording has our file, each between newlines
  struct placement *placements;
  size_t count;
};

static int run_perf(const void *words) {
  execvp("perf", (char *const *)words);
  complain("%s. It is in the package linux-perf, or perf", failure_text("run", "perf"));
  return 1;
}

static char *ask_perf(const char *recording, const char *const *words) {
  const char *answer = output_of_child(run_perf, words);
  if (!answer)
    die("%s: perf %s cannot read it", recording, words[1]);
  return (char *)answer;
}

static bool is_our_id(const struct profile *profile, const char *id) {
  const char *ids[] = {profile->realigned.old_build_id, profile->realigned.new_build_id};
  // perf keeps 20 bytes, and pads a shorter id.
  for (size_t i = 0; i < COUNT_OF(ids); i++)
    if (ids[i] && strncmp(id, ids[i], min_u64(strlen(ids[i]), 40)) == 0)
      return true;
  return false;
}

// A line is "ID PATH", with blanks for an id that is not known.
static const char *find_paths(const struct profile *profile, const char *recording) {
  const char *paths = "\n", *other_build = NULL;
  char *rest =
      ask_perf(recording, (const char *[]){"perf", "buildid-list", "-H", "-i", recording, NULL});
  for (const char *line; (line = strsep(&rest, "\n"));) {
    const char *path = strchr(line, '/');
    bool has_our_name = path && strcmp(basename(path), basename(profile->path)) == 0;
    if (path && (is_our_id(profile, line) || (has_our_name && *line == ' ')))
      paths = format("%s%s\n", paths, path);
    else if (has_our_name)
      other_build = line;
  }
  if (!paths[1] && other_build)
    die("%s is a recording of another build (%s). Name that file, or record this one", recording,
        other_build);
  if (!paths[1])
    die("%s has no samples in %s. Record it with: perf record -e cpu-clock -- COMMAND", recording,
        profile->path);
  return paths;
}

static bool is_our_path(const struct reading *reading, const char *path, size_t length) {
  for (const char *at = reading->paths + 1; *at; at = strchr(at, '\n') + 1)
    if (strncmp(at, path, length) == 0 && at[length] == '\n')
      return true;
  return false;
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

static void add_placement(struct reading *reading, struct placement placement) {
  reading->placements = with_one_more(reading->placements, reading->count, sizeof placement);
  reading->placements[reading->count++] = placement;
}

// NOLINTBEGIN(cert-err34-c): perf prints these numbers, and they fit

// "PID/TID: [START(SIZE) @ OFFSET ...]: r-xp PATH"
static void take_mapping(struct reading *reading, const char *text) {
  int pid;
  uint64_t start, size, offset;
  const char *path = strstr(text, "]: ");
  if (path && (path = strchr(path, '/')) && is_our_path(reading, path, strlen(path)) &&
      sscanf(text, "%*s %d/%*d: [%" SCNx64 "(%" SCNx64 ") @ %" SCNx64, &pid, &start, &size,
             &offset) == 4)
    add_placement(reading, (struct placement){pid, range_at(start, size),
                                              start - address_of_offset(reading->profile, offset)});
}

static void take_fork(struct reading *reading, const char *text) {
  int child, parent;
  if (sscanf(text, "PERF_RECORD_FORK(%d:%*d):(%d:", &child, &parent) != 2 || child == parent)
    return;
  for (size_t i = 0, count = reading->count; i < count; i++)
    if (reading->placements[i].pid == parent)
      add_placement(reading, (struct placement){child, reading->placements[i].range,
                                                reading->placements[i].bias});
}

// NOLINTEND(cert-err34-c)

// "ADDRESS (PATH)". A copy that the stub has made is where the file was.
static void take_sample(struct reading *reading, int pid, const char *text) {
  char *path;
  uint64_t address = strtoull(text, &path, 16);
  if (strlen(path) < 4 ||
      (!is_our_path(reading, path + 2, strlen(path) - 3) && !strstr(path, "(/memfd:hugealign:")))
    return;
  struct profile *profile = reading->profile;
  for (size_t i = reading->count; i--;) {
    const struct placement *placement = &reading->placements[i];
    if (placement->pid == pid && range_has(placement->range, address)) {
      profile->is_hot[function_at(&profile->functions, address - placement->bias)] = true;
      profile->samples++;
      return;
    }
  }
}

void add_recording(struct profile *profile, const char *path) {
  if (access(path, R_OK) != 0)
    die("%s", failure_text("read", path));
  struct scope scope = open_scope();
  struct reading reading = {profile, find_paths(profile, path), NULL, 0};
  char *rest = ask_perf(path, (const char *[]){"perf", "script", "-i", path, "-F", "pid,ip,dso",
                                               "--hide-call-graph", "--show-mmap-events",
                                               "--show-task-events", NULL});
  for (char *line; (line = strsep(&rest, "\n"));) {
    int pid = (int)strtol(line, &line, 10);
    line += strspn(line, " ");
    if (after_prefix(line, "perf_record_mmap"))
      take_mapping(&reading, line);
    else if (after_prefix(line, "perf_record_fork"))
      take_fork(&reading, line);
    else
      take_sample(&reading, pid, line);
  }
  free(reading.placements);
  close_scope(scope);
}
