// SPDX-License-Identifier: MIT

#include "family.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/system.h"
#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct link {
  pid_t child, parent;
};

// A line of stat is "PID (NAME) STATE PARENT ...", and the name may have any character. A zombie
// counts, since its other threads may run on.
static pid_t parent_of(pid_t pid) {
  struct scope scope = open_scope();
  const char *rest = strrchr(read_text(format("/proc/%d/stat", pid)), ')');
  pid_t parent = rest && strlen(rest) > 4 ? (pid_t)number_in(rest + 3, 0) : 0;
  close_scope(scope);
  return parent;
}

static void add_children(struct family *family, const struct link *links, size_t count,
                         pid_t parent) {
  for (size_t i = 0; i < count; i++) {
    if (links[i].parent == parent) {
      family->members = with_one_more(family->members, family->count, sizeof *family->members);
      family->members[family->count++] = links[i].child;
      add_children(family, links, count, links[i].child);
    }
  }
}

struct family family_of(pid_t ancestor) {
  struct link *links = NULL;
  size_t count = 0;
  DIR *processes = opendir("/proc");
  for (const struct dirent *entry; processes && (entry = readdir(processes));) {
    pid_t pid = (pid_t)number_in(entry->d_name, 0);
    if (pid && pid != ancestor) {
      links = with_one_more(links, count, sizeof *links);
      links[count++] = (struct link){pid, parent_of(pid)};
    }
  }
  if (processes)
    closedir(processes);
  struct family family = {0};
  add_children(&family, links, count, ancestor);
  free(links);
  return family;
}

static bool ignores(pid_t pid, int signal) {
  struct scope scope = open_scope();
  const char *set = line_value(read_text(format("/proc/%d/status", pid)), "SigIgn:");
  bool is_in_set = set && strtoull(set, NULL, 16) >> (signal - 1) & 1;
  close_scope(scope);
  return is_in_set;
}

struct family family_heeding(pid_t ancestor, int signal) {
  struct family family = family_of(ancestor);
  size_t kept = 0;
  for (size_t i = 0; i < family.count; i++)
    if (!ignores(family.members[i], signal))
      family.members[kept++] = family.members[i];
  return (struct family){family.members, kept};
}

bool is_any_heeding(pid_t ancestor, int signal, const struct family *earlier) {
  struct family left = family_of(ancestor);
  bool is_any = false;
  for (size_t i = 0; i < left.count; i++) {
    is_any |= !ignores(left.members[i], signal);
    for (size_t j = 0; j < earlier->count; j++)
      is_any |= left.members[i] == earlier->members[j];
  }
  free(left.members);
  return is_any;
}

void signal_family(pid_t ancestor, int signal) {
  struct family family = family_of(ancestor);
  for (size_t i = 0; i < family.count; i++)
    kill(family.members[i], signal);
  free(family.members);
}
