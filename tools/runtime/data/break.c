// SPDX-License-Identifier: 0BSD
//
// glibc's main heap, below the program break. It grows by 128 KiB, so no window is whole when it is
// first touched. M_TOP_PAD makes it whole in time. The window is then collapsed as malloc enters
// it, while there is next to nothing to copy. Unlike advice, that leaves no flag on the heap, so
// what malloc_trim gives back stays given back.

#include <stdlib.h>

// The size from which glibc maps a block by itself, as far as we can tell.
static uint64_t mmap_threshold = 128 * KIB;

// As mallopt(3) has them. musl's headers lack them.
enum { TRIM_THRESHOLD = -1, TOP_PAD = -2, MMAP_THRESHOLD = -3, MMAP_MAX = -4 };
#define DEFAULT_TOP_PAD (128 * KIB)
#define LARGEST_MMAP_THRESHOLD (32 * MIB)

static uint64_t heap_start;
static uint64_t top_pad; // 0 while it is the default
static bool has_padded, has_ended_padding, program_sets_thresholds;

static struct {
  struct range window; // the highest that malloc has entered
  bool is_paid, is_collapsed;
  bool is_kernels; // it was whole in time for the huge fault of THP "always", and so looks full
  uint64_t last_break;
} frontier;

static uint64_t current_break(void) {
  return (uintptr_t)next.sbrk(0);
}

static bool user_has_tuned_malloc(void) {
  for (const char *text = getenv("GLIBC_TUNABLES"); text && *text; text++)
    if (after_prefix(text, "glibc.malloc."))
      return true;
  return getenv("MALLOC_TOP_PAD_") || getenv("MALLOC_TRIM_THRESHOLD_") ||
         getenv("MALLOC_MMAP_THRESHOLD_") || getenv("MALLOC_MMAP_MAX_");
}

static void start_at_break(void) {
  heap_start = current_break();
  has_ended_padding |= user_has_tuned_malloc();
}

static bool is_below_break(uint64_t address) {
  return address >= heap_start && address < current_break();
}

// Puts M_TOP_PAD back to glibc's default, until the heap next grows or for good.
static void drop_top_pad(void) {
  if (LOAD(top_pad) && EXCHANGE(top_pad, 0))
    next.mallopt(TOP_PAD, DEFAULT_TOP_PAD);
}

// mallopt takes a lock of malloc's, and prctl may be called in a signal handler or after a raw
// clone. So the pad goes only at the next look.
static void end_top_pad(void) {
  STORE(has_ended_padding, true);
}

// Before the program's own mallopt. If that concerns our settings, we leave them alone from now on.
static void notice_mallopt(int setting) {
  if (setting > TRIM_THRESHOLD || setting < MMAP_MAX)
    return;
  STORE(program_sets_thresholds, true);
  end_top_pad();
  drop_top_pad();
}

// Before the program frees a block that has its own mapping, of SIZE bytes.
// Setting M_TOP_PAD stops glibc from doing this itself. A loop that frees a large buffer would then
// map and fault it in anew at each turn.
static void slide_mmap_threshold(uint64_t size) {
  if (size <= LOAD(mmap_threshold) || size >= LARGEST_MMAP_THRESHOLD)
    return;
  STORE(mmap_threshold, size);
  if (LOAD(has_padded) && !LOAD(program_sets_thresholds)) {
    next.mallopt(MMAP_THRESHOLD, (int)size);
    next.mallopt(TRIM_THRESHOLD, 2 * (int)size);
  }
}

// Under a limit, memory that is mapped and untouched would make malloc fail sooner.
static bool may_map_ahead(void) {
  return !machine.accounts_strictly && soft_limit(RLIMIT_AS) == UINT64_MAX &&
         soft_limit(RLIMIT_DATA) == UINT64_MAX;
}

// The next break is to lie just past the end of a window. What lies past it is faulted in small.
static void pad_from(uint64_t now) {
  uint64_t pad = align_up(now, process.window) + process.window - now;
  if (!may_map_ahead()) {
    end_top_pad();
  } else if (EXCHANGE(top_pad, pad) != pad) {
    STORE(has_padded, true);
    next.mallopt(TOP_PAD, (int)pad);
  }
}

static void enter_window(struct range window, uint64_t now) {
  struct range below = range_at(window.start - process.window, process.window);
  bool is_huge = frontier.is_collapsed || frontier.is_kernels;
  bool is_sample = !is_huge || frontier.window.start != below.start;
  if (is_sample && !has_credit(BREAK_ACCOUNT, process.window))
    earn_credit(BREAK_ACCOUNT, below, true);
  frontier.window = window;
  frontier.is_paid = spend_credit(BREAK_ACCOUNT, process.window);
  frontier.is_collapsed = false;
  frontier.is_kernels = machine.always_huge && window.end <= now;
}

static void advance(struct range window, uint64_t now) {
  if (now <= frontier.window.start) // the heap was trimmed, and all above the break is new again
    frontier.window = range_at(align_down(now, process.window), process.window);
  if (window.start > frontier.window.start)
    enter_window(window, now);
  frontier.last_break = now;
  bool is_due = frontier.is_paid && !frontier.is_collapsed;
  if (is_due && frontier.window.end <= now) {
    collapse_and_judge(frontier.window);
    frontier.is_collapsed = true;
  }
  if (is_due || has_credit(BREAK_ACCOUNT, process.window))
    pad_from(now);
  else if (!frontier.is_paid)
    drop_top_pad();
}

// A block that glibc's malloc has just returned ends at ADDRESS, below the break.
static void follow_break(uint64_t address) {
  struct range window = range_at(align_down(address, process.window), process.window);
  uint64_t now = current_break();
  bool is_news = window.start > LOAD(frontier.window.start) || now != LOAD(frontier.last_break);
  if (!is_news || LOAD(has_ended_padding) ||
      address < heap_start + WINDOWS_LEFT_ALONE * process.window || !try_lock())
    return;
  if (machine_allows() && machine.can_collapse)
    advance(window, now);
  unlock();
}
