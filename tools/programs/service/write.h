// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_WRITE_H
#define HUGEALIGN_SERVICE_WRITE_H

// Files and folders that anyone may read. These exit if they fail.

// Makes what is missing of the folders above PATH.
void make_folders_for(const char *path);

// A reader sees all of the old text or all of the new one, even after a crash. A file that has TEXT
// already is not touched.
void write_file(const char *path, const char *text);

#endif
