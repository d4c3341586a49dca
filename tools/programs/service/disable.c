// SPDX-License-Identifier: MIT
//
// disable: removes all that enable has written or caused, whatever state the service is in.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "service.h"
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// A service in a crash loop restarts its companion too, which cancels a stop.
#define STOP_TRIES 10

static bool exists(const char *path) {
  return access(path, F_OK) == 0;
}

static void remove_file(const char *path) {
  if (unlink(path) != 0 && errno != ENOENT)
    die("%s", failure_text("remove", path));
}

static void stop_companions(const char *unit) {
  struct service companions = find_service(format(COMPANION_PREFIX "%s", unit));
  for (const struct service *companion = instances_of(&companions); companion->name; companion++) {
    if (companions.is_template && exists(drop_in_path(companion->name + strlen(COMPANION_PREFIX))))
      continue;
    for (int try = 0; try < STOP_TRIES && !SYSTEMCTL("stop", "--", companion->name); try++)
      continue;
    struct service stopped = show_unit(companion->name);
    if (property_is(&stopped, "ActiveState", "failed"))
      SYSTEMCTL("reset-failed", "--", companion->name);
  }
}

// The empty file is the place that the companions have made for their lists.
static void remove_unused_place(void) {
  struct stat status;
  if (!*units_with_our_files() && lstat(SYSTEM_PRELOAD_LIST, &status) == 0 && status.st_size == 0)
    unlink(SYSTEM_PRELOAD_LIST);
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

// The drop-ins go first, so that no start of a service brings its companion back. A companion's
// file goes last, since it says how to clean up. systemd forgets that unit once it has stopped.
static void remove_files(const char *const *units) {
  need_root("disable");
  for (const char *const *unit = units; *unit; unit++) {
    remove_file(drop_in_path(*unit));
    rmdir(dirname(copy_text(drop_in_path(*unit)))); // unless it holds other drop-ins
  }
  reload_systemd();
  for (const char *const *unit = units; *unit; unit++) {
    if (has_systemd() && exists(companion_path(*unit)))
      stop_companions(*unit);
    remove_file(companion_path(*unit));
  }
  remove_unused_place();
  remove_stale_log_fields();
}

// Null if nothing is enabled for it.
static const char *name_to_disable(const char *typed) {
  struct service service = find_service(typed);
  refuse_foreign_drop_in(service.name);
  if (exists(drop_in_path(service.name)) || exists(companion_path(service.name)))
    return service.name;
  const char *template = template_of(service.name);
  if (template && exists(drop_in_path(template)))
    die("%s is enabled through its template. Disable %s", service.name, template);
  refuse_unknown_service(&service);
  return NULL;
}

int disable_services(const struct command_line *line) {
  const char *one[] = {line->unit ? name_to_disable(line->unit) : NULL, NULL};
  const char *const *units = line->unit ? one : units_with_our_files(), *restart = "";
  struct unit_file *files = NULL;
  size_t count = 0;
  for (const char *const *unit = units; *unit; unit++) {
    APPEND(files, count, (struct unit_file){drop_in_path(*unit), NULL});
    APPEND(files, count, (struct unit_file){companion_path(*unit), NULL});
    struct enabled enabled;
    if (has_systemd() && read_enabled(*unit, &enabled) && enters_service(&enabled)) {
      struct service service = find_service(*unit);
      restart = joined(restart, " ", running_instances(&service));
    }
  }
  if (*units && !line->only_prints)
    remove_files(units);
  report_files(line, *one ? *one : line->unit, scoped(with_one_more(files, count, sizeof *files)),
               restart);
  if (!*units && !line->json)
    printf("Nothing is enabled for %s.\n", line->unit ? printable(line->unit) : "any service");
  return EXIT_GOOD;
}
