// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_AARCH64_H
#define HUGEALIGN_AARCH64_H

#include "../../plan/basics.h"

#define ARCH_BASE_PAGE 0 // only the kernel knows

// PROT_BTI, and how smaps shows it. A new mapping would silently lose it.
#define ARCH_GUARD_PROT 0x10
#define ARCH_GUARD_VMFLAG " bt"

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
}

// As on x86-64. "hint 34" is "bti c", which also accepts a jump through x16.
#define ARCH_JUMP_TO_CHOICE(chooser)                                                               \
  "hint 34; stp x0, x1, [sp, #-32]!; str x30, [sp, #16]; bl " chooser "\n"                         \
  "mov x16, x0; ldr x30, [sp, #16]; ldp x0, x1, [sp], #32; br x16\n"

// SIZE is a positive multiple of 16.
static inline void arch_copy(uint64_t to, uint64_t from, uint64_t size) {
  __asm__ volatile("1: ldp x9, x10, [%1], 16\n"
                   "   stp x9, x10, [%0], 16\n"
                   "   subs %2, %2, 16\n"
                   "   b.ne 1b"
                   : "+r"(to), "+r"(from), "+r"(size)
                   :
                   : "x9", "x10", "cc", "memory");
}

// CTR_EL0 gives the line sizes, and says which of the two caches needs no maintenance.
OUT_OF_LINE INTERNAL void arch_sync_code(struct range code) {
  uint64_t cache_type;
  __asm__("mrs %0, ctr_el0" : "=r"(cache_type));
  if (!(cache_type >> 28 & 1))
    for (uint64_t at = code.start; at < code.end; at += 4U << (cache_type >> 16 & 15))
      __asm__ volatile("dc cvau, %0" : : "r"(at) : "memory");
  __asm__ volatile("dsb ish" : : : "memory");
  if (!(cache_type >> 29 & 1))
    for (uint64_t at = code.start; at < code.end; at += 4U << (cache_type & 15))
      __asm__ volatile("ic ivau, %0" : : "r"(at) : "memory");
  __asm__ volatile("dsb ish\nisb" : : : "memory");
}

// Code to be copied elsewhere, and called with an array of two system calls, each a number and
// four arguments. Its size is a multiple of 16.
static inline struct range arch_two_syscalls(void) {
  struct range code;
  // Under -g, gas warns unless the first instruction is in a code section.
  __asm__("adrp %0, 11f\n"
          ".pushsection .rodata\n"
          ".balign 16\n"
          "11: mov x9, x0\n"
          "    mov x10, 2\n"
          "12: ldp x0, x1, [x9, 8]\n"
          "    ldp x2, x3, [x9, 24]\n"
          "    ldr x8, [x9], 40\n"
          "    svc 0\n"
          "    subs x10, x10, 1\n"
          "    b.ne 12b\n"
          "    ret\n"
          ".balign 16\n"
          "13:\n"
          ".popsection\n"
          "add %0, %0, :lo12:11b\n"
          "add %1, %0, 13b - 11b"
          : "=r"(code.start), "=r"(code.end));
  return code;
}

#endif
