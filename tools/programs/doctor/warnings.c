// SPDX-License-Identifier: MIT
//
// What works, but may disappoint.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/elf/predict.h"
#include "lib/proc/cgroup.h"
#include "lib/stage/advice.h"

#include <inttypes.h>
#include <string.h>

// A copy that takes a tenth of the limit changes how a container has to be sized.
#define LARGE_SHARE_OF_LIMIT 10
#define GOOD_COVERAGE 90

static void warn_about_file(struct examination *e) {
  const struct elf_file *file = &e->subject.file;
  struct stub stub = find_stub(file);
  struct prediction prediction = predict_file(file, e->thp_size, options_from(stub.options).widen);
  struct coverage plan = prediction.worst;
  // Patching again would change nothing.
  bool may_patch = !stub.is_embedded && patcher_line_for(e->subject.path, false);
  const char *ways = may_patch ? ", or patch it" : "";
  const char *dry_run =
      may_patch ? format("hugealign-patch --dry-run -- %s", shell_word(e->subject.path)) : NULL;
  struct coverage widened = predict_file(file, e->thp_size, true).worst;
  const char *widening =
      stub.present && widened.eligible_bytes > plan.eligible_bytes
          ? format("use the option widen, which gives %s, or ", eligible_text(&widened))
          : "";
  const char *launching = launcher_words_for(e->subject.path, false, e->may_stage);
  if (!reaches_percent(plan.eligible_bytes, plan.code_bytes, GOOD_COVERAGE))
    diagnose(e, GENERAL, "layout",
             format("its layout lets only %s of the code be huge", eligible_text(&plan)),
             format("%slink it with hugealign%s", widening, ways), dry_run);
  if (e->trials[METHOD_FILE].worked && share_by_file(&prediction) < eligible_share(&plan))
    diagnose(e, GENERAL, "needs-copy",
             format("the method file can reach only %s of its code, and a copy %s",
                    text_by_file(&prediction), eligible_text(&plan)),
             format("link it with hugealign%s", ways), dry_run);
  if (!stub.present)
    diagnose(e, GENERAL, "no-stub", "it has no stub, so nothing will ask for huge pages",
             format("link it with hugealign%s%s",
                    launching ? format(", start it with hugealign-run %s", launching) : "", ways),
             dry_run);
  examine_loader(e);
}

static void warn_about_stalls(struct examination *e) {
  if (strcmp(choice_in(THP_SETTINGS "defrag"), "always") == 0)
    diagnose_setting(
        e, GENERAL, "defrag-always",
        "defrag is always, so any fault that wants a huge page may wait for compaction",
        "limit that to memory that asks for it", "madvise", THP_SETTINGS "defrag");
  const char *zones = read_text("/proc/buddyinfo");
  uint64_t ready = free_blocks(zones, __builtin_ctzll(e->thp_size / base_page_size()));
  uint64_t needed = max_u64(e->copy_bytes / e->thp_size, 1);
  // The buddy lists have no order as high as the huge pages of a kernel with large base pages.
  if (*zones && ready < needed && e->thp_size / base_page_size() <= 1024)
    diagnose_setting(e, GENERAL, "few-free-huge-pages",
                     format("%" PRIu64 " huge page%s free and %" PRIu64
                            " needed, so a start may stall in compaction",
                            ready, ready == 1 ? " is" : "s are", needed),
                     "lower the option budget, or compact memory beforehand", "1",
                     "/proc/sys/vm/compact_memory");
}

void find_warnings(struct examination *e) {
  if (e->subject.path)
    warn_about_file(e);
  warn_about_stalls(e);
  struct limit limit = memory_limit();
  if (limit.path && !e->trials[METHOD_FILE].worked &&
      e->copy_bytes * LARGE_SHARE_OF_LIMIT > limit.bytes)
    diagnose(e, GENERAL, "copy-near-limit",
             format("each start would copy %s, of the cgroup's %s, and that cannot be reclaimed",
                    size_text(e->copy_bytes), size_text(limit.bytes)),
             format("use the option file, which never copies, or raise %s", limit.path), NULL);
}
