// SPDX-License-Identifier: MIT
//
// enable and disable: writing and removing a service's two files. Neither touches the running
// service.

#include "files.h"
#include "layout.h"
#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "lib/stage/rehearsal.h"
#include "record.h"
#include "runtime/plan/options.h"
#include "service.h"
#include "unit_files.h"
#include "write.h"
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static void refuse_unfit_unit(const struct unit *unit) {
  const char *state = unit_property(unit, "LoadState");
  refuse_unknown_unit(unit);
  if (strcmp(state, "loaded") != 0)
    die("%s cannot start: systemd shows it as %s", unit->name, state);
  if (strcmp(unit_property(unit, "Transient"), "yes") == 0)
    die("%s is transient. Put hugealign-run in front of the command that systemd-run starts",
        unit->name);
  if (*unit_property(unit, "RootDirectory") || *unit_property(unit, "RootImage"))
    die("%s has a root of its own, with other files than the machine's. Treat it as a container",
        unit->name);
  if (strncmp(unit->name, COMPANION_PREFIX, strlen(COMPANION_PREFIX)) == 0)
    die("%s is the companion of a service. Name that service", unit->name);
  if (strlen(COMPANION_PREFIX) + strlen(unit->name) > NAME_MAX)
    die("%s: that name is too long to name a companion after it", unit->name);
}

static void refuse_foreign_drop_in(const struct unit *unit) {
  const char *path = drop_in_path(unit->name);
  if (access(path, F_OK) == 0 && !strstr(read_text(path), RECORD_HEADING))
    die("%s was not written by hugealign-service. Remove or rename it, and run systemctl "
        "daemon-reload",
        path);
}

static void need_root(const char *action) {
  if (geteuid() != 0)
    die("only root can %s a service. Anyone may use --print", action);
}

// systemd does not start a service that has binds if it cannot mount, as in some containers.
static void refuse_unfit_machine(const struct enabled *enabled) {
  struct hindrance hindrance = rehearse_staging(false);
  if (hindrance.kind)
    die("the service could not start with binds here: %s", hindrance.message);
  hindrance = setting_against_staging(options_from(enabled->options).force);
  if (hindrance.kind)
    complain("it will have no effect for now: %s", hindrance_text(hindrance));
}

static void reload_systemd(void) {
  if (!SYSTEMCTL("daemon-reload"))
    die("the files are changed, but systemd does not know. Run systemctl daemon-reload");
}

static const char *restart_line(const struct unit *unit) {
  const char *names = "";
  for (const struct unit *instance = instances_of(unit); instance->name; instance++)
    if (*processes_of(instance))
      names = joined(names, " ", shell_word(instance->name));
  return *names ? format("systemctl restart %s", names) : NULL;
}

// A file has no text if it is removed.
static void report(const struct command_line *line, const struct unit *unit,
                   const struct unit_file files[UNIT_FILE_COUNT]) {
  const char *restart = restart_line(unit);
  json_t *list = json_array();
  for (const struct unit_file *file = files; file < files + UNIT_FILE_COUNT; file++) {
    if (line->json)
      json_array_append_new(
          list, json_pack("{soso}", "path", json_text(file->path), "text", json_text(file->text)));
    else if (line->only_prints && file->text)
      printf("%s# %s\n%s", file == files ? "" : "\n", file->path, file->text);
    else
      printf("%s %s\n",
             line->only_prints ? "Would remove"
             : file->text      ? "Wrote"
                               : "Removed",
             file->path);
  }
  if (line->json)
    print_json(json_pack("{sosOso}", "unit", json_text(unit->name), "files", list, "restart",
                         json_text(restart)));
  else if (!line->only_prints && restart)
    printf("The service runs on as it is, until you run: %s\n", restart);
  else if (!line->only_prints)
    puts("That takes effect when the service starts.");
  json_decref(list);
}

static struct enabled plan_service(const struct command_line *line, const struct unit *unit) {
  struct enabled enabled = line->wanted;
  if (strcmp(enabled.code, "none") == 0)
    return enabled;
  choose_files(unit, &line->with, &enabled);
  if (!enabled.file_count && stages_code(&enabled)) {
    complain("no file of %s can be staged, so its code stays on small pages", unit->name);
    enabled.code = "none";
  }
  return enabled;
}

