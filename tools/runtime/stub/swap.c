// SPDX-License-Identifier: 0BSD
//
// Replacing code of a running program. Other threads may be executing in it, and so may this very
// function, so there must be no moment at which it is unmapped or holds other bytes. Methods
// therefore build the new mapping at another address, and one mremap swaps it in under the
// kernel's lock. A thread that faults meanwhile waits for that lock, and then finds the new pages.

// A new mapping that is not in its place yet. On failure there is none, and RANGE is empty.
struct twin {
  struct outcome outcome;
  struct range range;
};

static inline struct twin no_twin(struct outcome outcome) {
  return (struct twin){outcome, {0, 0}};
}

// Builds a huge, executable twin of the current window.
typedef struct twin window_builder(struct treatment *t);

// Maps exactly AT if that is free. Kernels before 4.17 take the flag for a hint.
static int map_if_free(struct range at, int prot, int fd, uint64_t offset) {
  int flags = (fd == NO_FILE ? PRIVATE_ANONYMOUS : MAP_PRIVATE) | LINUX_MAP_FIXED_NOREPLACE;
  struct sys_result mapped = sys_mmap(at, prot, flags, fd, offset);
  if (mapped.error || mapped.value == at.start)
    return mapped.error;
  sys_munmap(range_at(mapped.value, range_size(at)));
  return EEXIST;
}

// A private mapping as large as TARGET, and as far from a window boundary, at a free address.
// It is anonymous if FD is NO_FILE.
// Not MAP_FIXED over a reservation: if that fails, there is no telling whose the range then is.
// So the reservation is given back first, and if another thread takes the room, we try again.
static struct twin map_like(const struct treatment *t, struct range target, int prot, int fd,
                            uint64_t offset) {
  uint64_t size = range_size(target), slack = t->image.window_size;
  int error = EEXIST;
  for (int tries = 0; tries < 4 && error == EEXIST; tries++) {
    struct sys_result room =
        sys_mmap(range_at(0, size + slack), PROT_NONE, PRIVATE_ANONYMOUS, NO_FILE, 0);
    if (room.error)
      return no_twin(blame(CAUSE_CANNOT_MAP, room.error));
    sys_munmap(range_at(room.value, size + slack));
    struct range place = range_at(room.value + (target.start - room.value) % slack, size);
    if (!(error = map_if_free(place, prot, fd, offset)))
      return (struct twin){SUCCESS, place};
  }
  return no_twin(blame(CAUSE_CANNOT_MAP, error));
}

// Unmaps TWIN if OUTCOME, that of a step on it, is a failure.
static struct twin keep_if(struct outcome outcome, struct twin twin) {
  if (failed(twin.outcome) || !failed(outcome))
    return twin;
  sys_munmap(twin.range);
  return no_twin(outcome);
}

// mremap unmaps its target before steps that can still fail, as they do for hugetlb before Linux
// 5.16. So the move is first made to a place that does not matter. If that fails, the place may be
// another thread's by now, and is left alone.
static struct twin rehearse_move(const struct treatment *t, struct twin twin) {
  if (failed(twin.outcome))
    return twin;
  struct twin place = map_like(t, twin.range, PROT_NONE, NO_FILE, 0);
  struct outcome outcome = place.outcome;
  if (!failed(outcome))
    outcome = blame(CAUSE_CANNOT_MAP, sys_move(twin.range, place.range.start));
  return failed(outcome) ? keep_if(outcome, twin) : place;
}

struct move {
  struct range from;
  uint64_t to;
};

static int make_move(void *argument) {
  const struct move *move = argument;
  return sys_move(move->from, move->to);
}

// Puts TWIN in the place of TARGET, all of which is ours to replace. If anything fails, TWIN is
// unmapped and TARGET is left as it was.
static struct outcome swap_in(struct treatment *t, struct twin twin, struct range target) {
  twin = rehearse_move(t, twin);
  if (failed(twin.outcome))
    return twin.outcome;
  // A uprobe that was armed while we worked may have left its trap in a copy.
  struct outcome outcome = check_unmodified(t, target);
  if (!failed(outcome))
    outcome = while_loaded(t->object, make_move, &(struct move){twin.range, target.start},
                           CAUSE_CANNOT_MAP);
  return keep_if(outcome, twin).outcome;
}

// Checks that the current window may be replaced, and swaps in what BUILD gives.
static struct outcome replace_window(struct treatment *t, window_builder *build) {
  struct range window = current_window(t);
  struct gaps gaps;
  struct outcome outcome = survey_range(t, window, &gaps);
  if (!failed(outcome))
    outcome = check_unmodified(t, window);
  // What an earlier run made huge looks foreign or modified.
  if (failed(outcome))
    return is_huge(t, window.start) ? SUCCESS : outcome;

  // Once the gaps are ours, no other thread can map something there for the swap to destroy.
  unsigned claimed = 0;
  while (claimed < gaps.count && !failed(outcome)) {
    outcome = blame(CAUSE_CANNOT_MAP, map_if_free(gaps.ranges[claimed], PROT_NONE, NO_FILE, 0));
    claimed += !failed(outcome);
  }
  if (!failed(outcome))
    outcome = swap_in(t, build(t), window);
  while (failed(outcome) && claimed)
    sys_munmap(gaps.ranges[--claimed]);
  return outcome;
}
