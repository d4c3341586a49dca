// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_SYS_H
#define HUGEALIGN_SYS_H

// Raw system calls: they leave errno alone and work before libc is set up. Each returns a negated
// error number on failure. All are allowed by systemd's @system-service and by Docker's default
// profile. The libc headers serve for constants only.

#include "arch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

// Newer than the headers of systems that we build on.
enum {
  LINUX_MADV_POPULATE_READ = 22,
  LINUX_MADV_POPULATE_WRITE = 23,
  LINUX_MADV_COLLAPSE = 25,
  LINUX_MAP_FIXED_NOREPLACE = 0x100000,
  LINUX_MAP_HUGE_SHIFT = 26,
  LINUX_MFD_CLOEXEC = 1,
  LINUX_MFD_NOEXEC_SEAL = 8,
  LINUX_PR_GET_THP_DISABLE = 42,
};

#define PRIVATE_ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

// For a function with a large buffer. Inlined, that would stay on the stack through its caller's
// other calls, and dlopen may run the stub in a thread that has only 16 KiB.
#define OWN_FRAME __attribute__((noinline))

// Out of line, because setting seven registers at every call would add up.
__attribute__((noinline)) INTERNAL long sys4(long number, uint64_t a, uint64_t b, uint64_t c,
                                             uint64_t d) {
  return arch_syscall(number, (long)a, (long)b, (long)c, (long)d, 0, 0);
}

__attribute__((noinline)) INTERNAL long sys2(long number, uint64_t a, uint64_t b) {
  return sys4(number, a, b, 0, 0);
}

// O_NONBLOCK and O_NOCTTY, in case a path no longer names the regular file that it did.
static inline int sys_open(const char *path) {
  return (int)sys4(SYS_openat, AT_FDCWD, (uintptr_t)path,
                   O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0);
}

static inline void sys_close(int fd) {
  if (fd >= 0)
    sys2(SYS_close, fd, 0);
}

__attribute__((noinline)) INTERNAL long sys_mmap(struct range at, int prot, int flags, int fd,
                                                 uint64_t offset) {
  return arch_syscall(SYS_mmap, (long)at.start, (long)range_size(at), prot, flags, fd,
                      (long)offset);
}

static inline void sys_munmap(struct range r) {
  sys2(SYS_munmap, r.start, range_size(r));
}

static inline long sys_mprotect(struct range r, int prot) {
  return sys4(SYS_mprotect, r.start, range_size(r), prot, 0);
}

static inline long sys_madvise(struct range r, int advice) {
  return sys4(SYS_madvise, r.start, range_size(r), advice, 0);
}

static inline long sys_move(struct range from, uint64_t to) {
  long size = (long)range_size(from);
  return arch_syscall(SYS_mremap, (long)from.start, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
                      (long)to, 0);
}

#endif
