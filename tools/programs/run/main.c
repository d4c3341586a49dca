// SPDX-License-Identifier: MIT
//
// Resolve, plan, apply, drop, exec. Under --user, root becomes that user before it looks at any
// file, and keeps only the right to mount. That right has effect while the plan is applied, and is
// gone before the watcher or the command starts.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "run.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// As env has them.
enum { EXIT_CANCELED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct invocation {
  struct launch_request request;
  bool has_options; // as opposed to option words that it has inherited
  struct identity user;
  bool is_dry_run, json;
  char **command;
};

static const struct program program = {
    .name = "hugealign-run",
    .help = "Usage: hugealign-run [OPTION]... [--] COMMAND [ARG]...\n"
            "Run an unmodified program, and its child processes, on huge pages. If no option\n"
            "names the heap, shared memory or code, that means the heap.\n"
            "\n"
            "      --heap[=malloc]   put large private memory on them, whoever allocates it;\n"
            "                        with =malloc, only set glibc's tunable\n"
            "      --shared          put large shared memory on them\n"
            "      --code WAY        tmpfs: run the code from huge copies that processes share\n"
            "                        preload: remap it by a library, which mostly copies it\n"
            "                        none: leave the code alone\n"
            "      --tmpfs           the same as --code=tmpfs\n"
            "      --with FILE       under --tmpfs, stage FILE and its libraries too\n"
            "      --user NAME       as root, run COMMAND as this user\n"
            "      --options STRING  runtime options, such as widen,log; sets HUGEALIGN\n"
            "      --dry-run         print the plan, and run nothing\n"
            "      --format FORMAT   of the plan: text or json\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: that of COMMAND; 125 on misuse or if the option require is not met,\n"
            "126 if COMMAND cannot be run, 127 if it is not found.\n",
    .trouble_status = EXIT_CANCELED,
    .defers_locale = true,
};

enum { CODE = 256, TMPFS, WITH, USER, OPTIONS, HEAP, SHARED, DRY_RUN, FORMAT };

static const struct option options[] = {
    {"code", required_argument, NULL, CODE},       {"tmpfs", no_argument, NULL, TMPFS},
    {"with", required_argument, NULL, WITH},       {"user", required_argument, NULL, USER},
    {"options", required_argument, NULL, OPTIONS}, {"heap", optional_argument, NULL, HEAP},
    {"shared", no_argument, NULL, SHARED},         {"dry-run", no_argument, NULL, DRY_RUN},
    {"format", required_argument, NULL, FORMAT},   COMMON_OPTIONS,
};

static void choose_way(struct launch_request *request, enum code_way way) {
  if (request->code && request->code != way)
    die_of_misuse("--code: name only one of %s and %s", code_way_name(request->code),
                  code_way_name(way));
  request->code = way;
}

static void take_option(struct invocation *invocation, int option) {
  static const char *const heap_ways[] = {"all", "malloc"};
  struct launch_request *request = &invocation->request;
  request->shared |= option == SHARED;
  invocation->has_options |= option == OPTIONS;
  if (option == CODE || option == TMPFS)
    choose_way(request, option == TMPFS ? CODE_TMPFS : code_argument(optarg));
  if (option == WITH)
    APPEND(request->with, request->with_count, optarg);
  if (option == USER)
    invocation->user = user_argument(optarg);
  if (option == OPTIONS)
    request->words = stub_options_argument(request->words, optarg);
  if (option == HEAP)
    request->heap = optarg && choice_argument("--heap", optarg, heap_ways, COUNT_OF(heap_ways))
                        ? HEAP_MALLOC
                        : HEAP_ALL;
  if (option == DRY_RUN)
    invocation->is_dry_run = request->lists_libraries = true;
  if (option == FORMAT)
    invocation->json = json_argument(optarg);
}

static void read_invocation(int argc, char **argv, struct invocation *invocation) {
  start_program(&program);
  for (int option; (option = next_option(argc, argv, "+:hV", options)) != -1;)
    take_option(invocation, option);
  struct launch_request *request = &invocation->request;
  if (optind == argc)
    die_of_misuse("name a command to run");
  if (request->with_count && request->code != CODE_TMPFS)
    die_of_misuse("--with is for --tmpfs");
  if (invocation->json && !invocation->is_dry_run)
    die_of_misuse("--format is for --dry-run");
  if (!request->words)
    request->words = getenv("HUGEALIGN");
  invocation->command = argv + optind;
  request->command = argv[optind];
}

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
