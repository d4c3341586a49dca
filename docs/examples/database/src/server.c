/* SPDX-License-Identifier: 0BSD */
/* server [huge_code=on|try|off] [plugin=PATH]: forks two workers, which stay until input ends. */

#include "jit.h"
#include "settings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HAVE_HUGEALIGN
#include <hugealign.h>

/* Before the first fork, so that all workers share even a copy. */
static int use_huge_pages(int required) {
  struct hugealign_result result;
  int status = hugealign_apply(required ? "require" : NULL, &result);
  fprintf(stderr, "%s: code: %s\n", status == 0 ? "LOG" : "FATAL", result.message);
  return status;
}

static void log_huge_pages(void) {
  struct hugealign_result result;
  if (hugealign_query(&result) == 0)
    fprintf(stderr, "LOG: worker's code: %s\n", result.message);
}
#else
static int use_huge_pages(int required) {
  if (required)
    fputs("FATAL: this build does not support huge_code\n", stderr);
  return -required;
}

static void log_huge_pages(void) {}
#endif

static int work(const char *plugin_path) {
  void *plugin = dlopen(plugin_path, RTLD_NOW);
  int (*choose_factor)(void) = plugin ? (int (*)(void))dlsym(plugin, "choose_factor") : NULL;
  if (!choose_factor) {
    fprintf(stderr, "FATAL: %s\n", dlerror());
    return 1;
  }
  log_huge_pages();
  printf("worker %d compiled %lu bytes\n", (int)getpid(), compile_expression(choose_factor()));
  fflush(stdout);
  while (getchar() != EOF)
    continue;
  return 0;
}

int main(int argc, char **argv) {
  (void)argc;
  const char *huge_code = setting(argv, "huge_code", "try");
  if (strcmp(huge_code, "off") != 0 && use_huge_pages(strcmp(huge_code, "on") == 0) != 0)
    return 1;

  for (int i = 0; i < 2; i++)
    if (fork() == 0)
      return work(setting(argv, "plugin", "./plugin.so"));
  int failed = 0;
  for (int status; wait(&status) > 0;)
    failed |= status != 0;
  return failed;
}
