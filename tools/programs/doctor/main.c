// SPDX-License-Identifier: MIT

#include "doctor.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "lib/elf/predict.h"
#include "lib/proc/path.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct program program = {
    .name = "hugealign-doctor",
    .help = "Usage: hugealign-doctor [OPTION]... [FILE]\n"
            "Try each method of getting huge pages, and say what would enable those that fail.\n"
            "FILE is a library or a program, which may be in PATH. It is neither run nor\n"
            "changed, and no setting is changed.\n"
            "\n"
            "      --page-size SIZE  try the hugetlb method with this size\n"
            "      --format FORMAT   text or json\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: 0 if a method works, 1 if none does, 2 on misuse or unreadable input.\n",
};

enum { PAGE_SIZE_OPTION = 256, FORMAT };

static const struct option options[] = {
    {"page-size", required_argument, NULL, PAGE_SIZE_OPTION},
    {"format", required_argument, NULL, FORMAT},
    COMMON_OPTIONS,
};

static uint64_t pages_for(const struct elf_file *file, uint64_t page_size) {
  bool widen = options_from(find_stub(file).options).widen;
  struct image image = predict_file(file, page_size, widen).image;
  return pages_needed(&image, widen);
}

// A memfd stands in for code. The window starts one base page into it, so it cannot be huge
// already.
static struct trial try_copying(enum method method, uint64_t page_size) {
  struct trial trial = {0};
  int fd = memfd_create("doctor", MFD_CLOEXEC);
  if (ftruncate(fd, (off_t)(page_size + base_page_size())) == 0)
    trial = run_trial(method, fd, base_page_size(), page_size, base_page_size());
  close(fd);
  return trial;
}

static void examine(struct examination *e) {
  const struct subject *subject = &e->subject;
  uname(&e->system);
  e->pool_count = read_pools(e->pools, COUNT_OF(e->pools));
  if (subject->path) {
    e->copy_bytes = pages_for(&subject->file, e->thp_size) * e->thp_size;
    e->pages_needed = pages_for(&subject->file, e->hugetlb_size);
  }
  if (subject->fd >= 0)
    e->trials[METHOD_FILE] =
        run_trial(METHOD_FILE, subject->fd, subject->offset, e->thp_size, base_page_size());
  if (subject->scratch_path)
    unlink(subject->scratch_path);
  for (int method = 0; method < METHOD_COUNT; method++)
    if (traits_of(method).copies)
      e->trials[method] =
          try_copying(method, traits_of(method).needs_thp ? e->thp_size : e->hugetlb_size);
  examine_launcher(e);
  find_causes(e);
  find_warnings(e);
  probe_speed(e);
}

int main(int argc, char **argv) {
  static struct examination e;
  start_program(&program);
  e.hugetlb_size = e.thp_size = thp_size();
  bool json = false;
  for (int option; (option = next_option(argc, argv, ":hV", options)) != -1;) {
    if (option == PAGE_SIZE_OPTION)
      e.hugetlb_size = page_size_argument(optarg);
    else
      json = json_argument(optarg);
  }
  if (argc - optind > 1)
    die_of_misuse("name one file at most");

  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL);
  open_subject(argv[optind] ? named_file(argv[optind]) : NULL, e.thp_size, &e.subject);
  examine(&e);
  (json ? print_as_json : print_text)(&e);
  bool any_works = false;
  for (int method = 0; method < METHOD_COUNT; method++)
    any_works |= e.trials[method].worked;
  return finish_program(any_works ? EXIT_GOOD : EXIT_FINDING);
}
