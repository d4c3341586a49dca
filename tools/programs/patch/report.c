// SPDX-License-Identifier: MIT

#include "command.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/json.h"
#include "lib/elf/predict.h"

#include <inttypes.h>
#include <string.h>

struct summary {
  struct prediction before, after, widened;
  const char *gate;
};

static const char *stub_state(const struct patch *patch, const char *if_kept) {
  if (patch->embeds_stub)
    return "embedded";
  if (patch->old_stub.shift)
    return "mended";
  return patch->old_stub.present ? if_kept : "none";
}

static struct stub stub_of_output(const struct patch *patch) {
  struct stub stub = patch->old_stub;
  stub.options = patch->options;
  stub.present = patch->options;
  return stub;
}

// The words that the old options had in effect, and the new ones lack.
static const char *dropped_options(const struct patch *patch) {
  struct stub stub = stub_of_output(patch);
  struct options old = options_of(&patch->old_stub, false, NULL),
                 now = options_of(&stub, false, NULL);
  const char *words = "";
  for (unsigned i = 0; patch->old_stub.options && i < old.method_count; i++) {
    bool kept = false;
    for (unsigned j = 0; j < now.method_count; j++)
      kept |= now.methods[j] == old.methods[i];
    words = joined(words, ", ", kept ? "" : method_name(old.methods[i]));
  }
#define ADD_IF_DROPPED(word) words = joined(words, ", ", old.word && !now.word ? #word : "");
  FOR_EACH_SWITCH(ADD_IF_DROPPED)
#undef ADD_IF_DROPPED
  return words;
}

// Null unless the file's debug information is in another file, which the new build id disowns.
static const char *debug_file_command(const struct command *command, const struct patch *patch) {
  const struct elf_file *input = patch->draft.input;
  if (patch->new_build_id == patch->old_build_id || find_section(input, ".debug_info") ||
      !find_section(input, ".note.gnu.build-id"))
    return NULL;
  const char *output = path_word(command->output_path);
  const char *debug = path_word(format("%s.debug", command->output_path));
  return format("objcopy -O binary -j .note.gnu.build-id %s %s.id && "
                "objcopy --update-section .note.gnu.build-id=%s.id DEBUG_FILE %s && rm %s.id && "
                "objcopy --remove-section .gnu_debuglink --add-gnu-debuglink %s %s",
                output, debug, debug, debug, debug, debug, output);
}

static void print_cautions(const struct command *command, const struct patch *patch) {
  if (patch->new_build_id != patch->old_build_id)
    printf("  build id: %s is now %s, because code moved in the file\n", patch->old_build_id,
           patch->new_build_id);
  if (debug_file_command(command, patch))
    printf("  if it has a separate debug file, give that the new id with: %s\n",
           debug_file_command(command, patch));
  if (patch->draft.table_moved)
    puts("  its program headers had to move: do not strip or objcopy the result, but the input");
  if (command->backup_path && !command->dry_run)
    printf("  roll back with: mv %s %s\n", shell_word(command->backup_path),
           shell_word(format("%.*s", (int)(strlen(command->backup_path) - strlen(BACKUP_SUFFIX)),
                             command->backup_path)));
}

