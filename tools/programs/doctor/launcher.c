// SPDX-License-Identifier: MIT
//
// What hugealign-run could do here, by its own plan. "Works" also takes a huge page in a trial.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/launch/plan.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// For the file at PATH, or without it for any file. Its libraries are not listed, since that would
// run the loader that it names. So a file that is too small is no failure: it may have large ones.
static struct cause cause_against_staging(const char *path) {
  struct plan plan;
  make_plan(&plan,
            &(struct launch_request){
                .code = CODE_TMPFS, .with = &path, .with_count = !!path, .has_all_files = true});
  rehearse_plan(&plan);
  struct cause cause = plan.parts[MEMORY_CODE].cause;
  free_plan(&plan);
  return cause.kind == CAUSE_NO_LARGE_FILE ? NO_CAUSE : cause;
}

static bool private_memory_gets_a_huge_page(void) {
  char *window = map_window(true);
  return window && munmap(window, thp_size()) == 0;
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

void examine_launcher(struct examination *e) {
  const char *path = e->subject.path;
  e->may_stage = !diagnose(e, STAGING, cause_against_staging(NULL), NULL);
  if (e->may_stage && path)
    diagnose(e, STAGING, cause_against_staging(path), NULL);

  struct launch_request request = {.heap = HEAP_ALL, .shared = true};
  if (path && is_program(&e->subject.file))
    request.command = format("%s%s", *path == '/' ? "" : "./", path);
  struct plan plan;
  make_plan(&plan, &request);
  if (!diagnose(e, HEAP, plan.parts[MEMORY_HEAP].cause, NULL) && !private_memory_gets_a_huge_page())
    diagnose(e, HEAP, cause_of(CAUSE_NO_FREE_HUGE_PAGE), NULL);
  if (!diagnose(e, SHARED, plan.parts[MEMORY_SHARED].cause, NULL) &&
      !shared_memory_gets_a_huge_page())
    diagnose(e, SHARED, cause_of(CAUSE_NO_FREE_HUGE_PAGE), NULL);
  free_plan(&plan);
}
