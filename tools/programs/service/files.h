// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_FILES_H
#define HUGEALIGN_SERVICE_FILES_H

// Which of a service's files have code to make huge.

#include "service.h"

// Sets the files of ENABLED: from the running service or else from its command, and from WITH. Says
// on stderr what each will gain, and why a large one is left out. With nothing to stage, the code
// is dropped from ENABLED.
void choose_files(const struct service *service, const struct file_list *with,
                  struct enabled *enabled);

#endif
