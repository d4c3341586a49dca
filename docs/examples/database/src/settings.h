/* SPDX-License-Identifier: 0BSD */
/* The value of the argument NAME=VALUE, or FALLBACK. Server and client share it. */
const char *setting(char **argv, const char *name, const char *fallback);
