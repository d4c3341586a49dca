// SPDX-License-Identifier: MIT
//
// The unit that runs beside an enabled service. It prepares what is to enter the service, and exits
// so that the service can start. Its background process then watches for upgrades, runs
// hugealign-collapse, or both. Its messages go to the service's journal.

#include "lib/base/text.h"
#include "lib/cli/install.h"
#include "lib/cli/program.h"
#include "lib/proc/collapsible.h"
#include "lib/proc/system.h"
#include "service.h"
#include <cap-ng.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

// For what inotify does not tell: a folder above the file is renamed, or it has run out of watches.
#define LOOK_AGAIN_MS 10000

// A service gets its cgroup only when it starts, which may be long after its companion.
static _Noreturn void become_collapser(const char *name) {
  prctl(PR_SET_NAME, COLLAPSER_NAME, 0, 0, 0);
  const char *program = format("%s/hugealign-collapse", own_directory());
  for (;; sleep(1)) {
    struct scope scope = open_scope();
    const char *answer = SYSTEMCTL("show", "--value", "--property=ControlGroup", "--", name);
    if (answer && *answer == '/') {
      execl(program, program, "--watch", "--cgroup", first_line(answer), NULL);
      die("%s", failure_text("run", program));
    }
    close_scope(scope);
  }
}

// Or the loader would complain in each program that the service starts.
static void withdraw_missing_library(struct prepared *prepared) {
  if (!prepared->library)
    return;
  watch_path(&prepared->upgrades, prepared->library); // an upgrade gives it another inode
  if (access(prepared->library, F_OK) != 0 &&
      truncate(format("%s" PRELOAD_LIST, prepared->folder), 0) == 0) {
    complain("%s is gone, and is no longer preloaded", prepared->library);
    prepared->library = NULL;
  }
}

// Deleting a copy also keeps it from being bound over the new file for a later command.
static void withdraw_what_is_outdated(struct prepared *prepared) {
  struct scope scope = open_scope();
  for (size_t i; delete_outdated_copy(&prepared->upgrades, &i);)
    complain("%s has changed. The service runs the old code until it is restarted",
             prepared->upgrades.copies[i].original);
  withdraw_missing_library(prepared);
  close_scope(scope);
}

// Root owns each folder on the way to these files, so it needs no capability.
static _Noreturn void watch_for_upgrades(struct prepared *prepared) {
  capng_clear(CAPNG_SELECT_BOTH);
  if (capng_apply(CAPNG_SELECT_BOTH) != 0)
    die("cannot drop the capabilities");
  prctl(PR_SET_NAME, WATCHER_NAME, 0, 0, 0);
  signal(SIGCHLD, SIG_IGN);
  for (;; withdraw_what_is_outdated(prepared))
    poll(&(struct pollfd){prepared->upgrades.inotify_fd, POLLIN, 0}, 1, LOOK_AGAIN_MS);
}

int run_companion(const struct command_line *line) {
  const char *name = after_prefix(line->unit, COMPANION_PREFIX);
  if (!name || strchr(name, '/') || !getenv("INVOCATION_ID"))
    die_of_misuse("prepare is only for the unit that enable writes");
  struct enabled enabled;
  if (!find_record(name, &enabled))
    die("nothing is enabled for %s", name);

  static struct prepared prepared;
  prepared =
      (struct prepared){format(FOLDER_PREFIX "%s", name), start_upgrade_watch(AT_FDCWD), NULL};
  struct cause cause = enabled.heap ? cause_against_collapsing() : NO_CAUSE;
  if (cause.kind)
    complain("the heap is not collapsed: %s", cause_text(cause));
  bool collapses = enabled.heap && !cause.kind;
  if (enters_service(&enabled) || !collapses)
    prepare_folder(name, &enabled, &prepared);
  withdraw_what_is_outdated(&prepared); // an upgrade may have come while its file was being copied
  if (daemon(0, 1) != 0)
    die("%s", failure_text("start", "the background process"));
  // When the main process ends, the copies are deleted. So where there are any, that only watches.
  if (collapses && (!enters_service(&enabled) || fork() == 0))
    become_collapser(name);
  watch_for_upgrades(&prepared);
}
