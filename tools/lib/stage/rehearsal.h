// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_REHEARSAL_H
#define HUGEALIGN_REHEARSAL_H

// Whether this process can stage files, and if not, why.

#include "lib/base/cause.h"

// Whether this process has to enter a user namespace in order to mount.
bool needs_user_namespace(void);

bool has_any_capability(void);

// What keeps this process from all transparent huge pages. A tmpfs or a collapse would override
// "never", so it is for us to respect it, unless told to FORCE. NEVER_ADVICE is its remedy.
struct cause setting_against_thp(bool force, const char *never_advice);

// The same for a tmpfs, which has one more setting.
struct cause setting_against_staging(bool force);

// Tries all that staging takes in a child process, since a namespace cannot be left again.
struct cause rehearse_staging(bool huge);

// For the errno of a child process that could not be started.
struct cause explain_no_child(int error);

#endif
