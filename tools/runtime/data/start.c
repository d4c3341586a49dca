// SPDX-License-Identifier: 0BSD
//
// The start of a process. A build has thousands of them, so it reads as little as it can.

#include "start.h"

#include "advice.h"
#include "break.h"
#include "log.h"
#include "machine.h"
#include "wrappers.h"

#include <stdlib.h>
#include <sys/auxv.h>

static const char *behind_first(const char *text, const char *part) {
  for (; text && *text; text++)
    if (after_prefix(text, part))
      return after_prefix(text, part);
  return NULL;
}

// Valgrind replaces malloc within libc. With hugetlb pages, an arena's heaps have another size.
static bool has_glibcs_usual_heap(void) {
  for (const struct link_map *object = first_object(); object; object = object->l_next)
    if (behind_first(object->l_name, "/vgpreload_"))
      return false;
  const char *hugetlb = behind_first(getenv("GLIBC_TUNABLES"), "malloc.hugetlb=");
  return !hugetlb || (*hugetlb <= '1' && (!hugetlb[1] || hugetlb[1] == ':'));
}

static void identify_next_in_line(const struct link_map *behind) {
  const struct link_map *libc = find_definition(behind, "getpid").object;
  const struct link_map *glibc = find_definition(behind, "gnu_get_libc_version").object;
  process.mmap_is_libcs = find_definition(behind, "mmap").object == (glibc ? glibc : libc);
  process.malloc_is_glibcs = glibc && has_glibcs_usual_heap();
#define REQUIRE_GLIBCS(name)                                                                       \
  process.malloc_is_glibcs &= find_definition(behind, #name).object == glibc;
  FOR_EACH_MALLOC_CALL(REQUIRE_GLIBCS)
  REQUIRE_GLIBCS(free)
#undef REQUIRE_GLIBCS
}

static bool shmem_obeys_advice(void) {
  struct thp_setting setting = {THP_SETTINGS "shmem_enabled", ""};
  read_bracketed_word(&setting);
  return *setting.word && !is_word(setting.word, "never") && !is_word(setting.word, "deny");
}

// False if the administrator forbids huge pages.
static bool read_machine(void) {
  struct thp_setting setting = find_thp_setting(process.window, read_bracketed_word);
  if (says_never(&setting) && !process.settings.force) {
    log_line("heap and shared memory stay small: transparent huge pages are set to never");
    return false;
  }
  process.always_huge = is_word(setting.word, "always");
  process.shmem_obeys = process.settings.shared && shmem_obeys_advice();
  process.accounts_strictly = number_in_file("/proc/sys/vm/overcommit_memory", "", 0) == 2;
  uint64_t given = process.settings.spare;
  process.spare = given == UINT64_MAX ? find_memory_to_spare() : given;
  process.usage_at_start = usage_so_far();
  return true;
}

void start_treating(const struct link_map *behind) {
  if (!process.settings.heap && !process.settings.shared)
    return;
  process.base_page = getauxval(AT_PAGESZ);
  process.first_stack = align_down(getauxval(AT_RANDOM), process.base_page);
  process.window = thp_size_for(process.base_page);
  start_log();
  if (!read_machine())
    return;
  identify_next_in_line(behind);
  if (process.settings.heap)
    start_at_break();
  STORE(process.treats_heap, process.settings.heap);
  STORE(process.treats_shared, process.settings.shared);
}

static int advise_bss(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size, (void)data;
  for (const Elf64_Phdr *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
    uint64_t start = info->dlpi_addr + p->p_vaddr;
    struct range windows = whole_windows((struct range){start + p->p_filesz, start + p->p_memsz});
    if (p->p_type == PT_LOAD && p->p_flags == (PF_R | PF_W) && range_size(windows))
      advise_loaded(windows);
  }
  return 0;
}

void treat_loaded_objects(void) {
  if (!process.treats_heap)
    return;
  dl_iterate_phdr(advise_bss, NULL);
  if (process.settings.log && process.malloc_is_glibcs)
    watch_free();
}
