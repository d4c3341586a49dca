/* SPDX-License-Identifier: 0BSD */
#ifndef HUGEALIGN_NOTE_LAYOUT_H
#define HUGEALIGN_NOTE_LAYOUT_H

/* The numbers that assembly needs to write a note. note.h asserts that its structures agree. */

#define NOTE_TYPE 1 /* NT_VERSION */
#define NOTE_HEADER_SIZE 12

#define NOTE_OWNER "hugealign"
#define NOTE_OWNER_SIZE 12
#define NOTE_VERSION 1
#define NOTE_OPTIONS_OFFSET 32
#define NOTE_OPTIONS_SIZE 256
#define STUB_NOTE_SIZE (NOTE_OPTIONS_OFFSET + NOTE_OPTIONS_SIZE)

/* The stub has a constructor only if the file also has the constructor's note. Without this flag,
   which release 0.1 did not set, the stub is taken to start by itself. */
#define NOTE_CONSTRUCTOR_IS_MARKED 1

#define HOT_NOTE_OWNER "hugealign hot range"
#define HOT_NOTE_DISTANCES_OFFSET 32
#define HOT_NOTE_SIZE 40

#endif
