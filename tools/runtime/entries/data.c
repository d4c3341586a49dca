// SPDX-License-Identifier: 0BSD
//
// The way in for hugealign-run and for services: libhugealign-data.so, which is preloaded and
// defines the names that it wraps.

// A library's usual model may call malloc.
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

#include "../data/data.h"

#include "variables.h"
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

// By their assembler names, since the headers rename some of them to others.
#define EXPORT(name)                                                                               \
  EXPORTED __typeof__(wrap_##name) exported_##name __asm__(#name)                                  \
      __attribute__((alias("wrap_" #name)));
FOR_EACH_KERNEL_CALL(EXPORT)
FOR_EACH_MALLOC_CALL(EXPORT)

static const struct link_map *objects_behind(void) {
  const struct link_map *own = object_with_our_code();
  return own ? own->l_next : NULL;
}

// The folder is that of the name by which we were loaded, which may be a link.
OWN_FRAME static void read_settings_file(void) {
  const struct link_map *own = object_with_our_code();
  char path[1024], words[1024] = "";
  struct text text = TEXT_IN(path);
  append(&text, "%s", own ? own->l_name : "");
  while (text.at > path && text.at[-1] != '/')
    text.at--;
  if (text.at == path)
    return;
  append(&text, DATA_SETTINGS_FILE);
  int fd = sys_open(path).fd;
  if (fd != NO_FILE)
    sys_call(SYS_read, fd, (uintptr_t)words, sizeof words - 1, 0);
  sys_close(fd);
  parse_data_settings(&process.settings, words);
}

static void start_once(void) {
  static bool has_started;
  if (LOAD(has_started) || EXCHANGE(has_started, true))
    return;
  int saved_errno = errno;
  process.settings = DEFAULT_DATA_SETTINGS;
  const char *words = getenv(DATA_VARIABLE);
  if (!getauxval(AT_SECURE)) {
    if (!words)
      read_settings_file();
    parse_data_settings(&process.settings, words);
    parse_data_settings(&process.settings, getenv("HUGEALIGN"));
  }
  start_wrappers(objects_behind());
  errno = saved_errno;
}

// An allocator's constructor may run before ours, and map all that it will ever need.
static void prepare_wrappers(bool may_start) {
  static bool knows_next;
  if (!LOAD(knows_next)) {
    find_next_calls(objects_behind());
    STORE(knows_next, true);
  }
  if (may_start && environ)
    start_once();
}

__attribute__((constructor)) static void start(void) {
  prepare_wrappers(false);
  start_once();
  finish_start();
  if (process.has_shared) // a build's tiny processes should not pay for this
    bind_wrappers(false);
}

// AddressSanitizer refuses to start behind a preloaded library unless told otherwise.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED const char *__asan_default_options(void) {
  return ASAN_ANY_LINK_ORDER;
}

EXPORTED handover start_for_program __asm__(HANDOVER_NAME);

void start_for_program(const char *words) {
  parse_data_settings(&process.settings, words);
  start_wrappers(objects_behind());
  finish_start();
}

__attribute__((destructor)) static void finish(void) {
  log_at_exit();
}
