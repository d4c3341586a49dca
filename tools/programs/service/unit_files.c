// SPDX-License-Identifier: MIT
//
// The drop-in only binds, and each bind is optional. So the service's commands, user and sandbox
// stay as they are, and it starts whether or not anything has been prepared.
//
// Preparing takes a unit of its own. ExecStartPre=+ would also run as root, but with the service's
// environment, which its user may control, and in a namespace that no mount gets out of.

#include "unit_files.h"
#include "layout.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "record.h"
#include "trust.h"
#include <stdlib.h>
#include <string.h>

#define NOTICE "# Written by hugealign-service enable, and removed by hugealign-service disable.\n"

// In the drop-in, %n is the service. In the companion it is the companion.
#define FOLDER_IN_DROP_IN FOLDER_PREFIX "%n"

// systemd reads lines of UTF-8, drops blanks at their end, and joins them at a backslash.
bool can_be_named(const char *path) {
  return strcmp(printable(path), path) == 0 && !strchr(" \\", path[strlen(path) - 1]);
}

// TEXT with PREFIX before each of SPECIALS.
static const char *escaped(const char *text, const char *specials, char prefix) {
  char *result = scoped(calloc(2 * strlen(text) + 1, 1)), *end = result;
  for (; *text; text++) {
    if (strchr(specials, *text))
      *end++ = prefix;
    *end++ = *text;
  }
  return result;
}

static const char *without_specifiers(const char *text) {
  return escaped(text, "%", '%');
}

// BEFORE, which may have specifiers, and then TEXT, as one word of a setting.
static const char *word(const char *before, const char *text) {
  text = without_specifiers(text);
  if (!strpbrk(text, " :\\\"'"))
    return format("%s%s", before, text);
  return format("\"%s%s\"", before, escaped(text, "\\\"", '\\'));
}

static const char *binds(const struct enabled *enabled) {
  const char *lines = "";
  for (size_t i = 0; stages_code(enabled) && i < enabled->file_count; i++)
    lines =
        format("%sBindReadOnlyPaths=%s:%s\n", lines,
               word("-" FOLDER_IN_DROP_IN COPIES, enabled->files[i]), word("", enabled->files[i]));
  if (preloads_anything(enabled))
    lines =
        format("%s%s", lines,
               "BindReadOnlyPaths=-" FOLDER_IN_DROP_IN PRELOAD_LIST ":" SYSTEM_PRELOAD_LIST "\n");
  if (enabled->shared)
    lines = format("%s%s", lines,
                   "BindPaths=-" FOLDER_IN_DROP_IN SHARED_SOURCE ":" FOLDER_IN_DROP_IN SHARED_PLACE
                   "\n");
  return lines;
}

struct unit_file drop_in_for(const struct unit *unit, const struct enabled *enabled) {
  const char *settings = binds(enabled);
  if (*stub_words(enabled))
    settings = format("%sEnvironment=%s\n", settings, word("HUGEALIGN=", stub_words(enabled)));
  const char *text = format(NOTICE "[Unit]\n"
                                   "Wants=" COMPANION_PREFIX "%%n\n"
                                   "After=" COMPANION_PREFIX "%%n\n"
                                   "\n[Service]\n%s\n%s",
                            settings, record_text(enabled));
  return (struct unit_file){drop_in_path(unit->name), text};
}

const char *companion_path(const char *unit) {
  return format(UNITS_FOLDER "/" COMPANION_PREFIX "%s", unit);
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

struct unit_file companion_for(const struct unit *unit, const struct enabled *enabled) {
  const char *program = word("", own_path()), *needed_paths = program;
  for (size_t i = 0; i < enabled->file_count; i++)
    needed_paths = joined(needed_paths, " ", word("", enabled->files[i]));
  const char *service = unit->name;
  if (unit->is_template)
    service = format("%.*s@%%i.service", (int)strcspn(service, "@"), service);
  return (struct unit_file){
      companion_path(unit->name),
      format(COMPANION, service, escaped(service, "\\", '\\'), program, needed_paths)};
}
