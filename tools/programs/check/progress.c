// SPDX-License-Identifier: MIT

#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_DELAY_MS 500
#define PROGRESS_INTERVAL_MS 100

void show_progress(struct progress *progress, bool quiet) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  uint64_t now_ms = (uint64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
  if (progress->files++ == 0)
    progress->next_ms = isatty(STDERR_FILENO) && !quiet ? now_ms + PROGRESS_DELAY_MS : UINT64_MAX;
  if (now_ms < progress->next_ms)
    return;
  fprintf(stderr, "\r%" PRIu64 " files\033[K", progress->files);
  progress->next_ms = now_ms + PROGRESS_INTERVAL_MS;
  progress->shown = true;
}

void hide_progress(struct progress *progress) {
  if (progress->shown)
    fputs("\r\033[K", stderr);
  progress->shown = false;
}
