// SPDX-License-Identifier: MIT
//
// What hugealign-run could do here, by its own plan. "Works" also takes a huge page in a trial.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/launch/plan.h"
#include "lib/proc/process.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static void conclude(struct examination *e, unsigned topic, struct hindrance hindrance) {
  e->launcher_works[topic - STAGING] = !hindrance.kind;
  if (hindrance.kind)
    diagnose(e, topic, hindrance.cause, hindrance.message,
             *hindrance.remedy ? hindrance.remedy : "none is known", NULL);
}

// By the file alone: to list its libraries would be to run the loader that it names. One that is
// too small may have large ones.
static struct hindrance hindrance_of_file(const char *path) {
  struct candidate c;
  judge_for_staging(&c, path, NULL);
  free_candidate(&c);
  bool is_out = c.fate == FATE_LEFT_ALONE || c.hindrance.kind == HINDRANCE_NEEDS_WIDEN;
  return is_out ? c.hindrance : NO_HINDRANCE;
}

static void examine_staging(struct examination *e) {
  struct plan plan;
  make_plan(&plan, &(struct launch_request){.code = CODE_TMPFS});
  rehearse_plan(&plan);
  struct hindrance hindrance = plan.parts[CODE_PART].hindrance;
  free_plan(&plan);
  e->may_stage = !hindrance.kind;
  conclude(e, STAGING,
           hindrance.kind || !e->subject.path ? hindrance : hindrance_of_file(e->subject.path));
}

static bool private_memory_gets_a_huge_page(void) {
  uint64_t size = thp_size();
  char *room = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return false;
  char *window = (char *)align_up((uintptr_t)room, size);
  madvise(window, size, MADV_HUGEPAGE);
  *(volatile char *)window = 1;
  bool is_huge = own_huge_bytes_at((uintptr_t)window);
  munmap(room, 2 * size);
  return is_huge;
}

// By the library's two routes: a tmpfs of its own, or else a collapse.
static bool shared_memory_gets_a_huge_page(void) {
  int directory_fd = open_huge_tmpfs();
  int fd = directory_fd >= 0 ? openat(directory_fd, ".", O_TMPFILE | O_RDWR, 0600)
                             : memfd_create("doctor", 0);
  bool is_huge =
      ftruncate(fd, (off_t)thp_size()) == 0 && huge_bytes_of(fd, range_at(0, thp_size()));
  close(fd);
  close(directory_fd);
  return is_huge;
}

static struct hindrance unless_trial_fails(struct hindrance planned, bool (*trial)(void)) {
  return planned.kind || trial() ? planned : hindrance_of(HINDRANCE_NO_FREE_HUGE_PAGE);
}

void examine_launcher(struct examination *e) {
  examine_staging(e);
  const struct subject *subject = &e->subject;
  struct launch_request request = {.code = CODE_NONE, .heap = HEAP_ALL, .shared = true};
  if (subject->path && is_program(&subject->file))
    request.command = format("%s%s", *subject->path == '/' ? "" : "./", subject->path);
  struct plan plan;
  make_plan(&plan, &request);
  conclude(e, HEAP,
           unless_trial_fails(plan.parts[HEAP_PART].hindrance, private_memory_gets_a_huge_page));
  conclude(e, SHARED,
           unless_trial_fails(plan.parts[SHARED_PART].hindrance, shared_memory_gets_a_huge_page));
  free_plan(&plan);
}
