// SPDX-License-Identifier: MIT

#include "staging.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/stage/stage.h"

// Widening is tried where it adds this share of the large files' code.
#define NOTABLE_WIDENING 0.25

static bool is_written_after(const char *path, struct timespec time) {
  struct stat status;
  if (stat(path, &status) != 0)
    return true;
  return status.st_ctim.tv_sec != time.tv_sec ? status.st_ctim.tv_sec > time.tv_sec
                                              : status.st_ctim.tv_nsec > time.tv_nsec;
}

// A file that the run has written, as a build does, could not be written again under a mount.
static void keep_large_files(struct bench *bench, const struct launcher_plan *plan,
                             struct timespec run_began) {
  double widened_bytes = 0, plain_bytes = 0;
  for (const struct planned_file *f = plan->files; f < plan->files + plan->file_count; f++) {
    if (!f->is_large)
      continue;
    const char *hindrance =
        is_written_after(f->path, run_began) ? "the command writes it" : f->hindrance;
    if (hindrance) {
      complain("%s stays as it is in every arm: %s", f->path, hindrance);
      continue;
    }
    add_file(&bench->files, f->path);
    if (f->plain_bytes > 0)
      add_file(&bench->plain_files, f->path);
    widened_bytes += f->widened_bytes;
    plain_bytes += f->plain_bytes;
  }
  bench->is_worth_widening = plain_bytes < widened_bytes * (1 - NOTABLE_WIDENING);
}

// In an ordinary user's namespace, a server takes its clients and root's key for nobody's.
void choose_files(struct bench *bench, const struct launcher_plan *plan,
                  struct timespec run_began) {
  keep_large_files(bench, plan, run_began);
  const char *hindrance = plan->against_staging;
  if (!hindrance && bench->request.server && needs_user_namespace())
    hindrance = "a server does not belong in a user namespace. Remedy: start hugealign-bench as "
                "root, with --user NAME";
  bench->can_stage = !hindrance;
  if (hindrance && bench->files.count)
    complain("--tmpfs cannot be measured, so code is tried as a copy, against the files as the "
             "page cache has them: %s",
             hindrance);
}

const struct file_list *files_to_stage(const struct bench *bench, const struct arm *arm) {
  bool is_plain = (arm->parts & (PART_CODE | PART_WIDEN)) == PART_CODE;
  const struct file_list *files = is_plain ? &bench->plain_files : &bench->files;
  return bench->can_stage && files->count ? files : NULL;
}

const char *stage_for_a_run(const struct job *job) {
  struct staging staging = {.huge = job->huge, .widen = job->widen};
  choose_candidates(&staging, job->files);
  const char *error = stage_chosen(&staging).message;
  for (const struct candidate *c = staging.candidates;
       !error && c < staging.candidates + staging.count; c++) {
    if (c->fate != FATE_STAGED)
      error = format("%s cannot be staged: %s", c->path,
                     c->hindrance.kind ? c->hindrance.message : "it has changed");
    else if (job->huge && c->huge_bytes < c->planned_bytes)
      error = format("the copy of %s did not get all of its huge pages", c->path);
  }
  return error;
}
