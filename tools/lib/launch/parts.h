// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_LAUNCH_PARTS_H
#define HUGEALIGN_LAUNCH_PARTS_H

// The steps of make_plan(), once the request and the facts about the program are in the plan.

#include "plan.h"

void plan_code(struct plan *plan);
void plan_data(struct plan *plan);

#endif
