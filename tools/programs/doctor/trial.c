// SPDX-License-Identifier: MIT
//
// The doctor does not imitate the stub: it runs it, on a window that is never executed.

#include "runtime/core.h"

#include "trial.h"

#include <sys/wait.h>
#include <unistd.h>

static struct trial try_method(enum method method, int fd, uint64_t offset, uint64_t page_size,
                               uint64_t base_page) {
  struct treatment probe = {.image = {.base_page = base_page, .window_size = page_size}};
  struct twin window = map_like(&probe, range_at(0, page_size), PROT_READ | PROT_EXEC, fd, offset);
  if (failed(window.outcome))
    return (struct trial){.tried = true, .unmappable = true, .error = window.outcome.error};

  Elf64_Phdr code = {PT_LOAD, PF_R | PF_X, offset, 0, 0, page_size, page_size, page_size};
  struct object object = {
      .image = {&code,
                1,
                window.range.start,
                base_page,
                min_u64(page_size, thp_size_for(base_page)),
                {0, 0}},
      .options = {.methods = {method},
                  .method_count = 1,
                  .hugetlb_size = method == METHOD_HUGETLB ? page_size : 0},
  };
  struct hugealign_result result;
  run_for(&object, &result, RETURN_IF_UNMET);

  struct outcome outcome = object.failures[method].outcome;
  bool worked = !failed(outcome) && result.huge_bytes == page_size;
  bool needs_refault = !worked && method == METHOD_FILE;
  probe.image = object.image;
  probe.process = &(struct process_facts){0};
  probe.window.start = window.range.start;
  return (struct trial){
      .tried = true,
      .worked = worked,
      .unverified = !result.verified,
      .refused_move = outcome.cause == CAUSE_CANNOT_MAP,
      .collapsible = is_collapsible(window.range.start),
      .has_huge_folios = needs_refault && refault_may_help(&probe),
      .anonymous = detailed_mapping_at(window.range.start).backing == BACKING_ANONYMOUS,
      .error = outcome.error,
  };
}

struct trial run_trial(enum method method, int fd, uint64_t offset, uint64_t page_size,
                       uint64_t base_page) {
  struct trial *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child == 0) {
    *shared = try_method(method, fd, offset, page_size, base_page);
    _exit(0);
  }
  int status;
  struct trial trial = {.error = errno};
  if (child > 0 && waitpid(child, &status, 0) == child)
    trial =
        WIFSIGNALED(status) ? (struct trial){.tried = true, .signal = WTERMSIG(status)} : *shared;
  if (shared != MAP_FAILED)
    munmap(shared, sizeof *shared);
  return trial;
}
