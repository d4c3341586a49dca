// SPDX-License-Identifier: 0BSD
//
// A library that is opened with RTLD_DEEPBIND finds libc's mmap before a preloaded one. PHP opens
// its extensions so, and one of them is opcache. Their slots are rewritten once they are loaded.

#include "deep_binding.h"

#include "rebind.h"
#include "wrappers.h"

#include <dlfcn.h>

#ifndef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0
#endif

static void *(*next_dlopen)(const char *, int);

// A callback of dl_iterate_phdr, for the lock: no other thread may unload what we search, or
// protect a page that we write.
static int rebind_opened(struct dl_phdr_info *info, size_t size, void *handle) {
  (void)size;
  const struct link_map *opened = handle;
  if (info->dlpi_name != opened->l_name)
    return 0;
#define REBINDING(name) {#name, (void *)next.name, (void *)wrap_##name},
  const struct rebinding calls[] = {FOR_EACH_MAPPING_CALL(REBINDING)
                                        FOR_EACH_SEGMENT_CALL(REBINDING)};
#undef REBINDING
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    if (find_definition(opened, calls[i].name).object) // it has brought a wrapper of its own
      return 1;
  rebind_in(info, calls, COUNT_OF(calls));
  return 1;
}

OUT_OF_LINE static void *open_deep(const char *path, int flags) {
  void *handle = next_dlopen(path, flags);
  if (handle)
    dl_iterate_phdr(rebind_opened, handle);
  return handle;
}

static bool is_literal_path(const char *path) {
  const char *at = path;
  while (at && *at && *at != '$')
    at++;
  return at && !*at && *path == '/';
}

// For any other path the loader asks who called, to find its RUNPATH and $ORIGIN. So that call must
// be a jump, which the flags of this library see to.
static void *wrap_dlopen(const char *path, int flags) {
  if (flags & RTLD_DEEPBIND && is_literal_path(path))
    return open_deep(path, flags);
  return next_dlopen(path, flags);
}

void follow_deep_binding(void) {
  bool is_only_wrapper = process.mmap_is_libcs &&
                         find_definition(first_object(), "mmap").object == object_with_our_code();
  next_dlopen = (__typeof__(next_dlopen))find_definition(first_object(), "dlopen").address;
  if (is_only_wrapper)
    rebind(&(struct rebinding){"dlopen", (void *)next_dlopen, (void *)wrap_dlopen}, 1);
}
