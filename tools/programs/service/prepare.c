// SPDX-License-Identifier: MIT
//
// What the companion does before each start of its service: it fills the folder that the drop-in
// binds from. Its messages go to the service's journal. Whatever is missing from the folder
// afterwards is not bound, and if this program fails, systemd removes the whole folder.

#include "layout.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/launch/plan.h"
#include "lib/proc/mounts.h"
#include "lib/proc/system.h"
#include "lib/stage/stage.h"
#include "record.h"
#include "runtime/data/settings.h"
#include "service.h"
#include "trust.h"
#include "watch.h"
#include "write.h"
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

// No size: the copies are known to fit, and shared memory has no limit without us either.
static void mount_huge_tmpfs(const char *place, unsigned long flags, const char *mode) {
  const char *options = format("huge=always,size=0,mode=%s", mode);
  if (mkdir(place, 0700) != 0 ||
      mount(STAGING_SOURCE, place, "tmpfs", MS_NODEV | flags, options) != 0)
    die("%s", failure_text("mount a tmpfs with huge pages on", place));
}

static void stage_file(struct candidate *c, const char *folder, struct watch *watch) {
  const char *copy = format("%s" COPIES "%s", folder, c->path);
  make_folders_for(copy);
  struct hindrance hindrance = write_copy(c, AT_FDCWD, copy, true);
  if (hindrance.kind) {
    unlink(copy);
    complain("%s stays on small pages: %s", c->path, hindrance_text(hindrance));
    return;
  }
  add_to_watch(watch, (struct watched){c->path, c->file.status, copy, false});
  complain("%s: %s of %s of code is staged on huge pages", c->path,
           percent_text(c->huge_bytes, c->code_bytes), size_text(c->code_bytes));
}

static void stage_files(const struct enabled *enabled, const char *folder, struct watch *watch) {
  struct staging staging = {.huge = true};
  staging.candidates = allocated(calloc(enabled->file_count + 1, sizeof *staging.candidates));
  for (size_t i = 0; i < enabled->file_count; i++) {
    const char *path = enabled->files[i], *doubt = reason_to_distrust(path);
    if (doubt)
      complain("%s stays on small pages: %s", path, doubt);
    else
      judge_for_staging(&staging.candidates[staging.count++], path, enabled->options);
  }
  struct hindrance shortage = memory_against_staging(&staging);
  for (struct candidate *c = staging.candidates; c < staging.candidates + staging.count; c++) {
    if (c->fate == FATE_CHOSEN && !shortage.kind)
      stage_file(c, folder, watch);
    else
      complain("%s stays on small pages: %s", c->path,
               hindrance_text(c->fate == FATE_CHOSEN ? shortage : c->hindrance));
  }
  free_staging(&staging);
}

static const char *data_settings(const struct enabled *enabled, const char *folder) {
  struct options options = options_from(enabled->options);
  return format("%s%s%s%sbudget=%" PRIu64 ",tmpfs-path=%s" SHARED_PLACE "\n",
                enabled->heap ? "heap," : "", enabled->shared ? "shared," : "",
                options.log ? "log," : "", options.force ? "force," : "",
                (uint64_t)options.budget_ms, folder);
}

// The library is listed through a link in the folder, where it then finds its settings. A copy
// would not do, since a sandbox may allow code only from /usr/lib.
static const char *link_library(const char *name, const char *folder, struct watch *watch) {
  const char *library;
  struct hindrance hindrance = find_library(name, &library);
  if (hindrance.kind)
    die("%s", hindrance_text(hindrance));
  const char *link = format("%s/%s", folder, name), *doubt = reason_to_distrust(library);
  if (doubt)
    die("%s", doubt);
  if (symlink(library, link) != 0)
    die("%s", failure_text("create", link));
  add_to_watch(watch, (struct watched){library, {0}, format("%s" PRELOAD_LIST, folder), true});
  return format("%s\n", link);
}

static void list_libraries(const struct enabled *enabled, const char *folder, struct watch *watch) {
  // The loader would read a colon as the end of the path, and complain in each process.
  if (strchr(folder, ':')) {
    complain("no library is preloaded, since the name of the service has a colon");
    return;
  }
  int place = open(SYSTEM_PRELOAD_LIST, O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
  if (place < 0) {
    complain("no library is preloaded: %s", failure_text("create", SYSTEM_PRELOAD_LIST));
    return;
  }
  const char *machines_list = read_stream(fdopen(place, "r")), *ours = "";
  if (preloads_stub(enabled))
    ours = link_library("libhugealign-run.so", folder, watch);
  if (preloads_data_library(enabled)) {
    ours = joined(ours, "", link_library(DATA_LIBRARY, folder, watch));
    write_file(format("%s/" DATA_SETTINGS_FILE, folder), data_settings(enabled, folder));
  }
  write_file(format("%s" PRELOAD_LIST, folder), joined(machines_list, "\n", ours));
}

static void fill_folder(const struct enabled *enabled, const char *folder, struct watch *watch) {
  // Not nosuid: no copy is setuid, and it would keep SELinux from changing the domain.
  mount_huge_tmpfs(format("%s" PRIVATE_FOLDER, folder), 0, "700");
  if (stages_code(enabled))
    stage_files(enabled, folder, watch);
  if (enabled->shared) {
    make_folders_for(format("%s" SHARED_PLACE "/", folder));
    mount_huge_tmpfs(format("%s" SHARED_SOURCE, folder), MS_NOEXEC | MS_NOSUID, "1777");
  }
  if (preloads_anything(enabled))
    list_libraries(enabled, folder, watch);
}

int prepare_service(const struct command_line *line) {
  if (strncmp(line->unit, COMPANION_PREFIX, strlen(COMPANION_PREFIX)) != 0 ||
      strchr(line->unit, '/') || !getenv("INVOCATION_ID"))
    die_of_misuse("prepare is only for the unit that enable writes");
  const char *service = line->unit + strlen(COMPANION_PREFIX);
  struct enabled enabled;
  if (!find_record(service, &enabled))
    die("nothing is enabled for %s", service);

  static struct watch watch;
  struct hindrance hindrance = setting_against_thp(options_from(enabled.options).force,
                                                   "enable it again with --options force");
  if (hindrance.kind)
    complain("the service starts on small pages: %s", hindrance_text(hindrance));
  else
    fill_folder(&enabled, format(FOLDER_PREFIX "%s", service), &watch);
  watch_in_background(&watch);
}
