// SPDX-License-Identifier: MIT
//
// By default the drop-in only wants the companion. Otherwise it also binds, and each bind is
// optional. So the service's commands, user and sandbox stay as they are, and it starts whether or
// not anything has been prepared.
//
// Preparing takes a unit of its own. ExecStartPre=+ would also run as root, but with the service's
// environment, which its user may control, and in a namespace that no mount gets out of.

#include "lib/base/text.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "service.h"
#include <stdlib.h>
#include <string.h>

#define NOTICE "# Written by hugealign-service enable, and removed by hugealign-service disable.\n"

// In the drop-in, %n is the service. In the companion it is the companion.
#define FOLDER_IN_DROP_IN FOLDER_PREFIX "%n"

// systemd reads lines of UTF-8, drops blanks at their end, and joins them at a backslash.
// Version 262 ends the path of a bind at a double quote.
bool can_be_named(const char *path) {
  return strcmp(printable(path), path) == 0 && !strchr(path, '"') &&
         !strchr(" \\", path[strlen(path) - 1]);
}

// BEFORE, which may have specifiers, and then TEXT, as one word of a setting. A backslash goes
// before each of SPECIALS.
static const char *quoted(const char *before, const char *text, const char *specials) {
  text = replaced(text, "%", "%%");
  if (!strpbrk(text, " :\\\"'"))
    return format("%s%s", before, text);
  return format("\"%s%s\"", before, encoded(text, specials, "\\%c"));
}

static const char *word(const char *before, const char *text) {
  return quoted(before, text, "\\\"");
}

// systemd 262 splits a bind at a colon even between quotes.
static const char *bind_of_copy(const char *path) {
  return format("BindReadOnlyPaths=%s:%s\n", quoted("-" FOLDER_IN_DROP_IN COPIES, path, "\\:"),
                quoted("", path, "\\:"));
}

static const char *settings_to_enter(const struct enabled *enabled) {
  struct plan plan;
  plan_inside(&plan, enabled);
  free_plan(&plan);
  const char *lines = "After=" COMPANION_PREFIX "%n\n\n[Service]\n";
  for (size_t i = 0; plan.request.code == CODE_TMPFS && i < enabled->file_count; i++)
    lines = joined(lines, "", bind_of_copy(enabled->files[i]));
  if (preloads(&plan))
    lines =
        joined(lines, "",
               "BindReadOnlyPaths=-" FOLDER_IN_DROP_IN PRELOAD_LIST ":" SYSTEM_PRELOAD_LIST "\n");
  if (enabled->shared)
    lines = joined(lines, "",
                   "BindPaths=-" FOLDER_IN_DROP_IN SHARED_SOURCE ":" FOLDER_IN_DROP_IN SHARED_PLACE
                   "\n");
  if ((plan.code_library || plan.request.code == CODE_PRELOAD) && *plan.words)
    lines = format("%sEnvironment=%s\n", lines, word("HUGEALIGN=", plan.words));
  return lines;
}

struct unit_file drop_in_for(const struct service *service, const struct enabled *enabled) {
  const char *text =
      format(NOTICE "[Unit]\nWants=" COMPANION_PREFIX "%%n\n%s\n%s",
             enters_service(enabled) ? settings_to_enter(enabled) : "", record_text(enabled));
  return (struct unit_file){drop_in_path(service->name), text};
}

static const char *own_path(void) {
  const char *path = scoped(realpath("/proc/self/exe", NULL));
  const char *doubt = reason_to_distrust(path);
  if (doubt)
    die("root would run %s before each start, but %s. Install hugealign first", path, doubt);
  if (!can_be_named(path) || strpbrk(path, "\\\"'$"))
    die("systemd cannot run %s by that name. Install hugealign elsewhere", path);
  return path;
}

// systemd may have to start the service when hugealign is gone. So all that the companion does
// without the program is here: saying so, and cleaning up. The service may outlive its companion.
// Its list of libraries is then emptied, and the copies are deleted, which flags it for a restart.
#define COMPANION                                                                                  \
  NOTICE                                                                                           \
  "[Unit]\n"                                                                                       \
  "Description=Huge pages for %1$s\n"                                                              \
  "Documentation=man:hugealign-service(1)\n"                                                       \
  "DefaultDependencies=no\n"                                                                       \
  "After=systemd-remount-fs.service\n"                                                             \
  "RequiresMountsFor=%4$s\n"                                                                       \
  "PartOf=%1$s\n"                                                                                  \
  "StopWhenUnneeded=yes\n"                                                                         \
  "StartLimitIntervalSec=0\n"                                                                      \
  "\n"                                                                                             \
  "[Service]\n"                                                                                    \
  "Type=forking\n"                                                                                 \
  "Slice=system.slice\n"                                                                           \
  "NoNewPrivileges=yes\n"                                                                          \
  "RuntimeDirectory=%%n\n"                                                                         \
  "SyslogIdentifier=hugealign-service\n"                                                           \
  "LogExtraFields=OBJECT_SYSTEMD_UNIT=%2$s\n"                                                      \
  "ExecCondition=/bin/sh -c 'test -x \"$$0\" || "                                                  \
  "! echo \"$$0 is missing, so the service starts on small pages\"' %3$s\n"                        \
  "ExecStart=%3$s prepare %%n\n"                                                                   \
  "ExecStopPost=-/usr/bin/truncate --no-create --size=0 /run/%%n" PRELOAD_LIST "\n"                \
  "ExecStopPost=-/bin/rm -rf /run/%%n" COPIES "\n"                                                 \
  "ExecStopPost=-/bin/sh -c '! mountpoint -q \"$$0\" || umount --lazy \"$$0\"' "                   \
  "/run/%%n" PRIVATE_FOLDER "\n"

struct unit_file companion_for(const struct service *service, const struct enabled *enabled) {
  const char *program = word("", own_path()), *needed_paths = program;
  for (size_t i = 0; i < enabled->file_count; i++)
    needed_paths = joined(needed_paths, " ", word("", enabled->files[i]));
  const char *name = service->name;
  if (service->is_template)
    name = format("%.*s@%%i.service", (int)strcspn(name, "@"), name);
  const char *text = format(COMPANION, name, replaced(name, "\\", "\\\\"), program, needed_paths);
  return (struct unit_file){companion_path(service->name), text};
}

const char *running_instances(const struct service *service) {
  const char *names = "";
  for (const struct service *instance = instances_of(service); instance->name; instance++)
    if (processes_of(instance).count)
      names = joined(names, " ", shell_word(instance->name));
  return names;
}

void report_files(const struct command_line *line, const char *unit, const struct unit_file *files,
                  const char *to_restart) {
  const char *restart = *to_restart ? format("systemctl restart %s", to_restart) : NULL;
  json_t *list = json_array();
  for (const struct unit_file *file = files; file->path; file++) {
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
    print_json(json_pack("{sosOso}", "unit", json_text(unit), "files", list, "restart",
                         json_text(restart)));
  else if (!line->only_prints && restart)
    printf("What is inside the service stays as it is, until you run: %s\n", restart);
  json_decref(list);
}
