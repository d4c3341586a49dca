// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_RUN_VARIABLES_H
#define HUGEALIGN_RUN_VARIABLES_H

#define CODE_LIBRARY "libhugealign-run.so"

// What hugealign-run tells that library about the command alone, as words with commas between. The
// library strikes a word out once it has acted on it, so that children are not bound.
#define CODE_VARIABLE "HUGEALIGN_RUN_CODE"
#define REQUIRE_WORD "require"     // exit unless the command's code gets its huge pages
#define NOTICE_WORD "notice"       // say so if code was copied
#define STAGING_WORKS_WORD "tmpfs" // and that --tmpfs would spare the copy

#define ASAN_ANY_LINK_ORDER "verify_asan_link_order=0"

#endif
