// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_WITH_LIBC_H
#define HUGEALIGN_WITH_LIBC_H

// For the ways into the stub that run once libc is set up. They call only getenv, getauxval and
// dl_iterate_phdr. The callbacks of that run under the loader's lock, so they must be brief.

#include "../core.h"

#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

// Only glibc sets this, and only glibc passes argc and argv to constructors. It is asked at run
// time, because musl can load a library that was built for glibc.
extern void *__libc_stack_end __attribute__((weak));

#ifdef __GLIBC__
#define BUILT_FOR_GLIBC true
#else
#define BUILT_FOR_GLIBC false
#endif

// False unless AT_SECURE is known to be off. Changes errno.
static bool may_trust_environment(void) {
  errno = 0;
  return getauxval(AT_SECURE) == 0 && errno == 0;
}

// HUGEALIGN, kept apart from the environment, which a server may overwrite with its title.
struct kept_variable {
  char value[1024];
  bool lost;
};

// ARGC and ARGV are those of a constructor. Changes errno.
OWN_FRAME static void keep_variable(struct kept_variable *kept, int argc, char **argv,
                                    bool is_program) {
  if (!may_trust_environment())
    return;
  struct variable variable = {getenv("HUGEALIGN"), false};
  if (!variable.value && &__libc_stack_end && __libc_stack_end && argv)
    variable = initial_variable(find_initial_stack(argc, argv));
  else if (!variable.value && !is_program && !BUILT_FOR_GLIBC)
    variable = initial_variable_from_proc(kept->value, sizeof kept->value);
  copy_string(kept->value, sizeof kept->value, variable.value);
  kept->lost = variable.lost;
}

static struct object object_from(const struct dl_phdr_info *info, bool is_first) {
  struct object object = {
      .image =
          {info->dlpi_phdr, info->dlpi_phnum, info->dlpi_addr, getauxval(AT_PAGESZ), 0, {0, 0}},
      .name = info->dlpi_name,
      .unloads_seen = info->dlpi_subs,
  };
  // glibc leaves the program unnamed, musl does not. Under dlmopen, a library comes first.
  object.is_program = is_first && (!object.name || !*object.name ||
                                   (uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR));
  if (object.is_program)
    object.name = (const char *)getauxval(AT_EXECFN);
  return object;
}

struct guarded_step {
  uint64_t unloads_seen;
  short_step *step;
  void *argument;
  enum cause cause;
  struct outcome outcome;
};

static int step_unless_unloaded(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct guarded_step *guarded = data;
  if (info->dlpi_subs == guarded->unloads_seen)
    guarded->outcome = blame(guarded->cause, guarded->step(guarded->argument));
  return 1;
}

// An unload_guard. Holding the library with dlopen instead could run its constructors too early.
static struct outcome under_loader_lock(const struct object *object, short_step *step,
                                        void *argument, enum cause cause) {
  struct guarded_step guarded = {object->unloads_seen, step, argument, cause,
                                 failure(CAUSE_UNLOADED)};
  dl_iterate_phdr(step_unless_unloaded, &guarded);
  return guarded.outcome;
}

#endif
