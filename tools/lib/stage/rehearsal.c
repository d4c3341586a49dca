// SPDX-License-Identifier: MIT
//
// The kernel answers most causes with EPERM. So the step that failed, the settings and who we are
// have to tell them apart.

#include "rehearsal.h"
#include "candidate.h"
#include "lib/base/text.h"
#include "lib/proc/child.h"
#include "lib/proc/system.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define AS_ROOT "start it as root with --user NAME"

struct hindrance setting_against_thp(bool force, const char *never_advice) {
  struct thp_setting enabled = thp_enabled();
  if (!*enabled.word && access("/sys/kernel/mm", F_OK) == 0)
    return hindrance_of(HINDRANCE_THP_MISSING);
  if (process_forbids_thp(prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0)))
    return hindrance_of(HINDRANCE_THP_DISABLED);
  if (says_never(&enabled) && !force)
    return hindrance_on(HINDRANCE_THP_NEVER, (struct occasion){.advice = never_advice});
  return NO_HINDRANCE;
}

struct hindrance setting_against_staging(bool force) {
  struct hindrance hindrance = setting_against_thp(force, "use the option force");
  if (!hindrance.kind && is_word(choice_in(THP_SETTINGS "shmem_enabled"), "deny"))
    return hindrance_of(HINDRANCE_SHMEM_DENY);
  return hindrance;
}

static bool setting_is(const char *name, uint64_t value) {
  return number_in(read_text(format("/proc/sys/%s", name)), value + 1) == value;
}

// Null if no setting of the kernel explains it.
static const char *advice_from_settings(struct refusal refusal) {
  if (refusal.error == ENOSPC && refusal.step == STEP_USER_NAMESPACE)
    return "raise user.max_user_namespaces, or " AS_ROOT;
  if (refusal.error == ENOSPC)
    return "raise user.max_mnt_namespaces";
  if (refusal.step == STEP_PROPAGATION && refusal.error == EINVAL)
    return "in a chroot, make its root a mount point: mount --bind ROOT ROOT";
  if (!needs_user_namespace())
    return NULL;
  if (setting_is("kernel/apparmor_restrict_unprivileged_userns", 1))
    return "AppArmor restricts user namespaces: give hugealign-run a profile that allows userns, "
           "or " AS_ROOT;
  if (setting_is("kernel/unprivileged_userns_clone", 0))
    return "set kernel.unprivileged_userns_clone to 1, or " AS_ROOT;
  return NULL;
}

static bool has_seccomp_filter(void) {
  return number_in(line_value(read_text("/proc/self/status"), "Seccomp:"), 0) != 0;
}

struct hindrance explain_refusal(struct refusal refusal) {
  static const char *const actions[] = {
      [STEP_USER_NAMESPACE] = "create a user namespace",
      [STEP_ID_MAPS] = "map our ids into a user namespace",
      [STEP_MOUNT_NAMESPACE] = "create a mount namespace",
      [STEP_PROPAGATION] = "mount in a namespace of our own",
      [STEP_TMPFS] = "mount a tmpfs with the option huge=",
  };
  if (refusal.error == EMFILE)
    return hindrance_of(HINDRANCE_DESCRIPTOR_LIMIT);
  if (refusal.step == STEP_HUGE_PAGE)
    return hindrance_of(HINDRANCE_NO_FREE_HUGE_PAGE);
  const char *advice = advice_from_settings(refusal);
  // A filter's usual answers. A security module says EACCES.
  if (!advice && (refusal.error == EPERM || refusal.error == ENOSYS) && has_seccomp_filter())
    return hindrance_on(HINDRANCE_SECCOMP, (struct occasion){.detail = actions[refusal.step]});
  if (!advice)
    advice = needs_user_namespace() ? AS_ROOT : "allow that in the policy of AppArmor or SELinux";
  const char *detail = format("cannot %s: %s", actions[refusal.step], strerror(refusal.error));
  return hindrance_on(HINDRANCE_NAMESPACE_DENIED,
                      (struct occasion){.detail = detail, .advice = advice});
}

struct hindrance explain_no_child(int error) {
  return hindrance_on(error == EMFILE ? HINDRANCE_DESCRIPTOR_LIMIT : HINDRANCE_PROCESS_LIMIT,
                      (struct occasion){.detail = strerror(error)});
}

static struct refusal try_a_huge_page(const char *directory) {
  errno = 0;
  int fd = open(format("%s/trial", directory), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  bool is_huge = fd >= 0 && ftruncate(fd, (off_t)thp_size()) == 0 &&
                 huge_bytes_of(fd, range_at(0, thp_size()));
  return (struct refusal){is_huge ? STEP_NONE : STEP_HUGE_PAGE, errno};
}

// Prints the errno, and exits with the step.
static int rehearse(const void *huge) {
  // A filter that kills would else leave a core dump.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  const char *directory = NULL;
  struct refusal refusal = enter_namespace();
  if (!refusal.step)
    refusal = mount_staging(*(const bool *)huge, &directory);
  if (!refusal.step && *(const bool *)huge)
    refusal = try_a_huge_page(directory);
  printf("%d", refusal.error);
  return refusal.step;
}

struct hindrance rehearse_staging(bool huge) {
  // In a user namespace, root would gain every capability, and anyone lose the use of theirs.
  // Nor does root with --user want one.
  if (needs_user_namespace() && (getauxval(AT_EUID) == 0 || has_any_capability()))
    return hindrance_on(
        HINDRANCE_NAMESPACE_DENIED,
        (struct occasion){.detail = "this process is privileged, but lacks CAP_SYS_ADMIN",
                          .advice = "grant it, or mount a memory-backed volume over the file"});
  struct hindrance hindrance = hindrance_to_writing(thp_size());
  if (hindrance.kind)
    return hindrance;
  struct child child = run_child(rehearse, &huge);
  if (child.error)
    return explain_no_child(child.error);
  if (WIFSIGNALED(child.status)) {
    bool is_filter = WTERMSIG(child.status) == SIGSYS;
    const char *detail = format("a trial was killed: %s", strsignal(WTERMSIG(child.status)));
    return hindrance_on(is_filter ? HINDRANCE_SECCOMP : HINDRANCE_UNKNOWN,
                        (struct occasion){.detail = is_filter ? "mount" : detail});
  }
  struct refusal refusal = {WEXITSTATUS(child.status), (int)number_in(child.output, 0)};
  if (refusal.step > STEP_HUGE_PAGE)
    return hindrance_on(HINDRANCE_UNKNOWN, (struct occasion){.detail = "a trial failed"});
  return refusal.step ? explain_refusal(refusal) : NO_HINDRANCE;
}
