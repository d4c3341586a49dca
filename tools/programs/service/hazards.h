// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_HAZARDS_H
#define HUGEALIGN_SERVICE_HAZARDS_H

// How enabling could harm a service. Each function returns the reason, or null.

#include "systemd.h"

// A companion for each run of a job, or for each connection, costs more than it can gain.
const char *hazard_of_companion(const struct service *service);

// Any bind mount gives the service a mount namespace of its own, and each of its commands another.
const char *hazard_of_namespace(const struct service *service);

// A library of ours makes system calls that the service itself may never make.
const char *hazard_of_library(const struct service *service);

#endif
