// SPDX-License-Identifier: MIT

#include "rehearsal.h"
#include "lib/base/text.h"
#include "lib/proc/child.h"
#include "lib/proc/system.h"
#include "stage.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct cause setting_against_thp(bool force, const char *never_advice) {
  struct thp_setting enabled = thp_enabled();
  if (!*enabled.word && access("/sys/kernel/mm", F_OK) == 0)
    return cause_of(CAUSE_THP_MISSING);
  if (process_forbids_thp(prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0)))
    return cause_with(CAUSE_THP_DISABLED, .advice = "start it from a parent that does not");
  if (says_never(&enabled) && !force)
    return cause_with(CAUSE_THP_NEVER, .advice = never_advice);
  return NO_CAUSE;
}

struct cause setting_against_staging(bool force) {
  struct cause cause = setting_against_thp(force, "use the option force");
  if (!cause.kind && is_word(choice_in(THP_SETTINGS "shmem_enabled"), "deny"))
    return cause_of(CAUSE_SHMEM_DENY);
  return cause;
}

struct cause explain_no_child(int error) {
  return cause_with(error == EMFILE ? CAUSE_DESCRIPTOR_LIMIT : CAUSE_PROCESS_LIMIT,
                    .detail = strerror(error));
}

static struct cause try_a_huge_page(const char *directory) {
  errno = 0;
  int fd = open(format("%s/trial", directory), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd >= 0 && ftruncate(fd, (off_t)thp_size()) == 0 &&
      huge_bytes_of(fd, range_at(0, thp_size())))
    return NO_CAUSE;
  return cause_of(errno == EMFILE ? CAUSE_DESCRIPTOR_LIMIT : CAUSE_NO_FREE_HUGE_PAGE);
}

// Prints the cause, if there is one: its number, its message and its remedy, a line each.
static int rehearse(const void *huge) {
  // Otherwise a seccomp filter that kills would leave a core dump.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  const char *directory = NULL;
  struct cause cause = enter_namespace();
  if (!cause.kind)
    cause = mount_staging(*(const bool *)huge, &directory);
  if (!cause.kind && *(const bool *)huge)
    cause = try_a_huge_page(directory);
  if (cause.kind)
    printf("%d\n%s\n%s", cause.kind, cause.message, cause.remedy);
  return 0;
}

static struct cause cause_printed_by(struct child child) {
  if (child.error)
    return explain_no_child(child.error);
  if (WIFSIGNALED(child.status) && WTERMSIG(child.status) == SIGSYS)
    return cause_with(CAUSE_SECCOMP, .detail = "mount");
  if (child.status != 0)
    return cause_with(CAUSE_UNKNOWN, .detail = "the process that was to try a mount has died",
                      .advice = "ask hugealign-doctor");
  char *rest = copy_text(child.output);
  struct cause cause = cause_of(number_in(strsep(&rest, "\n"), CAUSE_NONE));
  cause.message = strsep(&rest, "\n");
  cause.remedy = rest;
  return cause;
}

struct cause rehearse_staging(bool huge) {
  // In a user namespace, root would gain every capability, and anyone else lose the use of theirs.
  if (needs_user_namespace() && (getauxval(AT_EUID) == 0 || has_any_capability()))
    return cause_with(CAUSE_NAMESPACE_DENIED,
                      .detail = "this process is privileged, but lacks CAP_SYS_ADMIN",
                      .advice = "grant it, or mount a memory-backed volume over the file");
  struct cause cause = cause_against_writing(thp_size());
  return cause.kind ? cause : cause_printed_by(run_child(rehearse, &huge));
}
