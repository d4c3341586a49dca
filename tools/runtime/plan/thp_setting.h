// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_THP_SETTING_H
#define HUGEALIGN_THP_SETTING_H

// Whether the administrator allows transparent huge pages. From Linux 6.8 each size has a setting
// of its own, which decides unless it says "inherit". The stub and the programs each bring their
// own way to read a file, and share the rest.

#include "linux.h"
#include "words.h"

#define THP_SETTINGS "/sys/kernel/mm/transparent_hugepage/"

struct thp_setting {
  const char *path; // of the file that decides
  char word[16];    // always, madvise or never; empty if it cannot be read
};

// Fills in the word that stands in brackets in the file at SETTING's path.
typedef void setting_reader(struct thp_setting *setting);

// The path of the file NAME in the folder for huge pages of THP_SIZE.
#define SETTING_FOR_SIZE(thp_size, name)                                                           \
  ((thp_size) == 512 << 20  ? THP_SETTINGS "hugepages-524288kB/" name                              \
   : (thp_size) == 32 << 20 ? THP_SETTINGS "hugepages-32768kB/" name                               \
                            : THP_SETTINGS "hugepages-2048kB/" name)

static inline struct thp_setting find_thp_setting(uint64_t thp_size, setting_reader *read_word) {
  struct thp_setting setting = {SETTING_FOR_SIZE(thp_size, "enabled"), ""};
  read_word(&setting);
  if (!*setting.word || is_word(setting.word, "inherit")) {
    setting.path = THP_SETTINGS "enabled";
    read_word(&setting);
  }
  return setting;
}

// The same for anonymous shared memory, System V segments and memfds, which have a setting for each
// size from Linux 6.11. The word may also be within_size, advise, force, or deny, which overrides
// the size's own setting.
static inline struct thp_setting find_shmem_setting(uint64_t thp_size, setting_reader *read_word) {
  struct thp_setting general = {THP_SETTINGS "shmem_enabled", ""};
  struct thp_setting own = {SETTING_FOR_SIZE(thp_size, "shmem_enabled"), ""};
  read_word(&general);
  if (!is_word(general.word, "deny"))
    read_word(&own);
  return *own.word && !is_word(own.word, "inherit") ? own : general;
}

static inline bool says_never(const struct thp_setting *setting) {
  return is_word(setting->word, "never");
}

// For the result of PR_GET_THP_DISABLE. From Linux 6.18 it may be 3, which still allows huge pages
// where they are asked for.
static inline bool process_forbids_thp(uint64_t thp_disable) {
  return thp_disable == 1;
}

#endif
