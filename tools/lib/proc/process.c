// SPDX-License-Identifier: MIT

#include "process.h"

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "runtime/plan/linux.h"
#include "system.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel writes a newline in a path as \012.
static char *unescaped(const char *path) {
  char *copy = allocated(strndup(path, strcspn(path, "\n")));
  for (char *at = copy; (at = strstr(at, "\\012"));) {
    *at++ = '\n';
    memmove(at, at + 3, strlen(at + 3) + 1);
  }
  return copy;
}

static void parse_extras(const char *line, struct mapping_extras *extras) {
  const char *flags = after_prefix(line, "vmflags:");
  if (flags) {
    extras->advised = strstr(flags, " hg");
    extras->refused = strstr(flags, " nh");
  }
  extras->lazily_freed |= bytes_under(line, "lazyfree:") != 0;
  extras->proportional += bytes_under(line, "pss:");
}

bool read_smaps(FILE *smaps, struct process *process) {
  char *line = NULL;
  size_t capacity = 0;
  struct mapping *current = NULL, parsed;
  while (getline(&line, &capacity, smaps) > 0) {
    if (isupper((unsigned char)*line)) {
      if (current) {
        parse_mapping_detail(line, current);
        parse_resident(line, current);
        parse_extras(line, &process->extras[process->mapping_count - 1]);
      }
      continue;
    }
    // A process that changes its mappings between two reads can have one listed again.
    size_t count = process->mapping_count;
    current = NULL;
    if (!parse_mapping(line, &parsed) ||
        (count && parsed.range.start < process->mappings[count - 1].range.end))
      continue;
    parsed.path = unescaped(parsed.path);
    process->mappings = with_one_more(process->mappings, count, sizeof parsed);
    process->extras = with_one_more(process->extras, count, sizeof *process->extras);
    current = &process->mappings[process->mapping_count++];
    *current = parsed;
  }
  free(line);
  return !ferror(smaps);
}

static bool lies_above_a_guard(const struct process *process, size_t index) {
  const struct mapping *m = &process->mappings[index];
  return index && !m[-1].access && m[-1].range.end == m->range.start;
}

// The kernel does not say which mappings are stacks, and a guard below proves nothing: .NET's heap
// has such gaps too. But glibc keeps each thread's robust list at the top of its stack. A stack
// that it has mapped lies above a guard, or has the MADV_NOHUGEPAGE that MAP_STACK sets from
// Linux 6.7.
static void find_stacks(struct process *process) {
  DIR *threads = opendir(format("/proc/%d/task", process->pid));
  for (const struct dirent *entry; threads && (entry = readdir(threads));) {
    int thread = (int)number_in(entry->d_name, process->pid);
    uintptr_t list, size;
    if (thread == process->pid || syscall(SYS_get_robust_list, thread, &list, &size) != 0)
      continue;
    size_t i = mapping_from(process, list);
    if (i < process->mapping_count && range_has(process->mappings[i].range, list) &&
        (process->extras[i].refused || lies_above_a_guard(process, i)))
      process->extras[i].stacks_end =
          max_u64(process->extras[i].stacks_end, align_up(list, base_page_size()));
  }
  if (threads)
    closedir(threads);
}

const char *open_process(int pid, struct process *process) {
  *process = (struct process){.pid = pid, .pagemap_fd = -1};
  FILE *smaps = fopen(format("/proc/%d/smaps", pid), "re");
  bool complete = smaps && read_smaps(smaps, process);
  int error = errno;
  if (smaps)
    fclose(smaps);
  process->is_closed = !complete && error == EACCES;
  if (process->is_closed)
    return "permission denied. Run as its user, or as root if it is setuid or not dumpable";
  if (!complete && error == ENOENT)
    return access("/proc/self", F_OK) == 0 ? "no such process" : "/proc is not mounted";
  if (!complete && error != ESRCH)
    return format("cannot read its mappings: %s", strerror(error));
  // The listing just ends early if the process does.
  if (!process->mapping_count || !number_in(read_text(format("/proc/%d/statm", pid)), 0))
    return "it has exited, or is a kernel thread";
  process->pagemap_fd = open(format("/proc/%d/pagemap", pid), O_RDONLY | O_CLOEXEC);
  find_stacks(process);
  return NULL;
}

void close_process(struct process *process) {
  for (size_t i = 0; i < process->mapping_count; i++)
    free((char *)process->mappings[i].path);
  free(process->mappings);
  free(process->extras);
  if (process->pagemap_fd >= 0)
    close(process->pagemap_fd);
}

bool has_disabled_thp(int pid) {
  return !number_in(line_value(read_text(format("/proc/%d/status", pid)), "THP_enabled:"), 1);
}

size_t mapping_from(const struct process *process, uint64_t address) {
  size_t low = 0, high = process->mapping_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (process->mappings[middle].range.end > address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

uint64_t own_huge_bytes_at(uint64_t address) {
  struct process self = {.pagemap_fd = -1};
  FILE *smaps = fopen("/proc/self/smaps", "re");
  if (!smaps)
    return 0;
  read_smaps(smaps, &self);
  fclose(smaps);
  size_t index = mapping_from(&self, address);
  uint64_t huge = index < self.mapping_count ? self.mappings[index].huge : 0;
  close_process(&self);
  return huge;
}

enum answer scan_for_huge(const struct process *process, struct range range) {
  struct scan_region found = {0};
  struct scan_request request = huge_scan(range, &found);
  if (syscall(SYS_ioctl, process->pagemap_fd, SCAN_IOCTL, &request) < 0)
    return UNKNOWN;
  return range_covers(found.range, range) ? YES : NO;
}

struct page_counts count_pages(const struct process *process, struct range range) {
  struct page_counts counts = {.total = range_size(range) / base_page_size()};
  uint64_t *entries = allocated(calloc(counts.total + 1, sizeof *entries));
  ssize_t size = (ssize_t)(counts.total * sizeof *entries);
  counts.known = pread(process->pagemap_fd, entries, size,
                       (off_t)(range.start / base_page_size() * sizeof *entries)) == size;
  for (uint64_t i = 0; i < counts.total; i++) {
    counts.present += (entries[i] & PAGEMAP_PRESENT) != 0;
    counts.modified += entry_is_modified(entries[i]);
  }
  free(entries);
  return counts;
}

struct data_uses data_uses_of(const struct process *process) {
  struct data_uses uses = {0};
  for (size_t i = 0; i < process->mapping_count; i++)
    count_data(&uses, &process->mappings[i]);
  return uses;
}
