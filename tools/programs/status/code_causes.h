// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_STATUS_CODE_CAUSES_H
#define HUGEALIGN_STATUS_CODE_CAUSES_H

// Why a window of code is small. X(constant, name, whether it could be huge as the file and the
// options stand, message)
#define FOR_EACH_CODE_CAUSE(X)                                                                     \
  X(CODE_STRAY, "stray", false, "too little code to count")                                        \
  X(CODE_UNREADABLE, "unreadable", false, "unknown: the file cannot be read")                      \
  X(CODE_TINY, "tiny", false, "smaller than a huge page")                                          \
  X(CODE_MIXED, "mixed", false, "shared with read-only data, and widen is off")                    \
  X(CODE_BESIDE_DATA, "beside-data", false, "shared with writable data")                           \
  X(CODE_AT_EDGE, "at-edge", false, "shared with memory outside the file")                         \
  X(CODE_NO_STUB, "no-stub", false, "nothing asked for it: the file has no stub")                  \
  X(CODE_NO_LIBS, "no-libs", false,                                                                \
    "the library has no stub, and the program's options do not say libs")                          \
  X(CODE_MOVED_HEADERS, "moved-headers", false,                                                    \
    "libs skips it: an embedded stub cannot find program headers that were moved. Patch the "      \
    "library itself")                                                                              \
  X(CODE_LOADED_LATE, "loaded-late", false,                                                        \
    "libs covers only what is loaded when the stub runs: this library came later, or no method "   \
    "worked for it. HUGEALIGN=log tells which")                                                    \
  X(CODE_NOT_WORTH_IT, "not-worth-it", false, "too little code to be worth a huge page")           \
  X(CODE_OFF, "off", false, "the options say off")                                                 \
  X(CODE_UNUSED, "unused", false, "not used yet: no page of it is mapped")                         \
  X(CODE_IN_THE_WAY, "in-the-way", false, "another mapping is in the way")                         \
  X(CODE_NEEDS_COPY, "needs-copy", false,                                                          \
    "the file's layout allows only a copy, and the options say file")                              \
  X(CODE_MANUAL, "manual", false,                                                                  \
    "the stub has the manual form, so the program decides whether and how to call it")             \
  X(CODE_THP_DISABLED, "thp-disabled", true,                                                       \
    "transparent huge pages are disabled for this process")                                        \
  X(CODE_THP_NEVER, "thp-never", true, "transparent huge pages are set to never")                  \
  X(CODE_MODIFIED, "modified", true, "a page is modified (breakpoint, uprobe or text relocation)") \
  X(CODE_UNTOLD, "untold", true, "some of these are huge, but this kernel does not tell which")    \
  X(CODE_UNKNOWN, "unknown", true,                                                                 \
    "unknown from outside: start it with HUGEALIGN=log, or ask hugealign-doctor")

#define AS_CODE_CAUSE(constant, ...) constant,
enum code_cause { NO_CODE_CAUSE, FOR_EACH_CODE_CAUSE(AS_CODE_CAUSE) };

const char *code_cause_name(enum code_cause cause);

#endif
