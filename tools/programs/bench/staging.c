// SPDX-License-Identifier: MIT
//
// Every arm runs from staged copies, on a tmpfs with or without huge pages. So the baseline is
// small whatever the page cache holds. This chooses the files. A keeper stages them before the
// clock starts, and the launcher then finds them in place.

#include "bench.h"
#include "lib/cli/program.h"

// Widening is tried where it adds this share of the large files' code.
#define NOTABLE_WIDENING 0.25

void plan_for(const struct bench *bench, const struct file_list *files, struct plan *plan) {
  make_plan(plan, &(struct launch_request){.command = bench->request.command[0],
                                           .code = CODE_TMPFS,
                                           .words = "widen,heap,shared",
                                           .with = files->paths,
                                           .with_count = files->count,
                                           .loader_user = bench->request.user});
}

static bool is_written_after(const char *path, struct timespec time) {
  struct stat status;
  if (stat(path, &status) != 0)
    return true;
  return status.st_ctim.tv_sec != time.tv_sec ? status.st_ctim.tv_sec > time.tv_sec
                                              : status.st_ctim.tv_nsec > time.tv_nsec;
}

// A file that the run has written, as a build does, could not be written again under a mount.
static void keep_large_files(struct bench *bench, const struct staging *files,
                             struct timespec run_began) {
  uint64_t widened_bytes = 0, plain_bytes = 0;
  for (const struct candidate *c = files->candidates; c < files->candidates + files->count; c++) {
    bench->has_own_stub |= c->stub.present;
    if (c->cause.kind == CAUSE_TOO_SMALL)
      continue;
    bool is_written = is_written_after(c->path, run_began);
    if (is_written || c->fate < FATE_CHOSEN) {
      complain("%s stays as it is in every arm: %s", c->path,
               is_written ? "the command writes it" : c->cause.message);
      continue;
    }
    add_file(&bench->files, c->path);
    if (c->plain_bytes)
      add_file(&bench->plain_files, c->path);
    widened_bytes += c->widened_bytes;
    plain_bytes += c->plain_bytes;
  }
  bench->is_worth_widening = (double)plain_bytes < (double)widened_bytes * (1 - NOTABLE_WIDENING);
}

void consult_plan(struct bench *bench, const struct file_list *found, struct timespec run_began) {
  struct plan plan;
  plan_for(bench, found, &plan);
  rehearse_plan(&plan);
  keep_large_files(bench, &plan.files, run_began);
  bench->against_heap = plan.parts[MEMORY_HEAP].cause;
  bench->against_shared = plan.parts[MEMORY_SHARED].cause;
  struct cause cause = cause_against_all_code(&plan);
  free_plan(&plan);
  // In an ordinary user's namespace, a server takes its clients and root's key for nobody's.
  if (!cause.kind && bench->request.server && needs_user_namespace())
    cause =
        cause_with(CAUSE_NAMESPACE_DENIED, .detail = "a server does not belong in a user namespace",
                   .advice = "start hugealign-bench as root, with --user NAME");
  bench->can_stage = !cause.kind;
  if (cause.kind && bench->files.count)
    complain("--tmpfs cannot be measured, so code is tried as a copy, against the files as the "
             "page cache has them: %s",
             cause_text(cause));
}

const struct file_list *files_to_stage(const struct bench *bench, const struct arm *arm) {
  bool is_plain = (arm->parts & (PART_CODE | PART_WIDEN)) == PART_CODE;
  const struct file_list *files = is_plain ? &bench->plain_files : &bench->files;
  return bench->can_stage && files->count ? files : NULL;
}
