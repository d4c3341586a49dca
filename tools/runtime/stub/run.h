// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_RUN_H
#define HUGEALIGN_RUN_H

// What all ways into the stub have in common.

#include "../include/hugealign.h"
#include "environment.h"
#include "treatment.h"

// The strings that make an object's options, in the order in which they apply. Any may be null.
struct option_sources {
  const char *built_in, *argument;
  struct variable variable;
};

// Sets the options of OBJECT, whose base page is known, and with them its window size.
INTERNAL void configure(struct object *object, const struct option_sources *sources);

// For "libs": treats OTHER as the object with the stub, OWN, is treated.
INTERNAL void take_settings_from(const struct object *own, struct object *other);

// Writes a line for each unknown word, unless the options that they gave OBJECT say "off".
INTERNAL void complain_about_words(const struct object *object,
                                   const struct option_sources *sources);

// Whether the options of OBJECT ask for a huge heap, and it can have one. If it cannot, the log
// says why, and so does a line of its own when the user has asked by the variable.
INTERNAL bool wants_and_allows_heap(struct object *object, const struct option_sources *sources,
                                    bool is_linked);

enum if_unmet { RETURN_IF_UNMET, EXIT_IF_UNMET };

// Treats OBJECT, and logs it if the options say so. RESULT may be null. Returns false if "require"
// is set and not met.
INTERNAL bool run_for(struct object *object, struct hugealign_result *result,
                      enum if_unmet if_unmet);

// Fills RESULT from the page tables as they are now. Returns whether all eligible code is huge.
INTERNAL bool report_on(const struct object *object, struct hugealign_result *result);

#endif
