// SPDX-License-Identifier: 0BSD
//
// A library that is opened with RTLD_DEEPBIND finds libc's mmap before a preloaded one. PHP opens
// its extensions so, and one of them is opcache. Their slots are rewritten once they are loaded.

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
  const struct rebinding calls[] = {FOR_EACH_KERNEL_CALL(REBINDING)};
#undef REBINDING
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    if (find_definition(opened, calls[i].name).object) // it has brought a wrapper of its own
      return 1;
  rebind_in(info, calls, COUNT_OF(calls));
  return 1;
}

static void *open_deep(const char *path, int flags) {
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

// For any other path the loader asks who called, to find its RUNPATH and $ORIGIN.
__attribute__((used)) static void *choose_dlopen(const char *path, int flags) {
  return flags & RTLD_DEEPBIND && is_literal_path(path) ? (void *)open_deep : (void *)next_dlopen;
}

__attribute__((visibility("hidden"))) void wrap_dlopen(void);
__asm__(".pushsection .text\n.balign 16\nwrap_dlopen:\n" ARCH_JUMP_TO_CHOICE(
    "choose_dlopen") ".popsection");

// From now on, a library that is opened with RTLD_DEEPBIND maps its memory through our wrappers.
static void follow_deep_binding(void) {
  const struct link_map *own = object_with_our_code();
  bool is_only_wrapper =
      own && find_definition(first_object(), "mmap").object == own &&
      find_definition(own->l_next, "mmap").object == find_definition(own->l_next, "getppid").object;
  next_dlopen = (__typeof__(next_dlopen))find_definition(first_object(), "dlopen").address;
  if (is_only_wrapper)
    rebind(&(struct rebinding){"dlopen", (void *)next_dlopen, (void *)wrap_dlopen}, 1);
}
