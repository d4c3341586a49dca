// SPDX-License-Identifier: 0BSD
//
// From options and an object to huge pages, a log line and the verdict on "require".

#include "object.h"

#include "report.h"
#include "sys.h"
#include "text.h"
#include "treat.h"

#define EXIT_REQUIRE_FAILED 125

static void complain(const char *word, size_t length) {
  char shown[64];
  append(&(struct text){shown, shown + min_u64(length, sizeof shown - 1)}, "%s", word);
  say(shown, "unknown option, skipped", "");
}

void add_options(struct task *task, const char *text) {
  if (text)
    parse_options(&task->options, text, complain);
}

bool run_task(struct task *task, struct hugealign_result *result, bool may_exit) {
  treat(task);
  if (!result && !has_option(task, OPTION_LOG | OPTION_REQUIRE))
    return true;

  struct hugealign_result unwanted;
  result = result ? result : &unwanted;
  bool met = make_report(task, result) || !has_option(task, OPTION_REQUIRE);
  if (!met && may_exit) {
    say(task->name, "require is not met: ", result->message);
    sys2(SYS_exit_group, EXIT_REQUIRE_FAILED, 0);
  }
  if (has_option(task, OPTION_LOG))
    say(task->name, "", result->message);
  return met;
}

void run_for_bystander(struct task *task) {
  if (range_size(image_span(&task->image)) >= task->image.window_size)
    run_task(task, NULL, false);
}
