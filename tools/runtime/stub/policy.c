// SPDX-License-Identifier: 0BSD

#include "policy.h"

#include "../plan/thp_setting.h"

OWN_FRAME static void read_chosen_word(struct thp_setting *setting) {
  struct reader reader;
  open_reader(&reader, setting->path);
  if (!read_record(&reader, '[', setting->word, sizeof setting->word) ||
      !read_record(&reader, ']', setting->word, sizeof setting->word))
    *setting->word = '\0';
  close_reader(&reader);
}

bool administrator_forbids_thp(struct treatment *t) {
  if (t->object->options.force)
    return false;
  if (t->process->thp_never == UNKNOWN) {
    struct thp_setting setting =
        find_thp_setting(thp_size_for(t->image.base_page), read_chosen_word);
    t->process->thp_never = says_never(&setting) ? YES : NO;
  }
  return t->process->thp_never == YES;
}

bool parent_forbids_thp(struct treatment *t) {
  if (t->process->thp_forbidden == UNKNOWN) {
    uint64_t state = sys_call(SYS_prctl, LINUX_PR_GET_THP_DISABLE, 0, 0, 0).value;
    t->process->thp_forbidden = process_forbids_thp(state) ? YES : NO;
  }
  return t->process->thp_forbidden == YES;
}
