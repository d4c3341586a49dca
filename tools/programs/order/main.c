// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/json.h"
#include "lib/cli/program.h"
#include "lib/proc/system.h"
#include "lib/rewrite/replace.h"
#include "order.h"
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// With fewer, the list is mostly chance.
#define FEWEST_SAMPLES 500

static const struct program program = {
    .name = "hugealign-order",
    .help = "Usage: hugealign-order [OPTION]... BINARY PERF.DATA... -o FILE\n"
            "Write the list of the functions of BINARY, a program or library, that the recordings\n"
            "have seen run. A link that is given the list puts them together.\n"
            "\n"
            "  -o, --output FILE    write the list here\n"
            "      --format FORMAT  text or json, for the report\n"
            "  -h, --help           print this help\n"
            "  -V, --version        print the version\n"
            "\n"
            "Exit status: 0 on success, 2 on misuse or if the input gives no list.\n",
};

enum { FORMAT = 256 };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, FORMAT},
    COMMON_OPTIONS,
};

static void open_profile(const char *path, struct profile *profile) {
  profile->path = path;
  const char *error = open_elf(AT_FDCWD, path, &profile->file).message;
  if (error)
    die("%s: %s. The binary comes first, and then the recordings", path, error);
  profile->functions = read_functions(&profile->file);
  if (!profile->functions.count)
    die("%s is stripped. Name the file as it was before strip: a recording of the stripped one "
        "will do",
        path);
  profile->is_hot = scoped(calloc(profile->functions.count + 1, sizeof(bool)));
  struct patch_request request = {.page_size = thp_size(), .no_stub = true};
  if (prepare_patch(&request, &profile->file, &profile->realigned))
    renew_build_id(&request, &profile->realigned);
  if (lacks_function_sections(&profile->file))
    complain("warning: %s was compiled without -ffunction-sections, and no linker can order such "
             "code. Make sure that the build which takes the list has it",
             path);
}

// A mistyped command must not cost the binary or a recording.
static void check_output(const char *path) {
  char head[8] = "";
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd >= 0 && pread(fd, head, sizeof head, 0) > 0 &&
      (memcmp(head, ELFMAG, SELFMAG) == 0 || memcmp(head, "PERFILE2", sizeof head) == 0))
    die("-o %s: that is a binary or a recording, and not a list", path);
  close(fd);
}

// Others would not come back from a line of the list as they are.
static bool fits_on_a_line(const char *name) {
  return *name && !strchr(" \t#", *name) && !strchr(" \t", name[strlen(name) - 1]) &&
         !strpbrk(name, "\r\n") && !strstr(name, " #") && !strstr(name, "\t#");
}

struct totals {
  uint64_t hot_count, hot_bytes, count, bytes;
};

// In the order that they have. Sorted by heat, callers would be parted from their callees. A
// function gets all of its names, since its section may have any one of them.
static struct totals print_list(FILE *list, const struct profile *profile) {
  const struct functions *functions = &profile->functions;
  struct totals totals = {0};
  fputs("# Hot functions, in the order to link them. Written by hugealign-order.\n", list);
  for (size_t i = 0, end; i < functions->count; i = end) {
    end = end_of_aliases(functions, i);
    uint64_t size = range_size(functions->list[i].range);
    totals.count++;
    totals.bytes += size;
    // The stub runs once, so that a sample in it is chance, and no linker can move its functions.
    if (!profile->is_hot[i] || functions->list[i].is_ours)
      continue;
    totals.hot_count++;
    totals.hot_bytes += size;
    for (size_t alias = i; alias < end; alias++)
      if (fits_on_a_line(functions->list[alias].name))
        fprintf(list, "%s\n", functions->list[alias].name);
  }
  return totals;
}

static struct totals write_list(const char *path, const struct profile *profile) {
  struct replacement replacement;
  struct totals totals = {0};
  const char *error = start_replacement(path, &replacement);
  FILE *list = error ? NULL : fdopen(dup(replacement.fd), "w");
  if (list)
    totals = print_list(list, profile);
  if (!error && (!list || ferror(list) || fclose(list) != 0))
    error = failure_text("write", path);
  if (!error)
    error = finish_replacement(&replacement, NULL, false);
  abandon_replacement(&replacement);
  if (error)
    die("%s", error);
  return totals;
}

int main(int argc, char **argv) {
  static struct profile profile;
  start_program(&program);
  const char *output = NULL;
  bool json = false;
  for (int option; (option = next_option(argc, argv, ":hVo:", options)) != -1;) {
    if (option == 'o')
      output = optarg;
    else
      json = json_argument(optarg);
  }
  if (argc - optind < 2 || !output || !*output)
    die_of_misuse("name a binary, one or more recordings, and -o FILE");
  check_output(output);

  open_profile(argv[optind], &profile);
  for (int i = optind + 1; i < argc; i++)
    add_recording(&profile, argv[i]);
  if (profile.samples < FEWEST_SAMPLES)
    die("only %" PRIu64 " samples are in %s, and a list takes at least %d. Record for longer, or "
        "faster, with perf record -F 20000",
        profile.samples, profile.path, FEWEST_SAMPLES);

  struct totals t = write_list(output, &profile);
  if (json)
    print_json(json_pack("{s:o, s:o, s:o, s:o, s:o}", "samples", json_count(profile.samples),
                         "hot_functions", json_count(t.hot_count), "hot_bytes",
                         json_count(t.hot_bytes), "functions", json_count(t.count), "code_bytes",
                         json_count(t.bytes)));
  else
    printf("%s: %" PRIu64 " of %" PRIu64 " functions are hot, %s of %s, from %" PRIu64 " samples\n",
           printable(output), t.hot_count, t.count, size_text(t.hot_bytes), size_text(t.bytes),
           profile.samples);
  return finish_program(EXIT_GOOD);
}
