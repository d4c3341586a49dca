// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_FILES_H
#define HUGEALIGN_SERVICE_FILES_H

// Which of a service's files have code to make huge.

#include "lib/proc/enabled.h"
#include "lib/stage/resolve.h"
#include "unit.h"

// Sets the files of ENABLED: from the running service or else from its command, and from WITH. Says
// on stderr what each will gain, and why a large one is left out.
void choose_files(const struct unit *unit, const struct file_list *with, struct enabled *enabled);

#endif
