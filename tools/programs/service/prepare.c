// SPDX-License-Identifier: MIT
//
// Carries out the launcher's plan for a service, before each of its starts. Whatever is missing
// from the folder afterwards is not bound, and if this program fails, systemd removes the whole
// folder.

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "runtime/data/settings.h"
#include "service.h"
#include <fcntl.h>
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

static void stage_file(struct candidate *c, struct cause against_all, struct prepared *prepared) {
  const char *copy = format("%s" COPIES "%s", prepared->folder, c->path);
  struct cause cause =
      c->fate == FATE_CHOSEN ? against_all : first_cause(c->cause, cause_of(CAUSE_TOO_SMALL));
  if (!cause.kind) {
    make_folders_for(copy);
    cause = write_copy(c, AT_FDCWD, copy, true);
  }
  if (cause.kind) {
    unlink(copy);
    complain("%s stays on small pages: %s", c->path, cause_text(cause));
    return;
  }
  watch_copy(&prepared->upgrades, (struct watched_copy){c->path, c->file.status, copy});
  complain("%s: %s of %s of code is staged on huge pages", c->path,
           percent_text(c->huge_bytes, c->code_bytes), size_text(c->code_bytes));
}

// A JIT makes shared memory executable, which fails on a mount with noexec. NoExecPaths= would make
// ours one, so there the library does without it.
static void provide_shared_tmpfs(const struct service *service, const char *folder) {
  if (*property(service, "NoExecPaths"))
    return;
  bool never_executes = property_is(service, "MemoryDenyWriteExecute", "yes");
  make_folders_for(format("%s" SHARED_PLACE "/", folder));
  mount_huge_tmpfs(format("%s" SHARED_SOURCE, folder), MS_NOSUID | (never_executes ? MS_NOEXEC : 0),
                   "1777");
}

// The library is listed through a link in the folder, where it then finds its settings. A copy
// would not do, since a sandbox may allow code only from /usr/lib.
static const char *link_library(const char *library, struct prepared *prepared) {
  if (!library)
    return "";
  const char *link = format("%s%s", prepared->folder, strrchr(library, '/'));
  if (reason_to_distrust(library))
    die("%s", reason_to_distrust(library));
  if (symlink(library, link) != 0)
    die("%s", failure_text("create", link));
  prepared->library = library;
  return format("%s\n", link);
}

// The unit is read again, since it may have changed after it was enabled.
static void list_libraries(const struct service *service, const struct plan *plan, bool is_forced,
                           struct prepared *prepared) {
  const char *folder = prepared->folder, *obstacle = is_forced ? NULL : hazard_of_library(service);
  if (strchr(folder, ':')) // the loader would end the path there, and complain in each process
    obstacle = "the name of the service has a colon";
  int place = obstacle ? -1 : open(SYSTEM_PRELOAD_LIST, O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
  if (place < 0) {
    complain("no library is preloaded: %s",
             obstacle ? obstacle : failure_text("create", SYSTEM_PRELOAD_LIST));
    return;
  }
  if (plan->needs_shared_tmpfs)
    provide_shared_tmpfs(service, folder);
  if (plan->data_library)
    write_file(format("%s/" DATA_SETTINGS_FILE, folder),
               format("%s,tmpfs-path=%s" SHARED_PLACE "\n", plan->data_words, folder));
  const char *ours = link_library(plan->code_library, prepared);
  ours = joined(ours, "", link_library(plan->data_library, prepared));
  write_file(format("%s" PRELOAD_LIST, folder),
             joined(read_stream(fdopen(place, "r")), "\n", ours));
}

static struct enabled without_untrusted_files(struct enabled enabled) {
  size_t count = 0;
  for (size_t i = 0; i < enabled.file_count; i++) {
    const char *doubt = reason_to_distrust(enabled.files[i]);
    if (doubt)
      complain("%s stays on small pages: %s", enabled.files[i], doubt);
    else
      enabled.files[count++] = enabled.files[i];
  }
  enabled.file_count = count;
  return enabled;
}

void prepare_folder(const char *name, const struct enabled *enabled, struct prepared *prepared) {
  struct enabled trusted = without_untrusted_files(*enabled);
  struct plan plan;
  plan_inside(&plan, &trusted);
  // Not nosuid: no copy is setuid, and it would keep SELinux from changing the domain.
  if (plan.request.code == CODE_TMPFS || plan.needs_shared_tmpfs)
    mount_huge_tmpfs(format("%s" PRIVATE_FOLDER, prepared->folder), 0, "700");
  for (size_t i = 0; plan.request.code == CODE_TMPFS && i < plan.files.count; i++)
    stage_file(&plan.files.candidates[i], cause_against_all_code(&plan), prepared);
  for (int part = plan.request.code == CODE_TMPFS ? MEMORY_HEAP : MEMORY_CODE; part < MEMORY_COUNT;
       part++)
    if (plan.parts[part].cause.kind)
      complain("%s: %s", memory_name(part), cause_text(plan.parts[part].cause));
  if (plan.code_library || plan.data_library) {
    struct service service = show_unit(name);
    list_libraries(&service, &plan, enabled->is_forced, prepared);
  }
  free_plan(&plan);
}
