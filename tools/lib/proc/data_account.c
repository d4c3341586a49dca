// SPDX-License-Identifier: MIT
//
// The kernel keeps no record of why a page is small. smaps does show each mapping's size and
// advice, so each mapping's small pages get the first cause that would be enough by itself.

#include "data_account.h"

#include "lib/base/text.h"
#include "system.h"

// The runtime starts once a process has asked for 8 to 16 MiB, so that small ones do not grow.
#define UNTREATED_HEAP (16 << 20)

// The largest guard below a thread's stack: glibc's on arm64.
#define LARGEST_GUARD (64 << 10)

static const struct {
  const char *name;
  bool could_be_huge;
  const char *message;
} causes[] = {
#define AS_ROW(constant, ...) {__VA_ARGS__},
    FOR_EACH_DATA_CAUSE(AS_ROW)};

struct situation {
  const struct process *process;
  enum data_kind kind;
  const struct data_request *request;
  uint64_t window_size;
  bool forbidden, always; // by the machine
  bool disabled;          // for the process
  bool uses_little;
};

static struct data_use use_of_kind(struct data_uses uses, enum data_kind kind) {
  return kind == DATA_HEAP ? uses.heap : uses.shared;
}

static struct situation situation_of(const struct process *process, enum data_kind kind,
                                     const struct data_request *request) {
  struct thp_setting enabled = thp_enabled();
  const char *shmem = choice_in(THP_SETTINGS "shmem_enabled");
  bool is_heap = kind == DATA_HEAP;
  return (struct situation){
      .process = process,
      .kind = kind,
      .request = request,
      .window_size = thp_size(),
      .forbidden = says_never(&enabled) || (!is_heap && is_word(shmem, "deny")),
      .always = is_word(is_heap ? enabled.word : shmem, "always"),
      .disabled = *enabled.word && has_disabled_thp(process->pid),
      .uses_little = use_of_kind(data_uses_of(process), kind).resident < least_data_treated(kind),
  };
}

static bool lies_above_a_guard(const struct process *process, size_t index) {
  const struct mapping *m = &process->mappings[index];
  return index && !m[-1].access && m[-1].range.end == m->range.start &&
         range_size(m[-1].range) <= LARGEST_GUARD;
}

// By mmap, by shmget, or on our own tmpfs.
static bool is_anonymous_shared(const struct mapping *m) {
  return after_prefix(m->path, "/dev/zero ") || after_prefix(m->path, "/sysv") ||
         after_prefix(m->path, "[anon_shmem:") || after_prefix(m->path, "/#");
}

static uint64_t bytes_outside_windows(struct range range, uint64_t window_size) {
  uint64_t start = align_up(range.start, window_size), end = align_down(range.end, window_size);
  return range_size(range) - (end > start ? end - start : 0);
}

// For the small pages in a mapping's whole windows.
static enum data_cause cause_of(const struct situation *s, size_t index) {
  const struct mapping_extras *extras = &s->process->extras[index];
  if (s->disabled || extras->refused)
    return DATA_TURNED_OFF;
  if (s->kind == DATA_SHARED && !is_anonymous_shared(&s->process->mappings[index]))
    return DATA_IN_A_FILE;
  if (s->uses_little)
    return DATA_TOO_LITTLE;
  if (s->forbidden)
    return DATA_FORBIDDEN;
  // We put shared memory on huge pages without advice, so it bears no mark.
  bool asked = s->request->asked[s->kind];
  if (extras->advised || (asked && s->kind == DATA_SHARED))
    return DATA_NOT_GRANTED;
  if (asked || s->request->is_static)
    return DATA_OUT_OF_REACH;
  return s->always ? DATA_NOT_GRANTED : DATA_NOT_ADVISED;
}

static struct data_use proportional_share(struct data_use use, const struct mapping *m,
                                          const struct mapping_extras *extras) {
  if (!m->resident)
    return is_shared_hugetlb(m) ? (struct data_use){0} : use;
  double huge = share(use.huge, use.resident) * (double)extras->proportional;
  return (struct data_use){extras->proportional, min_u64((uint64_t)huge, extras->proportional)};
}

static void add_mapping(struct data_account *account, const struct situation *s, size_t index,
                        enum counting counting) {
  const struct mapping *m = &s->process->mappings[index];
  const struct mapping_extras *extras = &s->process->extras[index];
  struct data_uses uses = {0};
  count_data(&uses, m);
  struct data_use whole = use_of_kind(uses, s->kind), use = whole;
  if (!whole.resident)
    return;
  if (counting == COUNT_PROPORTIONALLY)
    use = proportional_share(whole, m, extras);
  account->use.resident += use.resident;
  account->use.huge += use.huge;

  uint64_t small = use.resident - use.huge;
  if (s->kind == DATA_HEAP && !extras->advised && lies_above_a_guard(s->process, index)) {
    account->small[DATA_STACKS] += small;
    return;
  }
  // smaps does not say where in a mapping its small pages are. The ends can hold no others.
  double ends = (double)bytes_outside_windows(m->range, s->window_size);
  uint64_t in_pieces = min_u64(small, (uint64_t)(ends * share(use.resident, whole.resident)));
  account->small[DATA_SMALL_PIECES] += in_pieces;
  account->small[cause_of(s, index)] += small - in_pieces;
}

struct data_account account_for_data(const struct process *process, enum data_kind kind,
                                     const struct data_request *request, enum counting counting) {
  struct situation situation = situation_of(process, kind, request);
  struct data_account account = {0};
  for (size_t i = 0; i < process->mapping_count; i++)
    add_mapping(&account, &situation, i, counting);
  return account;
}

uint64_t least_data_treated(enum data_kind kind) {
  return kind == DATA_HEAP ? UNTREATED_HEAP : thp_size();
}

uint64_t missing_data_bytes(const struct data_account *account, enum data_kind kind) {
  uint64_t bytes = 0;
  for (int cause = 0; cause < DATA_CAUSE_COUNT; cause++)
    bytes += causes[cause].could_be_huge ? account->small[cause] : 0;
  return kind == DATA_HEAP ? bytes - min_u64(bytes, UNTREATED_HEAP) : bytes;
}

enum data_cause main_data_cause(const struct data_account *account) {
  int largest = 0;
  for (int cause = 0; cause < DATA_CAUSE_COUNT; cause++)
    largest = account->small[cause] > account->small[largest] ? cause : largest;
  return largest;
}

// Rss leaves hugetlb out.
bool is_shared_hugetlb(const struct mapping *m) {
  return m->access & ACCESS_SHARED && m->access & PF_W && m->huge && !m->resident;
}

const char *data_kind_text(enum data_kind kind) {
  return kind == DATA_HEAP ? "heap" : "shared memory";
}

const char *data_cause_name(enum data_cause cause) {
  return causes[cause].name;
}

const char *data_cause_text(enum data_cause cause, enum data_kind kind) {
  if (cause != DATA_NOT_ADVISED)
    return causes[cause].message;
  return format("%s. Try hugealign-run --code=none --%s", causes[cause].message,
                kind == DATA_HEAP ? "heap" : "shared");
}
