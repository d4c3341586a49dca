// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_LINKED_H
#define HUGEALIGN_LINKED_H

// Between the linked stub and its constructor, which is an archive member of its own so that
// hugealign-manual can leave it out.

// Treats the calling object. From here on, hugealign_apply() also heeds HUGEALIGN.
__attribute__((visibility("hidden"))) void hugealign_start(void);

__attribute__((visibility("hidden"))) void hugealign_constructor(void);

#endif
