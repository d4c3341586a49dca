// SPDX-License-Identifier: 0BSD
//
// The start of a process. A build has thousands of them, so it makes no system call.

// The preloaded library exports this. A program that has its own copy of this code passes its
// settings there, and does not start that copy.
#define HANDOVER_NAME "hugealign_data_start"
typedef void handover(const char *words);

// For the libraries that are opened later, and for those that are loaded unless we are preloaded.
static void bind_wrappers(bool in_loaded_objects) {
#define AS_REBINDING(name) {#name, (void *)next.name, (void *)wrap_##name},
  const struct rebinding calls[] = {FOR_EACH_KERNEL_CALL(AS_REBINDING)
                                        FOR_EACH_MALLOC_CALL(AS_REBINDING)};
#undef AS_REBINDING
  _Static_assert(COUNT_OF(calls) + 2 <= COUNT_OF(plugins.calls), "with dlopen and dlsym");
  if (in_loaded_objects)
    rebind(calls, COUNT_OF(calls));
  follow_plugins(calls, COUNT_OF(calls), &process.is_sandboxed);
}

static bool is_glibcs_malloc(const struct link_map *behind) {
  const struct link_map *glibc = find_definition(behind, "gnu_get_libc_version").object;
  return glibc && find_definition(behind, "malloc").object == glibc &&
         find_definition(behind, "mallopt").object == glibc;
}

// Acts on process.settings. BEHIND is the first object whose definitions our wrappers call. This
// may be called within an allocator's mmap, and again if the settings have gained a word.
static void start_wrappers(const struct link_map *behind) {
  process.base_page = getauxval(AT_PAGESZ);
  process.first_stack = align_down(getauxval(AT_RANDOM), process.base_page);
  process.window = thp_size_for(process.base_page);
  start_log();
  if (process.settings.heap && !process.has_heap && is_glibcs_malloc(behind)) {
    start_at_break();
    STORE(process.malloc_is_glibcs, true);
  }
  STORE(process.has_heap, process.settings.heap);
  STORE(process.has_shared, process.settings.shared);
}

// Forty workers could each fill in the parent's advised table, or move to a smaller cgroup.
static void start_forked_child(void) {
  withdraw_advice(ANYWHERE);
  credit = (struct credit){0};
  front = (struct front){0};
  sweep = (struct sweep){.looks_until_clock = FIRST_LOOKS_BEFORE_CLOCK}; // its CPU time starts at 0
  unlock();
}

// By name, since this library is loaded by musl too, and glibc's pthread_atfork is a static stub.
static void follow_forks(void) {
  void *function = find_definition(first_object(), "__register_atfork").address;
  function = function ? function : find_definition(first_object(), "pthread_atfork").address;
  if (function)
    ((int (*)(void *, void *, void (*)(void), void *))function)(0, 0, start_forked_child, 0);
}

static int offer_bss(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size, (void)data;
  for (const Elf64_Phdr *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
    uint64_t start = info->dlpi_addr + p->p_vaddr;
    struct range windows = whole_windows((struct range){start + p->p_filesz, start + p->p_memsz});
    if (p->p_type == PT_LOAD && range_size(windows) >= WINDOWS_FOR_A_LOAN * process.window)
      notice_mapped(windows, true);
  }
  return 0;
}

// The rest of the start, which is for a constructor.
static void finish_start(void) {
  static bool follows_forks, has_offered_bss;
  if ((process.has_heap || process.has_shared) && !EXCHANGE(follows_forks, true))
    follow_forks();
  if (process.has_heap && !EXCHANGE(has_offered_bss, true))
    dl_iterate_phdr(offer_bss, NULL);
}
