// SPDX-License-Identifier: MIT
//
// Names are left to systemctl, which completes and escapes them, and knows their aliases.

#include "unit.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/child.h"
#include "lib/proc/enabled.h"
#include "lib/proc/system.h"
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#define SUFFIX ".service"

static const char properties[] =
    "--property=Id,LoadState,ActiveState,Transient,ControlGroup,User,"
    "ExecStart,RootDirectory,RootImage,ExecMainStartTimestampMonotonic";

static int run_systemctl(const void *arguments) {
  execvp("systemctl", (char *const *)arguments);
  complain("%s", failure_text("run", "systemctl"));
  return 1;
}

const char *systemctl(const char *const *arguments) {
  return output_of_child(run_systemctl, arguments);
}

const char *unit_property(const struct unit *unit, const char *key) {
  const char *value = line_value(unit->properties, format("%s=", key));
  return value ? value : "";
}

static bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static struct unit show_unit(const char *name) {
  struct unit unit = {.properties = SYSTEMCTL("show", properties, "--", name)};
  if (!unit.properties || !*unit_property(&unit, "Id"))
    die("%s: systemctl cannot show a unit of that name", name);
  unit.name = unit_property(&unit, "Id");
  return unit;
}

// systemctl shows no template, so an instance that nobody uses stands in for it.
static struct unit show_template(const char *name) {
  struct unit unit = show_unit(format("%.*s@hugealign" SUFFIX, (int)strcspn(name, "@"), name));
  unit.name = template_of(unit.name);
  unit.is_template = true;
  return unit;
}

struct unit find_unit(const char *typed) {
  if (!*typed || strpbrk(typed, "*?["))
    die("'%s' is not the name of one service", typed);
  if (access("/run/systemd/system", F_OK) != 0)
    die("systemd does not run this machine. For a huge heap, put this in front of the service's "
        "command: hugealign --");
  const char *at = strchr(typed, '@');
  bool is_template = at && (!at[1] || strcmp(at + 1, SUFFIX) == 0);
  // systemctl would take a number for that of a job.
  bool is_number = !typed[strspn(typed, "0123456789")];
  struct unit unit = is_template ? show_template(typed)
                                 : show_unit(is_number ? format("%s" SUFFIX, typed) : typed);
  if (!ends_with(unit.name, SUFFIX))
    die("%s is not a service", unit.name);
  return unit;
}

void refuse_unknown_unit(const struct unit *unit) {
  if (strcmp(unit_property(unit, "LoadState"), "not-found") == 0)
    die("there is no system service %s. " USER_UNIT_ADVICE, unit->name);
}

static int64_t microseconds(struct timespec time) {
  return time.tv_sec * INT64_C(1000000) + time.tv_nsec / 1000;
}

bool has_started_since(const struct unit *unit, struct timespec time) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  uint64_t start = number_in(unit_property(unit, "ExecMainStartTimestampMonotonic"), 0);
  return (int64_t)(monotonic_ns() / 1000 - start) < microseconds(now) - microseconds(time);
}

// The property reads "{ path=PROGRAM ; argv[]=...".
const char *unit_command(const struct unit *unit) {
  const char *start = strstr(unit_property(unit, "ExecStart"), "path=");
  const char *end = start ? strstr(start, " ; argv[]=") : NULL;
  if (!end)
    return NULL;
  start += strlen("path=");
  return format("%.*s", (int)(end - start), start);
}

const struct unit *instances_of(const struct unit *unit) {
  if (!unit->is_template)
    return scoped(duplicate(unit, sizeof *unit, sizeof *unit));
  // In a pattern, a backslash of the name would escape what follows it.
  const char *listing = SYSTEMCTL("list-units", "--plain", "--no-legend", "--full",
                                  "--state=active,activating,reloading", "--", "*@*.service");
  if (!listing)
    die("systemctl cannot list the instances of %s", unit->name);
  struct unit *instances = NULL;
  size_t count = 0;
  char *rest = copy_text(listing);
  for (char *line; (line = strsep(&rest, "\n"));) {
    const char *name = strsep(&line, " "), *template = template_of(name);
    if (template && strcmp(template, unit->name) == 0) {
      instances = with_one_more(instances, count, sizeof *instances);
      instances[count++] = show_unit(name);
    }
  }
  return scoped(with_one_more(instances, count, sizeof *instances));
}

// A line is "NUMBER:CONTROLLERS:PATH", in either version of cgroups.
static bool is_in_cgroup(int pid, const char *cgroup) {
  struct scope scope = open_scope();
  const char *lines = read_text(format("/proc/%d/cgroup", pid));
  bool is_in = strstr(lines, format(":%s\n", cgroup)) || strstr(lines, format(":%s/", cgroup));
  close_scope(scope);
  return is_in;
}

const int *processes_of(const struct unit *unit) {
  const char *cgroup = unit_property(unit, "ControlGroup");
  int *pids = NULL;
  size_t count = 0;
  DIR *processes = *cgroup ? opendir("/proc") : NULL;
  for (const struct dirent *entry; processes && (entry = readdir(processes));) {
    int pid = (int)number_in(entry->d_name, 0);
    if (pid && is_in_cgroup(pid, cgroup)) {
      pids = with_one_more(pids, count, sizeof *pids);
      pids[count++] = pid;
    }
  }
  if (processes)
    closedir(processes);
  return scoped(with_one_more(pids, count, sizeof *pids));
}
