// SPDX-License-Identifier: MIT

#include "staging.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/stage/stage.h"

// Widening is tried where it adds this share of the large files' code.
#define NOTABLE_WIDENING 0.25

static bool is_later(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

// A file that the run has written, as a build does, could not be written again under a mount.
static void keep_large_files(struct bench *bench, struct staging *widened,
                             const struct staging *plain, struct timespec run_began) {
  uint64_t widened_bytes = 0, plain_bytes = 0;
  for (size_t i = 0; i < widened->count; i++) {
    struct candidate *c = &widened->candidates[i];
    if (c->fate == FATE_CHOSEN && is_later(c->file.status.st_ctim, run_began)) {
      c->fate = FATE_LEFT_ALONE;
      c->hindrance.message = "the command writes it";
    }
    if (c->fate == FATE_LEFT_ALONE)
      complain("%s stays as it is in every arm: %s", c->path, c->hindrance.message);
    if (c->fate != FATE_CHOSEN)
      continue;
    add_file(&bench->files, c->path);
    widened_bytes += c->planned_bytes;
    if (plain->candidates[i].fate == FATE_CHOSEN) {
      add_file(&bench->plain_files, c->path);
      plain_bytes += plain->candidates[i].prediction.from_file_bytes;
    }
  }
  bench->is_worth_widening =
      widened_bytes && share(plain_bytes, widened_bytes) <= 1 - NOTABLE_WIDENING;
}

// In an ordinary user's namespace, a server takes its clients for nobody, and root's key for
// nobody's.
static struct hindrance find_hindrance(const struct bench *bench, const struct staging *staging) {
  if (bench->request.server && needs_user_namespace())
    return (struct hindrance){HINDRANCE_NAMESPACE_DENIED, "server",
                              "a server does not belong in a user namespace",
                              "start hugealign-bench as root, with --user NAME"};
  struct hindrance hindrance = memory_against_staging(staging);
  if (!hindrance.cause)
    hindrance = setting_against_staging(false);
  return hindrance.cause ? hindrance : rehearse_staging(true);
}

void choose_files(struct bench *bench, const struct file_list *found, struct timespec run_began) {
  struct staging plain = {0}, widened = {.widen = true};
  choose_candidates(&plain, found);
  choose_candidates(&widened, found);
  keep_large_files(bench, &widened, &plain, run_began);
  struct hindrance hindrance = find_hindrance(bench, &widened);
  free_staging(&plain);
  free_staging(&widened);
  bench->can_stage = !hindrance.cause;
  if (hindrance.cause && bench->files.count)
    complain("--tmpfs cannot be measured: %s. So code is tried as a copy, against the files as the "
             "page cache has them. Remedy: %s",
             hindrance.message, hindrance.remedy);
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
