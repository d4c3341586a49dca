// SPDX-License-Identifier: 0BSD
//
// Libraries that are opened later. In a linked program they find libc's functions, and under
// RTLD_DEEPBIND they find those before a preloaded library's too. PHP opens opcache so.
//
// dlopen and dlsym ask who called them, so we can only act first and then jump to them. That will
// do, since a program calls dlsym before it can use what it has opened.

static struct {
  struct rebinding calls[24]; // the first two are dlopen and dlsym
  size_t count;
  const bool *is_forbidden;
  const struct link_map *libc;
  int (*dladdr)(const void *, void *);
  uint64_t loads_seen;
} plugins;

struct plugin_walk {
  uint64_t loads, unloads, objects_left;
};

static int count_objects(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct plugin_walk *walk = data;
  *walk = (struct plugin_walk){info->dlpi_adds, info->dlpi_subs, walk->objects_left + 1};
  return walk->loads == plugins.loads_seen;
}

// With any other definition, we cannot tell to which one a plugin's call would be bound.
static bool is_libcs_alone(const struct rebinding *call) {
  struct definition found = find_definition(first_object(), call->name);
  if (found.address == call->to)
    found = find_definition(found.object->l_next, call->name);
  return found.object == plugins.libc && !find_definition(plugins.libc->l_next, call->name).object;
}

// The loader appends, so the new objects are at the end. Its lock keeps them from being unloaded.
static int rebind_if_new(struct dl_phdr_info *info, size_t size, void *data) {
  struct plugin_walk *walk = data;
  if (info->dlpi_adds != walk->loads || info->dlpi_subs != walk->unloads)
    return 1;
  if (--walk->objects_left >= walk->loads - plugins.loads_seen)
    return 0;
  struct rebinding calls[COUNT_OF(plugins.calls)];
  struct rebinder rebinder = {.rebindings = calls};
  for (size_t i = 0; i < plugins.count; i++)
    if (is_libcs_alone(&plugins.calls[i]))
      calls[rebinder.count++] = plugins.calls[i];
  rebind_object(info, size, &rebinder);
  if (!walk->objects_left)
    plugins.loads_seen = walk->loads;
  return 0;
}

// Otherwise dlsym leaves dl_iterate_phdr alone, whose lock a forked child may find held for good.
static PER_THREAD bool has_opened;

static void *before_dlopen(void) __asm__("hugealign_before_dlopen") __attribute__((used));
static void *before_dlsym(void) __asm__("hugealign_before_dlsym") __attribute__((used));

static void *before_dlopen(void) {
  has_opened = true;
  return plugins.calls[0].from;
}

static void *before_dlsym(void) {
  struct plugin_walk walk = {0};
  if (has_opened && !*plugins.is_forbidden && !dl_iterate_phdr(count_objects, &walk)) {
    void *unused[4];
    plugins.dladdr(&plugins, unused); // waits for another thread's dlopen to finish relocating
    dl_iterate_phdr(rebind_if_new, &walk);
  }
  has_opened = false;
  return plugins.calls[1].from;
}

#define DEFINE_ENTRY(name)                                                                         \
  __attribute__((visibility("hidden"))) void hugealign_##name(void);                               \
  __asm__(".pushsection .text\n.balign 16\nhugealign_" #name                                       \
          ":\n" ARCH_JUMP_TO_CHOICE("hugealign_before_" #name) ".popsection");
DEFINE_ENTRY(dlopen)
DEFINE_ENTRY(dlsym)

// From now on, libraries that are opened get CALLS too, until IS_FORBIDDEN says that mprotect is.
static void follow_plugins(const struct rebinding *calls, size_t count, const bool *is_forbidden) {
  void *dlopen = find_definition(first_object(), "dlopen").address;
  void *dlsym = find_definition(first_object(), "dlsym").address;
  plugins.dladdr = (__typeof__(plugins.dladdr))find_definition(first_object(), "dladdr").address;
  plugins.libc = find_definition(first_object(), "getppid").object; // which no sanitizer wraps
  if (!plugins.dladdr || !plugins.libc)
    return;
  plugins.is_forbidden = is_forbidden;
  plugins.calls[0] = (struct rebinding){"dlopen", dlopen, (void *)hugealign_dlopen};
  plugins.calls[1] = (struct rebinding){"dlsym", dlsym, (void *)hugealign_dlsym};
  for (plugins.count = 2; plugins.count < count + 2; plugins.count++)
    plugins.calls[plugins.count] = calls[plugins.count - 2];
  struct plugin_walk walk = {0};
  dl_iterate_phdr(count_objects, &walk);
  plugins.loads_seen = walk.loads;
  rebind(plugins.calls, 2);
}
