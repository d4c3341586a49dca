// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_RUN_ENVIRONMENT_H
#define HUGEALIGN_RUN_ENVIRONMENT_H

// What the command inherits. Each function exits with a message if it fails.

void set_variable(const char *name, const char *value);

// Appends ITEM to the colon-separated variable NAME, unless an item there has MARK in it.
void add_to_list(const char *name, const char *item, const char *mark);

// NAME is one of our own libraries.
void preload(const char *name);

#endif
