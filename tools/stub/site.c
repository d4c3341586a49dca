// SPDX-License-Identifier: 0BSD
//
// Replacing a window of a running program. Other threads may be executing in it, and so may this
// very code, so there must be no moment at which it is unmapped or holds other bytes. Methods
// therefore build the new mapping elsewhere, and one mremap swaps it in under the kernel's lock.
//
// The planner knows only the headers. This file checks that the process still looks that way.

#include "site.h"

#include "pages.h"
#include "sys.h"

// The parts of a window that nothing maps.
struct gaps {
  unsigned count;
  struct range ranges[3];
};

bool has_segment(const struct image *image, struct range range, unsigned flags) {
  for (size_t i = 0; i < image->phdr_count; i++) {
    const Elf64_Phdr *p = &image->phdrs[i];
    if ((p->p_flags & flags) == flags && range_size(pages_within(image, p, range)))
      return true;
  }
  return false;
}

static bool add_gap(const struct job *job, struct gaps *gaps, struct range gap) {
  if (gap.start >= gap.end)
    return true;
  if (gaps->count == COUNT_OF(gaps->ranges) || has_segment(&job->image, gap, 0))
    return false;
  gaps->ranges[gaps->count++] = gap;
  return true;
}

static void remember_source(struct job *job, const struct maps *maps) {
  job->source = maps->current;
  job->code_prot = PROT_READ | PROT_EXEC | maps->guarded * ARCH_GUARD_PROT;
  const char *from = maps->current.path;
  for (char *to = job->path; (*to++ = *from++);)
    continue;
}

// Whether a loader could have left the current mapping as it is. Between segments, glibc leaves
// the file mapped without access, and musl leaves it readable.
static bool accept_mapping(struct job *job, const struct maps *maps) {
  const struct mapping *m = &maps->current;
  struct range piece = intersect(m->range, maps->within);
  if (m->method != METHOD_FILE || m->access & (PF_W | ACCESS_SHARED))
    return false;
  if (!has_segment(&job->image, piece, PF_X))
    return m->access & PF_R || !has_segment(&job->image, piece, 0);
  if (m->access != (PF_R | PF_X))
    return false;
  remember_source(job, maps);
  return true;
}

static long survey(struct job *job, struct gaps *gaps) {
  struct range window = job_range(job);
  gaps->count = 0;
  if (range_covers(job->source.range, window))
    return 0;

  struct maps maps;
  uint64_t reached = window.start, inode = 0;
  bool ours = true;
  for (open_maps(&maps, window, ARCH_GUARD_PROT); ours && next_mapping(&maps);) {
    ours = (!inode || inode == maps.current.inode) && accept_mapping(job, &maps) &&
           add_gap(job, gaps, (struct range){reached, maps.current.range.start});
    reached = maps.current.range.end;
    inode = maps.current.inode;
  }
  if (!close_maps(&maps))
    return CAUSE_NO_PROC;
  return ours && add_gap(job, gaps, (struct range){reached, window.end}) ? 0 : CAUSE_FOREIGN;
}

long find_source(struct job *job) {
  struct gaps gaps;
  return survey(job, &gaps);
}

// Maps exactly AT if that is free. Kernels before 4.17 take the flag for a hint.
static long map_if_free(struct range at, int prot, int fd, uint64_t offset) {
  int flags = (fd < 0 ? PRIVATE_ANONYMOUS : MAP_PRIVATE) | LINUX_MAP_FIXED_NOREPLACE;
  long address = sys_mmap(at, prot, flags, fd, offset);
  if (address < 0)
    return CAUSE_MAPPING + address;
  if ((uint64_t)address == at.start)
    return address;
  sys_munmap(range_at(address, range_size(at)));
  return CAUSE_MAPPING - EEXIST;
}

// Not MAP_FIXED over a reservation: if that fails, there is no telling whose the range then is.
long map_aligned(const struct job *job, int prot, int fd, uint64_t offset) {
  uint64_t size = job->image.window_size;
  long address = CAUSE_MAPPING - EEXIST;
  for (int tries = 0; tries < 4 && address == CAUSE_MAPPING - EEXIST; tries++) {
    long room = sys_mmap(range_at(0, 2 * size), PROT_NONE, PRIVATE_ANONYMOUS, -1, 0);
    if (room < 0)
      return CAUSE_MAPPING + room;
    sys_munmap(range_at(room, 2 * size));
    address = map_if_free(range_at(align_up(room, size), size), prot, fd, offset);
  }
  return address;
}

// Moves the mapping at STAGED to TARGET, unless that is a failure. If it stays, it is unmapped.
static long move_or_drop(const struct job *job, long staged, long target) {
  if (target >= 0) {
    target = sys_move(window_at(job, staged), target);
    if (target >= 0)
      return target;
    target += CAUSE_MAPPING;
  }
  sys_munmap(window_at(job, staged));
  return target;
}

static long stage_and_swap(struct job *job, stager *stage) {
  long staged = stage(job);
  // mremap unmaps its target before steps that can still fail, as they do for hugetlb before Linux
  // 5.16. So the move is rehearsed. If that fails, its target may be another thread's by now, and
  // is left alone.
  if (staged >= 0)
    staged = move_or_drop(job, staged, map_aligned(job, PROT_NONE, -1, 0));
  if (staged < 0)
    return staged;
  // A uprobe that was armed while we worked may have left its trap in a copy.
  long failure = check_unmodified(job);
  return move_or_drop(job, staged, failure ? failure : (long)job->window.start);
}

long replace_window(struct job *job, stager *stage) {
  struct gaps gaps;
  long result = survey(job, &gaps);
  if (result == 0)
    result = check_unmodified(job);
  // What an earlier run made huge looks foreign or modified.
  if (result < 0)
    return is_huge(job, job->window.start) ? 0 : result;

  unsigned claimed = 0;
  while (claimed < gaps.count &&
         (result = map_if_free(gaps.ranges[claimed], PROT_NONE, -1, 0)) >= 0)
    claimed++;
  if (result >= 0)
    result = stage_and_swap(job, stage);
  while (result < 0 && claimed)
    sys_munmap(gaps.ranges[--claimed]);
  return result;
}
