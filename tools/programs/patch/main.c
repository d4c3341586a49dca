// SPDX-License-Identifier: MIT

#include "command.h"
#include "config.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"
#include "lib/proc/path.h"
#include "lib/proc/system.h"
#include "lib/rewrite/attributes.h"
#include "lib/rewrite/replace.h"
#include "lib/stage/advice.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct program program = {
    .name = "hugealign-patch",
    .help = "Usage: hugealign-patch [OPTION]... FILE (-o OUTPUT | --in-place | --dry-run)\n"
            "Realign a finished program or library, and embed the stub that puts its code on\n"
            "huge pages. No address of code or data changes.\n"
            "\n"
            "  -o, --output OUTPUT   write the result here\n"
            "      --in-place        replace FILE\n"
            "      --backup          with --in-place, keep the original as FILE.orig\n"
            "  -n, --dry-run         report the result, and write nothing\n"
            "      --options STRING  set the stub's built-in options, such as file,log\n"
            "      --widen           the option widen: let read-only data share a huge page\n"
            "                        with code, and so become executable\n"
            "      --no-stub         only realign\n"
            "      --keep-build-id   keep it even if code moves in the file\n"
            "      --page-size SIZE  align for this huge page size\n"
            "      --force           patch a file that has an IMA signature or fs-verity\n"
            "      --format FORMAT   text or json\n"
            "  -h, --help            print this help\n"
            "  -V, --version         print the version\n"
            "\n"
            "Exit status: 0 on success, 2 on misuse or if FILE is refused.\n",
};

enum { OPTIONS = 256, PAGE_SIZE_OPTION, FORMAT };

static struct command command = {.request.page_size = DEFAULT_PAGE_SIZE};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"in-place", no_argument, &command.in_place, true},
    {"backup", no_argument, &command.backup, true},
    {"dry-run", no_argument, NULL, 'n'},
    {"options", required_argument, NULL, OPTIONS},
    {"widen", no_argument, &command.request.widen, true},
    {"no-stub", no_argument, &command.request.no_stub, true},
    {"keep-build-id", no_argument, &command.request.keep_build_id, true},
    {"page-size", required_argument, NULL, PAGE_SIZE_OPTION},
    {"force", no_argument, &command.force, true},
    {"format", required_argument, NULL, FORMAT},
    COMMON_OPTIONS,
};

static void check_command(void) {
  if (command.in_place && command.output_path)
    die_of_misuse("-o and --in-place exclude each other");
  if (!command.in_place && !command.dry_run && !(command.output_path && *command.output_path))
    die_of_misuse("say where the result goes: -o OUTPUT, --in-place or --dry-run");
  if (command.backup && !command.in_place)
    die_of_misuse("--backup is for --in-place");
  if (command.request.no_stub && (command.request.options || command.request.widen))
    die_of_misuse("--options and --widen are for the stub, so they exclude --no-stub");
}

// A slip of the directory must not rewrite the system's program of the same name.
static const char *input_named(const char *name, bool is_replaced) {
  const char *path = named_file(name);
  if (is_replaced && strcmp(path, name) != 0)
    die("%s: there is no such file here. To replace the program in PATH, name it in full: %s", name,
        path_word(path));
  return path;
}

static void read_command(int argc, char **argv) {
  for (int option; (option = next_option(argc, argv, ":hVo:n", options)) != -1;) {
    if (option == 'o')
      command.output_path = optarg;
    else if (option == 'n')
      command.dry_run = true;
    else if (option == OPTIONS)
      command.request.options = stub_options_argument(command.request.options, optarg);
    else if (option == PAGE_SIZE_OPTION)
      command.request.page_size = page_size_argument(optarg);
    else if (option == FORMAT)
      command.json = json_argument(optarg);
  }
  if (argc - optind != 1)
    die_of_misuse("name exactly one file to patch");
  check_command();
  command.input_path = input_named(argv[optind], command.in_place && !command.dry_run);
  command.output_path = command.output_path ? command.output_path : command.input_path;
  char resolved[PATH_MAX];
  if (command.backup && realpath(command.input_path, resolved))
    command.backup_path = format("%s" BACKUP_SUFFIX, resolved);
}

static const char *write_output(const struct patch *patch) {
  const struct elf_file *input = patch->draft.input;
  bool replaces_input = is_same_inode(command.output_path, &input->status);
  struct replacement replacement;
  const char *error = start_replacement(command.output_path, &replacement);
  if (!error)
    error = write_patch(patch, replacement.fd);
  // A second name keeps everything about the original, and never replaces an earlier backup.
  bool backed_up =
      !error && command.backup_path && link(replacement.target, command.backup_path) == 0;
  if (!error && command.backup_path && !backed_up)
    error = failure_text("keep the original as", command.backup_path);
  if (!error)
    error = finish_replacement(&replacement, input, replaces_input);
  if (error && backed_up)
    unlink(command.backup_path);
  abandon_replacement(&replacement);
  if (!error && replaces_input && input->status.st_nlink > 1)
    complain("warning: %s had other hard links, and they keep the old contents",
             command.output_path);
  return error;
}

// Sentences with the commands that are known to work for the file, if there are any.
static const char *way_round(const struct elf_file *input) {
  struct patch patch;
  struct patch_request realign = {.page_size = command.request.page_size, .no_stub = true};
  const char *realigning = prepare_patch(&realign, input, &patch) ? "" : "--no-stub only realigns";
  free_draft(&patch.draft);
  const char *line = launcher_line_for(command.input_path, command.request.widen);
  return joined(realigning, ". ",
                line ? format("To get huge pages with the file as it is, use: %s", line) : "");
}

static const char *patch_file(const struct elf_file *input) {
  const char *signature = signature_of(input);
  if (signature && !command.force)
    return format(
        "refused: it has %s, which the output would lose. Patch it before signing, or use --force",
        signature);
  struct stub stub = find_stub(input);
  const char *error = refusal_of_options(command.request.options, &stub);
  if (error)
    return format("refused: %s", error);
  struct patch patch;
  error = prepare_patch(&command.request, input, &patch);
  if (error)
    error = format("refused: %s", joined(error, ". ", way_round(input)));
  else if (!command.dry_run)
    error = write_output(&patch);
  if (!error)
    print_report(&command, &patch);
  free_draft(&patch.draft);
  return error;
}

int main(int argc, char **argv) {
  start_program(&program);
  read_command(argc, argv);
  signal(SIGXFSZ, SIG_IGN); // an error lets us clean up and say so

  struct elf_file input;
  const char *error = open_elf(AT_FDCWD, command.input_path, &input).message;
  if (!error)
    error = patch_file(&input);
  close_elf(&input);
  if (error)
    die("%s: %s", command.input_path, error);
  return finish_program(EXIT_GOOD);
}