int enable_service(const struct command_line *line) {
  struct unit unit = find_unit(line->unit);
  refuse_unfit_unit(&unit);
  if (!line->only_prints) {
    need_root("enable");
    refuse_foreign_drop_in(&unit);
    refuse_unfit_machine(&line->wanted);
  }
  struct enabled enabled = plan_service(line, &unit);
  if (!stages_code(&enabled) && !preloads_anything(&enabled)) {
    complain("nothing is left to enable");
    return EXIT_FINDING;
  }
  struct unit_file files[] = {companion_for(&unit, &enabled), drop_in_for(&unit, &enabled)};
  for (size_t i = 0; i < COUNT_OF(files) && !line->only_prints; i++) {
    make_folders_for(files[i].path);
    write_file(files[i].path, files[i].text);
  }
  if (!line->only_prints)
    reload_systemd();
  report(line, &unit, files);
  return EXIT_GOOD;
}

static bool has_own_drop_in(const char *unit) {
  return access(drop_in_path(unit), F_OK) == 0;
}

// While their file is still there to say how they clean up.
static void stop_companions(const struct unit *unit) {
  if (access(companion_path(unit->name), F_OK) != 0)
    return;
  for (const struct unit *instance = instances_of(unit); instance->name; instance++) {
    if (unit->is_template && has_own_drop_in(instance->name))
      continue;
    struct unit companion = find_unit(format(COMPANION_PREFIX "%s", instance->name));
    bool has_failed = strcmp(unit_property(&companion, "ActiveState"), "failed") == 0;
    if (!SYSTEMCTL(has_failed ? "reset-failed" : "stop", "--", companion.name))
      die("cannot stop %s", companion.name);
  }
}

// The empty file is the place that the companions have made for their lists.
static void remove_unused_place(void) {
  glob_t companions;
  struct stat status;
  if (glob(companion_path("*"), 0, NULL, &companions) == GLOB_NOMATCH &&
      lstat(SYSTEM_PRELOAD_LIST, &status) == 0 && status.st_size == 0)
    unlink(SYSTEM_PRELOAD_LIST);
  globfree(&companions);
}

// systemd 252 leaves this file of a unit with LogExtraFields= until the next boot.
static void remove_stale_log_fields(void) {
  static const char prefix[] = "/run/systemd/units/log-extra-fields:" COMPANION_PREFIX;
  glob_t files;
  glob(format("%s*", prefix), 0, NULL, &files);
  for (size_t i = 0; i < files.gl_pathc; i++) {
    struct enabled enabled;
    if (read_enabled(files.gl_pathv[i] + strlen(prefix), &enabled) == RECORD_ABSENT)
      unlink(files.gl_pathv[i]);
  }
  globfree(&files);
}

static void remove_files(const struct unit *unit, const struct unit_file files[UNIT_FILE_COUNT]) {
  need_root("disable");
  stop_companions(unit);
  for (size_t i = 0; i < UNIT_FILE_COUNT; i++)
    if (unlink(files[i].path) != 0 && errno != ENOENT)
      die("%s", failure_text("remove", files[i].path));
  rmdir(dirname(copy_text(drop_in_path(unit->name)))); // unless it holds other drop-ins
  reload_systemd();
  remove_unused_place();
  remove_stale_log_fields();
}

int disable_service(const struct command_line *line) {
  struct unit unit = find_unit(line->unit);
  refuse_foreign_drop_in(&unit);
  if (!has_own_drop_in(unit.name) && access(companion_path(unit.name), F_OK) != 0) {
    const char *template = template_of(unit.name);
    if (template && has_own_drop_in(template))
      die("%s is enabled through its template. Disable %s", unit.name, template);
    refuse_unknown_unit(&unit);
    if (line->json)
      print_json(json_pack("{sos[]sn}", "unit", json_text(unit.name), "files", "restart"));
    else
      printf("Nothing is enabled for %s.\n", unit.name);
    return EXIT_GOOD;
  }
  struct unit_file files[] = {{drop_in_path(unit.name), NULL}, {companion_path(unit.name), NULL}};
  if (!line->only_prints)
    remove_files(&unit, files);
  report(line, &unit, files);
  return EXIT_GOOD;
}
