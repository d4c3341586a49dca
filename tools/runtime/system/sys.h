// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_SYS_H
#define HUGEALIGN_SYS_H

// Raw system calls: they leave errno alone, work before libc is set up, and cannot be interposed by
// code that is not ready yet. All are allowed by systemd's @system-service and by Docker's default
// profile. The libc headers serve for constants only.

#include "../plan/linux.h"
#include "arch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define PRIVATE_ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define NO_FILE (-1)

// For a function with a large buffer. Inlined, that would stay on the stack through its caller's
// other calls, and dlopen may run the stub in a thread that has only 16 KiB.
#define OWN_FRAME __attribute__((noinline))

struct sys_result {
  uint64_t value; // an address, a count or a descriptor; 0 on failure
  int error;      // as errno would be; 0 on success
};

OUT_OF_LINE INTERNAL struct sys_result sys_call6(long number, uint64_t a, uint64_t b, uint64_t c,
                                                 uint64_t d, uint64_t e, uint64_t f) {
  long raw = arch_syscall(number, (long)a, (long)b, (long)c, (long)d, (long)e, (long)f);
  return raw < 0 ? (struct sys_result){0, (int)-raw} : (struct sys_result){raw, 0};
}

OUT_OF_LINE INTERNAL struct sys_result sys_call(long number, uint64_t a, uint64_t b, uint64_t c,
                                                uint64_t d) {
  return sys_call6(number, a, b, c, d, 0, 0);
}

struct descriptor {
  int fd; // NO_FILE on failure
  int error;
};

OUT_OF_LINE INTERNAL struct descriptor as_descriptor(struct sys_result result) {
  return (struct descriptor){result.error ? NO_FILE : (int)result.value, result.error};
}

// O_NONBLOCK and O_NOCTTY, in case a path no longer names the regular file that it did.
OUT_OF_LINE INTERNAL struct descriptor sys_open(const char *path) {
  return as_descriptor(sys_call(SYS_openat, AT_FDCWD, (uintptr_t)path,
                                O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0));
}

OUT_OF_LINE INTERNAL void sys_close(int fd) {
  if (fd != NO_FILE)
    sys_call(SYS_close, fd, 0, 0, 0);
}

INTERNAL struct sys_result sys_mmap(struct range at, int prot, int flags, int fd, uint64_t offset) {
  return sys_call6(SYS_mmap, at.start, range_size(at), prot, flags, fd, offset);
}

OUT_OF_LINE INTERNAL void sys_munmap(struct range range) {
  sys_call(SYS_munmap, range.start, range_size(range), 0, 0);
}

// These return an error number, or 0.

OUT_OF_LINE INTERNAL int sys_mprotect(struct range range, int prot) {
  return sys_call(SYS_mprotect, range.start, range_size(range), prot, 0).error;
}

OUT_OF_LINE INTERNAL int sys_madvise(struct range range, int advice) {
  return sys_call(SYS_madvise, range.start, range_size(range), advice, 0).error;
}

// Replaces whatever is mapped at TO.
INTERNAL int sys_move(struct range from, uint64_t to) {
  uint64_t size = range_size(from);
  return sys_call6(SYS_mremap, from.start, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to, 0).error;
}

// Faults in the page at ADDRESS, where a load might crash. A futex call reads the word there, and
// returns at once.
INTERNAL bool is_readable(uint64_t address) {
  enum { WAIT_PRIVATE = 128, UNLIKELY_WORD = 0x5eed0bad };
  uint64_t no_wait[2] = {0, 0};
  int error = sys_call(SYS_futex, address, WAIT_PRIVATE, UNLIKELY_WORD, (uintptr_t)no_wait).error;
  return error == EAGAIN || error == ETIMEDOUT;
}

OUT_OF_LINE INTERNAL uint64_t sys_clock_ns(int clock) {
  uint64_t seconds_and_ns[2] = {0, 0};
  sys_call(SYS_clock_gettime, clock, (uintptr_t)seconds_and_ns, 0, 0);
  return seconds_and_ns[0] * 1000000000 + seconds_and_ns[1];
}

INTERNAL uint64_t soft_limit(int resource) {
  uint64_t soft_and_hard[2] = {0, 0};
  sys_call(SYS_prlimit64, 0, resource, 0, (uintptr_t)soft_and_hard);
  return soft_and_hard[0];
}

// Growing a file past RLIMIT_FSIZE raises SIGXFSZ, which would kill the program.
INTERNAL bool may_grow_a_file_to(uint64_t size) {
  return size <= soft_limit(RLIMIT_FSIZE);
}

#endif
