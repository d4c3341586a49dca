// SPDX-License-Identifier: MIT

#include "pids.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/mounts.h"
#include "lib/proc/system.h"
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *command_of(int pid) {
  return first_line(read_text(format("/proc/%d/comm", pid)));
}

// 0 unless the parent runs the same program.
static int forking_parent_of(int pid) {
  int parent = (int)number_in(line_value(read_text(format("/proc/%d/status", pid)), "PPid:"), 0);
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

// A watcher is in the cgroup of the service that it watches, and has nothing to be huge.
static bool is_ours(int pid) {
  return pid == getpid() || strcmp(command_of(pid), WATCHER_NAME) == 0;
}

static void add_pid(struct pids *pids, uint64_t number, bool is_named) {
  if (!is_named && (!number || is_ours((int)number)))
    return;
  for (size_t i = 0; i < pids->count; i++)
    if (pids->list[i].number == (int)number)
      return;
  pids->list = with_one_more(pids->list, pids->count, sizeof *pids->list);
  pids->list[pids->count++] = (struct pid){(int)number, is_named};
}

void add_named_pids(struct pids *pids, char *text) {
  for (const char *word = strtok(text, ", \t\r\n"); word; word = strtok(NULL, ", \t\r\n")) {
    uint64_t pid;
    const char *rest = parse_digits(word, 10, &pid);
    if (!rest || *rest || pid == 0 || pid > INT_MAX)
      die_of_misuse("'%s' is not a process id. For a name, use $(pidof NAME)", word);
    add_pid(pids, pid, true);
  }
}

void add_all_pids(struct pids *pids) {
  DIR *directory = opendir("/proc");
  if (!directory)
    die("%s", failure_text("read", "/proc"));
  for (const struct dirent *entry; (entry = readdir(directory));)
    add_pid(pids, number_in(entry->d_name, 0), false);
  closedir(directory);
}

static void add_subtree(struct pids *pids, const char *path) {
  char *rest = copy_text(read_text(format("%s/cgroup.procs", path)));
  for (const char *line; (line = strsep(&rest, "\n"));)
    add_pid(pids, number_in(line, 0), false);
  DIR *directory = opendir(path);
  for (const struct dirent *entry; directory && (entry = readdir(directory));)
    if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
        strcmp(entry->d_name, "..") != 0)
      add_subtree(pids, format("%s/%s", path, entry->d_name));
  if (directory)
    closedir(directory);
}

// systemd and /proc/PID/cgroup write a cgroup as "/system.slice/name.service".
bool add_pids_of_cgroup(struct pids *pids, const char *path) {
  const char *places[] = {path, format("/sys/fs/cgroup/%s", path)};
  for (size_t i = 0; *path && i < COUNT_OF(places); i++) {
    if (access(format("%s/cgroup.procs", places[i]), R_OK) == 0) {
      add_subtree(pids, places[i]);
      return true;
    }
  }
  return false;
}
