// SPDX-License-Identifier: MIT
//
// Names are left to systemctl, which completes and escapes them, and knows their aliases. Its
// "show" is the interface for programs, and works without D-Bus. It gives a structure only as
// prose, so that is asked for on the bus.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/child.h"
#include "lib/proc/system.h"
#include "service.h"
#include <jansson.h>
#include <string.h>
#include <unistd.h>

#define SUFFIX ".service"

static int run_program(const void *arguments) {
  char *const *words = arguments;
  execvp(*words, words);
  complain("%s", failure_text("run", *words));
  return 1;
}

const char *output_of(const char *const *arguments) {
  return output_of_child(run_program, arguments);
}

bool has_systemd(void) {
  return access("/run/systemd/system", F_OK) == 0;
}

void reload_systemd(void) {
  if (has_systemd() && !SYSTEMCTL("daemon-reload"))
    die("the files are changed, but systemd does not know. Run systemctl daemon-reload");
}

const char *property(const struct service *service, const char *key) {
  const char *value = line_value(service->properties, format("%s=", key));
  return value ? value : "";
}

bool property_is(const struct service *service, const char *key, const char *value) {
  return strcmp(property(service, key), value) == 0;
}

struct service show_unit(const char *name) {
  struct service service = {.properties = SYSTEMCTL("show", "--", name)};
  if (!service.properties || !*property(&service, "Id"))
    die("%s: systemctl cannot show a unit of that name", name);
  service.name = property(&service, "Id");
  return service;
}

// systemctl shows no template, so an instance that nobody uses stands in for it.
static struct service show_template(const char *name) {
  struct service service =
      show_unit(format("%.*s@hugealign" SUFFIX, (int)strcspn(name, "@"), name));
  service.name = template_of(service.name);
  service.is_template = true;
  return service;
}

struct service find_service(const char *typed) {
  if (!*typed || strpbrk(typed, "*?["))
    die("'%s' is not the name of one service", typed);
  if (!has_systemd())
    die("systemd does not run this machine. Use hugealign-collapse --watch --children PID");
  const char *at = strchr(typed, '@');
  bool is_template = at && (!at[1] || strcmp(at + 1, SUFFIX) == 0);
  // systemctl would take a number for that of a job.
  bool is_number = !typed[strspn(typed, "0123456789")];
  struct service service = is_template ? show_template(typed)
                                       : show_unit(is_number ? format("%s" SUFFIX, typed) : typed);
  if (strcmp(strrchr(service.name, '.'), SUFFIX) != 0)
    die("%s is not a service", service.name);
  return service;
}

void refuse_unknown_service(const struct service *service) {
  if (property_is(service, "LoadState", "not-found"))
    die("there is no system service %s. " USER_UNIT_ADVICE, service->name);
}

bool has_started_since(const struct service *service, struct timespec time) {
  int64_t now = (int64_t)(clock_ns(CLOCK_REALTIME) / 1000);
  int64_t then = time.tv_sec * INT64_C(1000000) + time.tv_nsec / 1000;
  uint64_t start = number_in(property(service, "ExecMainStartTimestampMonotonic"), 0);
  return (int64_t)(monotonic_ns() / 1000 - start) < now - then;
}

const char *program_started_by(const struct service *service) {
  const char *object = format("/org/freedesktop/systemd1/unit/%s",
                              encoded(property(service, "Id"), ":_.\\@-", "_%02x"));
  const char *answer = output_of(
      (const char *const[]){"busctl", "--json=short", "get-property", "org.freedesktop.systemd1",
                            object, "org.freedesktop.systemd1.Service", "ExecStart", NULL});
  json_t *commands = json_loads(answer ? answer : "", JSON_DECODE_INT_AS_REAL, NULL);
  const char *path = NULL;
  json_unpack(commands, "{s:[[s]]}", "data", &path);
  path = path ? copy_text(path) : NULL;
  json_decref(commands);
  return path;
}

const struct service *instances_of(const struct service *service) {
  if (!service->is_template)
    return scoped(duplicate(service, sizeof *service, sizeof *service));
  // In a pattern, a backslash of the name would escape what follows it.
  const char *names = SYSTEMCTL("show", "--value", "--property=Id", "--", ("*@*" SUFFIX));
  if (!names)
    die("systemctl cannot list the instances of %s", service->name);
  struct service *instances = NULL;
  size_t count = 0;
  char *rest = copy_text(names);
  for (const char *name; (name = strsep(&rest, "\n"));) {
    if (template_of(name) && strcmp(template_of(name), service->name) == 0) {
      instances = with_one_more(instances, count, sizeof *instances);
      instances[count] = show_unit(name);
      count += !property_is(&instances[count], "ActiveState", "inactive");
    }
  }
  return scoped(with_one_more(instances, count, sizeof *instances));
}

struct pids processes_of(const struct service *service) {
  struct pids pids = {0};
  add_pids_of_cgroup(&pids, property(service, "ControlGroup"));
  if (pids.list)
    scoped(pids.list);
  return pids;
}
