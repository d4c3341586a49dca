// SPDX-License-Identifier: MIT
//
// enable: writes a service's two files and starts its companion. The service itself runs on.

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/inspect/inspection.h"
#include "service.h"
#include <limits.h>
#include <string.h>

// Less shared memory or code than this is not worth a restart and a mount namespace.
#define NOTABLE_BYTES (4 << 20)

#define HINT                                                                                       \
  "It has %s of %s on small pages. To get that too, with a restart:\n  hugealign-service enable "  \
  "--heap %s %s\n"

// Debian's postgresql.service runs nothing. The servers are units that are part of it.
static void refuse_wrapper(const struct service *service) {
  const char *parts = "";
  char *rest = copy_text(property(service, "ConsistsOf"));
  for (const char *part; (part = strsep(&rest, " "));)
    if (!after_prefix(part, COMPANION_PREFIX))
      parts = joined(parts, " ", part);
  if (*parts && property_is(service, "Type", "oneshot") && !processes_of(service).count)
    die("%s runs no server of its own. Enable its parts: %s", service->name, parts);
}

static void refuse_unfit_unit(const struct service *service, const struct enabled *wanted) {
  refuse_unknown_service(service);
  if (!property_is(service, "LoadState", "loaded"))
    die("%s cannot start: systemd shows it as %s", service->name, property(service, "LoadState"));
  if (property_is(service, "Transient", "yes"))
    die("%s is transient. Use hugealign-collapse --watch --cgroup %s", service->name,
        shell_word(property(service, "ControlGroup")));
  if (enters_service(wanted) &&
      (*property(service, "RootDirectory") || *property(service, "RootImage") ||
       *property(service, "RootMStack")))
    die("%s has a root of its own, with other files than the machine's. Enable only its heap",
        service->name);
  if (after_prefix(service->name, COMPANION_PREFIX))
    die("%s is the companion of a service. Name that service", service->name);
  if (strlen(COMPANION_PREFIX) + strlen(service->name) > NAME_MAX)
    die("%s: that name is too long to name a companion after it", service->name);
  refuse_wrapper(service);
}

static void refuse_hazards(const struct service *service, const struct enabled *wanted) {
  const char *hazard = hazard_of_companion(service);
  if (hazard)
    die("%s is not enabled: %s. Put hugealign-run in front of its command, or use --force",
        service->name, hazard);
  if (!enters_service(wanted))
    return;
  struct plan plan;
  plan_inside(&plan, wanted);
  free_plan(&plan);
  hazard = preloads(&plan) ? hazard_of_library(service) : NULL;
  const struct service *instance = instances_of(service);
  for (instance = instance->name ? instance : (struct service[]){*service, {0}};
       !hazard && instance->name; instance++)
    hazard = hazard_of_namespace(instance);
  if (hazard)
    die("%s is not enabled: %s. Without options, enable leaves a service as it is. --force "
        "overrides",
        service->name, hazard);
}

static void refuse_unfit_machine(const struct enabled *wanted) {
  // systemd does not start a service that has binds if it cannot mount, as in some containers.
  struct cause cause = enters_service(wanted) ? rehearse_staging(false) : NO_CAUSE;
  if (cause.kind)
    die("the service could not start with bind mounts here: %s", cause.message);
  cause = enters_service(wanted) ? setting_against_staging(options_from(wanted->options).force)
                                 : cause_against_collapsing();
  if (cause.kind == CAUSE_KERNEL_TOO_OLD)
    die("%s, or put hugealign-run in front of the service's command", cause_text(cause));
  if (cause.kind)
    complain("it will have no effect for now: %s", cause_text(cause));
}

// Restarting a companion would delete the copies that its service runs from.
static void start_companions(const struct service *service, bool has_entered) {
  for (const struct service *instance = instances_of(service); instance->name; instance++)
    if (processes_of(instance).count && !SYSTEMCTL(has_entered ? "start" : "restart", "--",
                                                   format(COMPANION_PREFIX "%s", instance->name)))
      complain("its companion has failed. See journalctl -u %s", shell_word(instance->name));
}

static void tell_what_more_there_is(const struct service *service) {
  uint64_t shared = 0, code = 0;
  struct pids pids = processes_of(service);
  for (size_t i = 0; i < pids.count; i++) {
    struct process process;
    open_process(pids.list[i].number, &process);
    for (size_t j = 0; j < process.mapping_count; j++) {
      const struct mapping *m = &process.mappings[j];
      uint64_t small = m->huge ? 0 : range_size(m->range);
      shared = max_u64(shared, is_anonymous_shared(m) && m->access & PF_W ? small : 0);
      code = max_u64(code, memory_of(m) == MEMORY_CODE ? small : 0);
    }
    close_process(&process);
  }
  if (hazard_of_namespace(service) || *property(service, "RootDirectory"))
    return;
  if (shared >= NOTABLE_BYTES && !hazard_of_library(service))
    printf(HINT, size_text(shared), "shared memory", "--shared", shell_word(service->name));
  if (code >= NOTABLE_BYTES)
    printf(HINT, size_text(code), "code", "--tmpfs", shell_word(service->name));
}

int enable_service(const struct command_line *line) {
  struct service service = find_service(line->unit);
  struct enabled earlier, enabled = line->wanted;
  refuse_unfit_unit(&service, &enabled);
  if (!enabled.is_forced)
    refuse_hazards(&service, &enabled);
  if (!line->only_prints) {
    need_root("enable");
    refuse_foreign_drop_in(service.name);
    refuse_unfit_machine(&enabled);
  }
  if (strcmp(enabled.code, "none") != 0)
    choose_files(&service, &line->with, &enabled);
  if (!enabled.heap && !enters_service(&enabled)) {
    complain("nothing is left to enable");
    return EXIT_FINDING;
  }
  bool has_entered = read_enabled(service.name, &earlier) && enters_service(&earlier);
  struct unit_file files[] = {
      companion_for(&service, &enabled), drop_in_for(&service, &enabled), {0}};
  if (!line->only_prints) {
    for (const struct unit_file *file = files; file->path; file++) {
      make_folders_for(file->path);
      write_file(file->path, file->text);
    }
    reload_systemd();
    if (enabled.heap || earlier.heap)
      start_companions(&service, has_entered);
  }
  const char *restart = has_entered || enters_service(&enabled) ? running_instances(&service) : "";
  report_files(line, service.name, files, restart);
  if (line->only_prints || line->json || *restart)
    return EXIT_GOOD;
  puts(*running_instances(&service) ? "Its heap is now collapsed from outside. It needs no restart."
                                    : "That takes effect when the service starts.");
  tell_what_more_there_is(&service);
  return EXIT_GOOD;
}
