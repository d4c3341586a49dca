// SPDX-License-Identifier: MIT
//
// Resolve, plan, apply, drop, exec. Under --user, root becomes that user before it looks at any
// file, and keeps only the right to mount. That right has effect while the plan is applied, and is
// gone before the watcher or the command starts.

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "run.h"
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

// A message of ours must not end the launch: stderr may be a closed pipe, or a file at its limit.
static const int signals_of_writing[] = {SIGPIPE, SIGXFSZ};
static struct sigaction inherited_actions[COUNT_OF(signals_of_writing)];

static void ignore_signals_of_writing(void) {
  for (size_t i = 0; i < COUNT_OF(signals_of_writing); i++)
    sigaction(signals_of_writing[i], &(struct sigaction){.sa_handler = SIG_IGN},
              &inherited_actions[i]);
}

static void restore_signals_of_writing(void) {
  for (size_t i = 0; i < COUNT_OF(signals_of_writing); i++) {
    signal(signals_of_writing[i], SIG_IGN); // discards one that is blocked and pending
    sigaction(signals_of_writing[i], &inherited_actions[i], NULL);
  }
}

static void insist_on(const char *error) {
  if (error)
    die("%s", error);
}

static int exec_command(const char *path, char **command) {
  restore_signals_of_writing();
  execvp(path, command);
  int error = errno;
  complain("%s: %s", *command, error == ENOENT ? why_not_found(*command) : strerror(error));
  return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static void plan_as_the_user(struct plan *plan, const struct invocation *invocation) {
  const struct identity *user = &invocation->user;
  const char *lost = user->name ? what_is_lost(user) : NULL;
  insist_on(become_but_keep_mounting(user));
  make_plan(plan, &invocation->request);
  if (lost)
    add_remark(plan, format("--user %s does not pass on %s. For a service, hugealign-service keeps "
                            "all that its unit sets",
                            user->name, lost));
  // A program's own stub gets the variable as it would have without us.
  if (plan->request.code == CODE_NONE && !invocation->has_options)
    plan->words = NULL;
}

static void apply_plan(struct plan *plan, const struct invocation *invocation) {
  bool has_changed_user = invocation->user.name && invocation->user.uid != 0;
  if (has_changed_user)
    insist_on(raise_capabilities());
  rehearse_plan(plan);
  if (!invocation->is_dry_run && (is_plan_met(plan) || !plan->options.require))
    stage_by_plan(plan);
  if (!invocation->is_dry_run && plan->needs_shared_tmpfs)
    plan->data_words = joined(plan->data_words, ",", provide_shared_tmpfs());
  if (has_changed_user)
    insist_on(drop_capabilities());
}

static void remark_on_staging(struct plan *plan, bool is_dry_run) {
  if (plan->enters_user_namespace)
    add_remark(plan, "--tmpfs puts an ordinary user in a user namespace, where all other users are "
                     "nobody. That breaks peer logins, key files, ssh, sudo and fakeroot: see "
                     "hugealign-run(1)");
  if (is_dry_run ? is_to_mount(plan)
                 : plan->options.log && count_with_fate(&plan->files, FATE_STAGED))
    add_remark(plan,
               "the command sees a staged file as read-only, with a different inode, size and "
               "contents than the original. ccache, cp, ln and flock notice that");
}

int main(int argc, char **argv) {
  static struct invocation invocation;
  static struct plan plan;
  read_invocation(argc, argv, &invocation);
  ignore_signals_of_writing();
  plan_as_the_user(&plan, &invocation);
  if (!plan.path && invocation.is_dry_run) {
    complain("%s: %s", *invocation.command, why_not_found(*invocation.command));
    return EXIT_NOT_FOUND;
  }
  if (!plan.path) // exec knows whether it is missing or forbidden
    return exec_command(*invocation.command, invocation.command);

  apply_plan(&plan, &invocation);
  remark_on_staging(&plan, invocation.is_dry_run);
  bool may_run = is_plan_met(&plan) || !plan.options.require;
  if (invocation.is_dry_run) {
    (invocation.json ? print_plan_as_json : print_plan)(&plan);
    return finish_program(may_run ? EXIT_GOOD : EXIT_CANCELED);
  }
  report_launch(&plan);
  if (!may_run)
    die("require is not met");
  if (count_with_fate(&plan.files, FATE_STAGED) && !watch_for_upgrades(&plan.files, argv) &&
      plan.options.log)
    complain("nothing watches for upgrades, so needrestart will not flag this process");
  prepare_environment(&plan);
  return exec_command(plan.path, invocation.command);
}
