// SPDX-License-Identifier: 0BSD
//
// The hugetlb method: a copy of the code on pages of the administrator's reserved pool.

static struct twin build_from_pool(struct treatment *t) {
  // The size is explicit because the pool's default may be 1 GiB.
  unsigned size_flag = (unsigned)__builtin_ctzll(t->image.window_size) << LINUX_MAP_HUGE_SHIFT;
  struct sys_result mapped = sys_mmap(window_at(t, 0), PROT_READ | PROT_WRITE,
                                      PRIVATE_ANONYMOUS | MAP_HUGETLB | (int)size_flag, NO_FILE, 0);
  if (mapped.error)
    return no_twin(blame(CAUSE_NO_HUGE_PAGE, mapped.error));
  // A cgroup's limit applies at the first fault. A store would get SIGBUS, this gets an error.
  struct twin twin = {SUCCESS, window_at(t, mapped.value)};
  int error = sys_madvise(twin.range, LINUX_MADV_POPULATE_WRITE);
  return fill_with_code(t, keep_if(blame(CAUSE_NO_HUGE_PAGE, error), twin));
}

static struct outcome apply_hugetlb(struct treatment *t) {
  return replace_window(t, build_from_pool);
}
