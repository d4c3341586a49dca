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

// A copy that takes a tenth of the limit changes how a container has to be sized.
#define LARGE_SHARE_OF_LIMIT 10
#define GOOD_COVERAGE 90

static void warn_about_file(struct examination *e) {
  const struct elf_file *file = &e->subject.file;
  const char *path = e->subject.path;
  struct stub stub = find_stub(file);
  struct prediction prediction = predict_file(file, e->thp_size, options_from(stub.options).widen);
  struct coverage now = prediction.worst, widened = predict_file(file, e->thp_size, true).worst;
  // Patching again would change nothing.
  bool may_patch = !stub.is_embedded && patcher_line_for(path, false);
  const char *relink = may_patch ? "link it with hugealign, or patch it" : "link it with hugealign";
  const char *command =
      may_patch ? format("hugealign-patch --dry-run -- %s", shell_word(path)) : NULL;

  if (!reaches_percent(now.eligible_bytes, now.code_bytes, GOOD_COVERAGE)) {
    const char *advice =
        stub.present && widened.eligible_bytes > now.eligible_bytes
            ? format("use the option widen, which gives %s, or %s", eligible_text(&widened), relink)
            : relink;
    diagnose(e, GENERAL, cause_with(CAUSE_LAYOUT, .detail = eligible_text(&now), .advice = advice),
             command);
  }
  if (e->trials[METHOD_FILE].worked && share_by_file(&prediction) < eligible_share(&now)) {
    const char *shares =
        format("%s of its code, and a copy %s", text_by_file(&prediction), eligible_text(&now));
    diagnose(e, GENERAL, cause_with(CAUSE_BEYOND_FILE, .detail = shares, .advice = relink),
             command);
  }
  if (!stub.present) {
    const char *flags = launcher_words_for(path, false, e->may_stage);
    const char *advice =
        flags ? format("start it with hugealign-run %s, or %s", flags, relink) : relink;
    diagnose(e, GENERAL, cause_with(CAUSE_NO_STUB, .advice = advice), command);
  }
  examine_loader(e);
}

static void warn_about_stalls(struct examination *e) {
  if (is_word(choice_in(THP_SETTINGS "defrag"), "always"))
    diagnose_setting(e, GENERAL, cause_of(CAUSE_DEFRAG_ALWAYS), "madvise", THP_SETTINGS "defrag");
  const char *zones = read_text("/proc/buddyinfo");
  uint64_t ready = free_blocks(zones, __builtin_ctzll(e->thp_size / base_page_size()));
  uint64_t needed = max_u64(e->copy_bytes / e->thp_size, 1);
  const char *lack =
      format("%" PRIu64 " of the %" PRIu64 " huge pages needed are free", ready, needed);
  // The buddy lists have no order as high as the huge pages of a kernel with large base pages.
  if (*zones && ready < needed && e->thp_size / base_page_size() <= 1024)
    diagnose_setting(e, GENERAL, cause_with(CAUSE_FEW_FREE_HUGE_PAGES, .detail = lack), "1",
                     "/proc/sys/vm/compact_memory");
}

void find_warnings(struct examination *e) {
  if (e->subject.path)
    warn_about_file(e);
  warn_about_stalls(e);
  struct limit limit = memory_limit();
  const char *copy =
      format("%s of the cgroup's %s", size_text(e->copy_bytes), size_text(limit.bytes));
  if (limit.path && !e->trials[METHOD_FILE].worked &&
      e->copy_bytes * LARGE_SHARE_OF_LIMIT > limit.bytes)
    diagnose(e, GENERAL, cause_with(CAUSE_COPY_NEAR_LIMIT, .detail = copy, .file = limit.path),
             NULL);
}
