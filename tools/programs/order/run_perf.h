// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_ORDER_RUN_PERF_H
#define HUGEALIGN_ORDER_RUN_PERF_H

// WORDS start with "perf SUBCOMMAND -i RECORDING". Gives each line of the output to TAKE as it
// comes, since there is one for every sample. Exits with a message if perf fails.
void run_perf(const char *const *words, void (*take)(void *context, char *line), void *context);

#endif
