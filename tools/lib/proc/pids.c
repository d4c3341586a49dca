// SPDX-License-Identifier: MIT

#include "pids.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "system.h"
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PIDFD_OPEN 434 // on every architecture, from Linux 5.3

int open_pidfd(int pid) {
  return (int)syscall(PIDFD_OPEN, pid, 0);
}

// The second field is the name in parentheses, which may have any character.
uint64_t stat_field(const char *stat, enum stat_field field) {
  const char *at = strrchr(stat, ')');
  for (unsigned number = 2; at && number < field; number++)
    at = strchr(at + 1, ' ');
  return number_in(at, 0);
}

static int parent_of(int pid) {
  struct scope scope = open_scope();
  int parent = (int)stat_field(read_text(format("/proc/%d/stat", pid)), STAT_PARENT);
  close_scope(scope);
  return parent;
}

const char *command_of(int pid) {
  return first_line(read_text(format("/proc/%d/comm", pid)));
}

// 0 unless the parent runs the same program.
static int forking_parent_of(int pid) {
  int parent = parent_of(pid);
  struct stat program;
  bool is_fork = stat(format("/proc/%d/exe", pid), &program) == 0 &&
                 is_same_inode(format("/proc/%d/exe", parent), &program);
  return is_fork ? parent : 0;
}

// PostgreSQL's workers write their titles over the environment that they inherited.
const char *variable_of(int pid, const char *name) {
  for (; pid; pid = forking_parent_of(pid)) {
    const char *environment = read_text(format("/proc/%d/environ", pid));
    if (strchr(environment, '='))
      return line_value(environment, format("%s=", name));
  }
  return NULL;
}

void add_pid(struct pids *pids, int number, bool is_named) {
  if (!is_named && (!number || number == getpid()))
    return;
  for (size_t i = 0; i < pids->count; i++) {
    if (pids->list[i].number == number) {
      pids->list[i].is_named |= is_named;
      return;
    }
  }
  APPEND(pids->list, pids->count, (struct pid){number, is_named});
}

const char *add_named_pids(struct pids *pids, char **arguments) {
  for (; *arguments; arguments++) {
    for (const char *word = strtok(*arguments, ", \t\r\n"); word; word = strtok(NULL, ", \t\r\n")) {
      uint64_t pid;
      const char *rest = parse_digits(word, 10, &pid);
      if (!rest || *rest || pid == 0 || pid > INT_MAX)
        return format("'%s' is not a process id. For a name, use $(pidof NAME)", word);
      add_pid(pids, (int)pid, true);
    }
  }
  return NULL;
}

bool add_all_pids(struct pids *pids) {
  DIR *directory = opendir("/proc");
  if (!directory)
    return false;
  for (const struct dirent *entry; (entry = readdir(directory));)
    add_pid(pids, (int)number_in(entry->d_name, 0), false);
  closedir(directory);
  return true;
}

void add_descendants(struct pids *pids) {
  struct pids all = {0};
  add_all_pids(&all);
  int *parents = allocated(calloc(all.count + 1, sizeof *parents));
  for (size_t i = 0; i < all.count; i++)
    parents[i] = parent_of(all.list[i].number);
  for (size_t known = 0; known < pids->count; known++)
    for (size_t i = 0; i < all.count; i++)
      if (parents[i] == pids->list[known].number)
        add_pid(pids, all.list[i].number, false);
  free(parents);
  free(all.list);
}

static void add_subtree(struct pids *pids, const char *path) {
  char *rest = copy_text(read_text(format("%s/cgroup.procs", path)));
  for (const char *line; (line = strsep(&rest, "\n"));)
    add_pid(pids, (int)number_in(line, 0), false);
  DIR *directory = opendir(path);
  for (const struct dirent *entry; directory && (entry = readdir(directory));)
    if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
        strcmp(entry->d_name, "..") != 0)
      add_subtree(pids, format("%s/%s", path, entry->d_name));
  if (directory)
    closedir(directory);
}

// systemd and /proc/PID/cgroup write a cgroup as "/system.slice/name.service". With version 1 of
// cgroups, systemd has a tree of its own.
const char *add_pids_of_cgroup(struct pids *pids, const char *path) {
  static const char *const roots[] = {"", "/sys/fs/cgroup/", "/sys/fs/cgroup/systemd/"};
  for (size_t i = 0; *path && i < COUNT_OF(roots); i++) {
    if (access(format("%s%s/cgroup.procs", roots[i], path), R_OK) == 0) {
      add_subtree(pids, format("%s%s", roots[i], path));
      return NULL;
    }
  }
  return format("--cgroup: '%s' is no cgroup that can be read, here or in /sys/fs/cgroup. For a "
                "service, give what systemctl show -P ControlGroup NAME prints; for a container, "
                "the path in /proc/PID/cgroup",
                path);
}
