// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_X86_64_H
#define HUGEALIGN_X86_64_H

#include "../../plan/basics.h"

#define ARCH_BASE_PAGE 4096

// No protection bit beyond read, write and execute has to carry over to a new mapping.
#define ARCH_GUARD_PROT 0
#define ARCH_GUARD_VMFLAG ""

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

// The body of a function of two arguments. It passes them to CHOOSER and jumps to the function that
// this returns, which so sees the first caller's return address.
#define ARCH_JUMP_TO_CHOICE(chooser)                                                               \
  "endbr64; push %rdi; push %rsi; push %rsi; call " chooser "\n"                                   \
  "pop %rsi; pop %rsi; pop %rdi; jmp *%rax\n"

// SIZE is a positive multiple of 16.
static inline void arch_copy(uint64_t to, uint64_t from, uint64_t size) {
  size /= 8;
  __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

// Instruction fetch sees earlier stores by itself.
static inline void arch_sync_code(struct range code) {
  (void)code;
}

// Code to be copied elsewhere, and called with an array of two system calls, each a number and
// four arguments. Its size is a multiple of 16.
static inline struct range arch_two_syscalls(void) {
  struct range code;
  // Under -g, gas warns unless the first instruction is in a code section.
  __asm__("lea 11f(%%rip), %0\n"
          "lea 13f(%%rip), %1\n"
          ".pushsection .rodata\n"
          ".balign 16\n"
          "11: endbr64\n"
          "    mov %%rdi, %%r8\n"
          "    mov $2, %%r9d\n"
          "12: mov (%%r8), %%rax\n"
          "    mov 8(%%r8), %%rdi\n"
          "    mov 16(%%r8), %%rsi\n"
          "    mov 24(%%r8), %%rdx\n"
          "    mov 32(%%r8), %%r10\n"
          "    syscall\n"
          "    add $40, %%r8\n"
          "    dec %%r9d\n"
          "    jnz 12b\n"
          "    ret\n"
          ".balign 16\n"
          "13:\n"
          ".popsection"
          : "=r"(code.start), "=r"(code.end));
  return code;
}

#endif
