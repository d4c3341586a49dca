// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_LINK_RULES_H
#define HUGEALIGN_LINK_RULES_H

// What every build system must say and decide alike, beside linker-scripts/recipe.txt. meson and
// CMake read this file too, so each value is one number or one string, on one line.

// On these CPUs, linkers put a fixed-address program at a multiple of USUAL_BASE_ALIGNMENT. For
// larger pages the link names the page size as its address. On other CPUs it names LOWEST_BASE.
#define USUAL_BASE_CPUS "x86_64 aarch64"
#define USUAL_BASE_ALIGNMENT 2097152
#define LOWEST_BASE 0x400000

// needs_heap_code(), for a build system that cannot call it. The drop-in lacks that code.
#define HEAP_CODE_WORDS "heap shared pack"
#define DROP_IN_HEAP_NOTICE "the drop-in lacks heap, shared and pack. Use hugealign-run for them"

#endif
