// SPDX-License-Identifier: MIT
//
// The kernel keeps no record of why a page is small. smaps does show each mapping's size and
// advice, and pagemap how full its ranges are. So each mapping's small pages get the first cause
// that would be enough by itself.

#include "inspection.h"

#include "lib/base/text.h"
#include "lib/proc/system.h"

#include <string.h>

// The TLB covers most of a heap below this size even on small pages.
#define SMALL_HEAP (16 << 20)

struct situation {
  const struct process *process;
  enum memory kind;
  const struct data_request *request;
  bool forbidden, always; // by the machine
  bool disabled;          // for the process
  bool uses_little;
};

bool is_anonymous_shared(const struct mapping *m) {
  return after_prefix(m->path, "/dev/zero ") || after_prefix(m->path, "/sysv") ||
         after_prefix(m->path, "[anon_shmem:") || after_prefix(m->path, "/#") ||
         after_prefix(m->path, FOLDER_PREFIX);
}

static uint64_t bytes_outside_windows(struct range range) {
  uint64_t start = align_up(range.start, thp_size()), end = align_down(range.end, thp_size());
  return range_size(range) - (end > start ? end - start : 0);
}

// What keeps a mapping small however full it is, if anything.
static enum cause_kind obstacle_to(const struct situation *s, size_t index) {
  if (s->disabled || s->process->extras[index].refused)
    return CAUSE_TURNED_OFF;
  if (s->kind == MEMORY_SHARED && !is_anonymous_shared(&s->process->mappings[index]))
    return CAUSE_IN_A_FILE;
  if (s->uses_little)
    return CAUSE_TOO_LITTLE;
  return s->forbidden ? CAUSE_FORBIDDEN : CAUSE_NONE;
}

static enum cause_kind why_dense_is_small(const struct situation *s, size_t index) {
  // We put shared memory on huge pages without advice, so it bears no mark.
  bool asked = s->request->asked[s->kind];
  if (s->process->extras[index].advised || s->always || (asked && s->kind == MEMORY_SHARED))
    return CAUSE_NOT_GRANTED;
  return asked || s->request->is_static ? CAUSE_OUT_OF_REACH : CAUSE_NOT_ADVISED;
}

static void assign(struct data_account *account, enum cause_kind cause, uint64_t bytes,
                   uint64_t *left) {
  account->small[cause] += min_u64(bytes, *left);
  *left -= min_u64(bytes, *left);
}

static void assign_full_windows(struct data_account *account, const struct situation *s,
                                size_t index, uint64_t *left) {
  struct window_search search = search_mapping(s->process, index);
  uint64_t dense = 0, copy_on_write = 0;
  for (struct small_window window; next_small_window(&search, &window);) {
    dense += window.is_dense ? window.resident : 0;
    copy_on_write += window.is_copy_on_write ? window.resident : 0;
  }
  uint64_t among_dense = min_u64(dense, search.huge_again);
  copy_on_write -= min_u64(copy_on_write, search.huge_again - among_dense);
  account->dense = min_u64(dense - among_dense, *left);
  assign(account, why_dense_is_small(s, index), account->dense, left);
  assign(account, CAUSE_COPY_ON_WRITE, copy_on_write, left);
}

static void explain_mapping(struct data_account *account, const struct situation *s, size_t index) {
  const struct mapping *m = &s->process->mappings[index];
  const struct mapping_extras *extras = &s->process->extras[index];
  uint64_t left = account->use.resident - account->use.huge;
  enum cause_kind obstacle = obstacle_to(s, index);
  if (!obstacle)
    assign_full_windows(account, s, index, &left);
  if (extras->stacks_end)
    assign(account, CAUSE_STACKS, extras->refused ? left : extras->stacks_end - m->range.start,
           &left);
  // smaps does not say where in a mapping its small pages are. The ends can hold no others.
  assign(account, CAUSE_SMALL_PIECES, bytes_outside_windows(m->range), &left);
  if (!obstacle)
    obstacle = is_aligned_in_its_file(m) ? CAUSE_SPARSE : why_dense_is_small(s, index);
  assign(account, obstacle, left, &left);
}

static void add_share(struct data_account *sum, const struct data_account *part, double share) {
  sum->use.resident += (uint64_t)((double)part->use.resident * share);
  sum->use.huge += (uint64_t)((double)part->use.huge * share);
  sum->dense += (uint64_t)((double)part->dense * share);
  for (int cause = 0; cause < CAUSE_COUNT; cause++)
    sum->small[cause] += (uint64_t)((double)part->small[cause] * share);
}

struct data_accounts account_for_data(const struct process *process, enum memory kind,
                                      const struct data_request *request) {
  struct thp_setting enabled = thp_enabled(), shmem = shmem_enabled();
  struct data_uses uses = data_uses_of(process);
  bool is_heap = kind == MEMORY_HEAP;
  struct situation situation = {
      .process = process,
      .kind = kind,
      .request = request,
      .forbidden = says_never(&enabled) || (!is_heap && is_word(shmem.word, "deny")),
      .always = is_word(is_heap ? enabled.word : shmem.word, "always"),
      .disabled = *enabled.word && has_disabled_thp(process->pid),
      .uses_little = (is_heap ? uses.heap : uses.shared).resident < least_worthwhile(kind),
  };
  struct data_accounts accounts = {0};
  for (size_t i = 0; i < process->mapping_count; i++) {
    const struct mapping *m = &process->mappings[i];
    if (memory_of(m) != kind)
      continue;
    struct data_account part = {.use = {max_u64(m->resident, m->huge), m->huge}};
    explain_mapping(&part, &situation, i);
    add_share(&accounts.in_full, &part, 1);
    add_share(&accounts.proportional, &part,
              m->resident ? share(process->extras[i].proportional, m->resident)
                          : !is_shared_hugetlb(m));
  }
  return accounts;
}

uint64_t least_worthwhile(enum memory kind) {
  return kind == MEMORY_HEAP ? SMALL_HEAP : thp_size();
}

uint64_t missing_data_bytes(const struct data_account *account, enum memory kind,
                            bool from_outside) {
  const uint64_t *small = account->small;
  uint64_t bytes = small[CAUSE_FORBIDDEN] + small[CAUSE_NOT_ADVISED] + small[CAUSE_NOT_GRANTED] +
                   (from_outside ? small[CAUSE_OUT_OF_REACH] : 0);
  return kind == MEMORY_HEAP ? bytes - min_u64(bytes, SMALL_HEAP) : bytes;
}

enum cause_kind main_data_cause(const struct data_account *account) {
  int largest = CAUSE_SMALL_PIECES;
  for (int cause = 0; cause < CAUSE_COUNT; cause++)
    largest = account->small[cause] > account->small[largest] ? cause : largest;
  return largest;
}

struct cause explain_data(enum cause_kind cause, enum memory kind,
                          const struct data_request *request) {
  if (cause != CAUSE_TURNED_OFF)
    return cause_with(cause, .detail = memory_name(kind));
  return cause_with(cause, .detail = joined("the program or what started it", ", or ",
                                            kind == MEMORY_HEAP && request->asked[kind]
                                                ? "by our library after a purge or a fork"
                                                : ""));
}

// Rss leaves hugetlb out.
bool is_shared_hugetlb(const struct mapping *m) {
  return m->access & ACCESS_SHARED && m->access & PF_W && m->huge && !m->resident;
}

const char *data_kind_text(enum memory kind) {
  return kind == MEMORY_HEAP ? "heap" : "shared memory";
}
