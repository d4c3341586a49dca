// SPDX-License-Identifier: 0BSD
//
// Finding HUGEALIGN in a process that has been running for a while. Before it opens a library, a
// server may have cleared its environment, dropped root so that /proc/self/environ is closed to it,
// or moved the variables elsewhere and written a process title over them. The user's "off" must
// hold all the same. So if the current environment lacks the variable, the initial one is asked:
//
//   argc | argv... 0 | environment... 0 | auxv | argument strings | variables | AT_EXECFN
//
// If that is no longer whole either, nobody can tell whether the variable was set.

#include <elf.h>

// What the user set HUGEALIGN to.
struct variable {
  const char *value; // null if it is not set, or lost
  bool lost;         // the process has overwritten the environment that it was started with
};

// What the kernel put on the stack of the first thread.
struct initial_stack {
  char *const *environment;
  const uint64_t *auxv;
};

#define LOWEST_POINTER 4096 // tags of the auxiliary vector are below this, and no string is

// The value for TAG in an auxiliary vector or a dynamic table, or ABSENT.
OUT_OF_LINE INTERNAL uint64_t tagged_value(const uint64_t *pairs, uint64_t tag, uint64_t absent) {
  for (; *pairs; pairs += 2)
    if (*pairs == tag)
      return pairs[1];
  return absent;
}

// The first null does not always end the pointers: unsetenv leaves more, and so does clearing.
OUT_OF_LINE INTERNAL struct initial_stack find_initial_stack(uint64_t argc, char *const *argv) {
  char *const *environment = argv + argc + 1;
  const uint64_t *word = (const uint64_t *)environment;
  while (*word == 0 || *word >= LOWEST_POINTER)
    word++;
  return (struct initial_stack){environment, word};
}

OUT_OF_LINE static const char *behind(const char *prefix, const char *text) {
  while (*prefix)
    if (*text++ != *prefix++)
      return NULL;
  return text;
}

OUT_OF_LINE static const char *value_if_ours(const char *entry) {
  return behind("HUGEALIGN=", entry);
}

// A title is padded with NULs or blanks, so what it has overwritten has no "=".
OUT_OF_LINE static bool is_intact(const char *entry) {
  while (*entry && *entry != '=')
    entry++;
  return *entry;
}

// The value in ENVIRONMENT, which may be null, or null.
INTERNAL const char *variable_in(char *const *environment) {
  for (; environment && *environment; environment++)
    if (value_if_ours(*environment))
      return value_if_ours(*environment);
  return NULL;
}

// An entry that points off the stack has been replaced, and may have been freed since.
static struct variable search_pointers(struct initial_stack stack, size_t count) {
  struct variable variable = {NULL, false};
  for (size_t i = 0; i < count; i++) {
    const char *entry = stack.environment[i];
    if ((uintptr_t)entry < (uintptr_t)stack.auxv || !is_intact(entry))
      variable.lost = true;
    else if (value_if_ours(entry))
      return (struct variable){value_if_ours(entry), false};
  }
  return variable;
}

// setenv and unsetenv change the pointers, but leave the strings.
static struct variable search_strings(struct initial_stack stack, size_t count) {
  const char *floor = (const char *)stack.auxv;
  const char *entry = (const char *)tagged_value(stack.auxv, AT_EXECFN, 0);
  while (count) {
    if (entry <= floor)
      return (struct variable){NULL, true};
    for (entry--; entry > floor && entry[-1];)
      entry--;
    if (!is_intact(entry))
      return (struct variable){NULL, true};
    if (value_if_ours(entry))
      return (struct variable){value_if_ours(entry), false};
    // glibc's loader may have cut GLIBC_TUNABLES into a string for each tunable.
    count -= !behind("glibc.", entry);
  }
  return (struct variable){NULL, false};
}

// The variable as the process was started with it. Makes no system call.
INTERNAL struct variable initial_variable(struct initial_stack stack) {
  size_t count = (char *const *)stack.auxv - stack.environment - 1;
  struct variable variable = search_pointers(stack, count);
  return variable.lost ? search_strings(stack, count) : variable;
}

// The same from /proc, for where nothing leads to the initial stack. The value is in BUFFER.
OWN_FRAME INTERNAL struct variable initial_variable_from_proc(char *buffer, size_t size) {
  struct variable variable = {NULL, false};
  struct reader reader;
  open_reader(&reader, "/proc/self/environ");
  while (!variable.value && read_record(&reader, '\0', buffer, size)) {
    variable.value = value_if_ours(buffer);
    variable.lost |= !is_intact(buffer);
  }
  close_reader(&reader);
  variable.lost = !variable.value && (variable.lost || reader.failed);
  return variable;
}
