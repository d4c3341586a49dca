// SPDX-License-Identifier: 0BSD
//
// Whether transparent huge pages are allowed. Each question goes to the kernel only once.

OWN_FRAME static void read_chosen_word(struct thp_setting *setting) {
  struct reader reader;
  open_reader(&reader, setting->path);
  if (!read_record(&reader, '[', setting->word, sizeof setting->word) ||
      !read_record(&reader, ']', setting->word, sizeof setting->word))
    *setting->word = '\0';
  close_reader(&reader);
}

// MADV_COLLAPSE would override "never", so it is for us to respect it, unless told to force.
static bool administrator_forbids_thp(struct treatment *t) {
  if (t->object->options.force)
    return false;
  if (t->process->thp_never == UNKNOWN) {
    struct thp_setting setting =
        find_thp_setting(thp_size_for(t->image.base_page), read_chosen_word);
    t->process->thp_never = says_never(&setting) ? YES : NO;
  }
  return t->process->thp_never == YES;
}

// The kernel enforces this one. It only explains a failure, and spares useless work.
static bool parent_forbids_thp(struct treatment *t) {
  if (t->process->thp_forbidden == UNKNOWN) {
    uint64_t state = sys_call(SYS_prctl, LINUX_PR_GET_THP_DISABLE, 0, 0, 0).value;
    t->process->thp_forbidden = process_forbids_thp(state) ? YES : NO;
  }
  return t->process->thp_forbidden == YES;
}