static void print_text(const struct command *command, const struct patch *patch,
                       const struct summary *s) {
  const struct draft *draft = &patch->draft;
  printf("%s: coverage %s before, %s after%s\n", printable(command->output_path),
         eligible_text(&s->before.worst), eligible_text(&s->after.worst),
         command->dry_run ? " (dry run: nothing written)" : "");
  printf("  without a copy, by the method file: %s before, %s after\n", text_by_file(&s->before),
         text_by_file(&s->after));
  if (!patch->old_stub.present)
    puts("  \"before\" is what its layout allowed: with no stub, it asked for no huge pages");
  printf("  size: %s before, %s after\n", size_text(draft->input->status.st_size),
         size_text(draft->size));
  printf("  stub: %s%s\n", stub_state(patch, "already there"),
         patch->options && *patch->options ? format(", with options %s", printable(patch->options))
                                           : "");
  if (*dropped_options(patch))
    printf("  the new options take away: %s%s\n", dropped_options(patch),
           eligible_share(&s->after.worst) < eligible_share(&s->before.worst)
               ? ", so coverage falls. Add --widen to keep it"
               : "");
  print_cautions(command, patch);
  if (options_from(patch->options).widen && s->after.exposed_bytes)
    printf("  widen makes %s of read-only data executable\n", size_text(s->after.exposed_bytes));
  if (eligible_share(&s->widened.worst) > eligible_share(&s->after.worst))
    printf("  --widen would give %s, and make %s of read-only data executable\n",
           eligible_text(&s->widened.worst), size_text(s->widened.exposed_bytes));
  if (s->after.from_file_bytes < s->after.aligned.eligible_bytes)
    printf("  %s can be huge only as a copy, which takes the option copy\n",
           size_text(s->after.aligned.eligible_bytes - s->after.from_file_bytes));
  if (has_text_relocations(draft->input))
    puts("  windows with text relocations will stay small, which this coverage does not show");
  if (s->after.worst.eligible_bytes)
    printf("  gate it with: %s\n", s->gate);
  else
    printf("  %sno window can be huge, so there is nothing to gain or to gate\n",
           s->widened.worst.eligible_bytes ? "without --widen " : "");
}

static void print_as_json(const struct command *command, const struct patch *patch,
                          const struct summary *s) {
  print_json(json_pack(
      "{s:o, s:o, s:b, s:f, s:f, s:f, s:o, s:o, s:o, s:s, s:o, s:o, s:o, s:o, s:f, s:f, s:s, s:o, "
      "s:b, s:o}",
      "input", json_text(command->input_path), "output", json_text(command->output_path), "dry_run",
      command->dry_run, "coverage_before", eligible_share(&s->before.worst), "coverage_after",
      eligible_share(&s->after.worst), "widen_coverage", eligible_share(&s->widened.worst),
      "widen_exposed_bytes", json_count(s->widened.exposed_bytes), "size_before",
      json_count(patch->draft.input->status.st_size), "size_after", json_count(patch->draft.size),
      "stub", stub_state(patch, "kept"), "options", json_text(patch->options), "build_id_before",
      json_text(patch->old_build_id), "build_id_after", json_text(patch->new_build_id),
      "check_command", json_text(s->gate), "file_coverage_before", share_by_file(&s->before),
      "file_coverage_after", share_by_file(&s->after), "dropped_options", dropped_options(patch),
      "debug_file_command", json_text(debug_file_command(command, patch)), "headers_moved",
      patch->draft.table_moved, "backup", json_text(command->backup_path)));
}

void print_report(const struct command *command, const struct patch *patch) {
  const struct draft *draft = &patch->draft;
  uint64_t page_size = command->request.page_size;
  struct summary summary = {
      .before = predict_file(draft->input, page_size, options_from(patch->old_stub.options).widen),
      .after = predict(draft->input, &draft->ehdr, draft->phdrs, page_size,
                       options_from(patch->options).widen),
      .widened = predict(draft->input, &draft->ehdr, draft->phdrs, page_size, true),
  };
  struct stub stub = stub_of_output(patch);
  struct coverage coverage = coverage_by_stub(&summary.after, &stub);
  summary.gate = format("hugealign-check --min-coverage %" PRIu64 "%s%s%s %s",
                        coverage.eligible_bytes * 100 / max_u64(coverage.code_bytes, 1),
                        patch->options ? " --require-stub" : "",
                        has_text_relocations(draft->input) ? " --ignore textrel" : "",
                        page_size_words(page_size), path_word(command->output_path));
  (command->json ? print_as_json : print_text)(command, patch, &summary);
}
