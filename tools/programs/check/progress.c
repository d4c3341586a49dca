// SPDX-License-Identifier: MIT
//
// A count of files on a terminal, once a scan takes a while.

#include "report.h"
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_DELAY_MS 500
#define PROGRESS_INTERVAL_MS 100

static bool is_shown;

void show_progress(bool quiet) {
  static uint64_t files, next_ms;
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  uint64_t now_ms = (uint64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
  if (files++ == 0)
    next_ms = isatty(STDERR_FILENO) && !quiet ? now_ms + PROGRESS_DELAY_MS : UINT64_MAX;
  if (now_ms < next_ms)
    return;
  fprintf(stderr, "\r%" PRIu64 " files\033[K", files);
  next_ms = now_ms + PROGRESS_INTERVAL_MS;
  is_shown = true;
}

void hide_progress(void) {
  if (is_shown)
    fputs("\r\033[K", stderr);
  is_shown = false;
}
