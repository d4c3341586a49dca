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
  bool widens;
  const char *gate;
};

static const char *gate_command(const struct command *command, const struct patch *patch,
                                const struct coverage *coverage) {
  return format("hugealign-check --min-coverage %" PRIu64 "%s%s%s %s",
                coverage->eligible_bytes * 100 / max_u64(coverage->code_bytes, 1),
                patch->options ? " --require-stub" : "",
                has_text_relocations(patch->draft.input) ? " --ignore textrel" : "",
                page_size_words(command->request.page_size), path_word(command->output_path));
}

static const char *stub_state(const struct patch *patch, const char *if_kept) {
  if (patch->embeds_stub)
    return "embedded";
  return patch->old_stub.present ? if_kept : "none";
}

static void print_text(const struct command *command, const struct patch *patch,
                       const struct summary *s) {
  const struct draft *draft = &patch->draft;
  printf("%s: coverage %s before, %s after%s\n", printable(command->output_path),
         eligible_text(&s->before.worst), eligible_text(&s->after.worst),
         command->dry_run ? " (dry run: nothing written)" : "");
  printf("  size: %s before, %s after\n", size_text(draft->input->status.st_size),
         size_text(draft->size));
  printf("  stub: %s%s\n", stub_state(patch, "already there"),
         patch->options && *patch->options ? format(", with options %s", printable(patch->options))
                                           : "");
  if (patch->new_build_id != patch->old_build_id)
    printf("  build id: %s is now %s, because code moved in the file\n", patch->old_build_id,
           patch->new_build_id);
  if (s->widens && s->after.exposed_bytes)
    printf("  widen makes %s of read-only data executable\n", size_text(s->after.exposed_bytes));
  if (eligible_share(&s->widened.worst) > eligible_share(&s->after.worst))
    printf("  --widen would give %s, and make %s of read-only data executable\n",
           eligible_text(&s->widened.worst), size_text(s->widened.exposed_bytes));
  if (s->after.from_file_bytes < s->after.aligned.eligible_bytes)
    printf("  %s can be huge only as a copy\n",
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
      "{s:o, s:o, s:b, s:f, s:f, s:f, s:o, s:o, s:o, s:s, s:o, s:o, s:o, s:o}", "input",
      json_text(command->input_path), "output", json_text(command->output_path), "dry_run",
      command->dry_run, "coverage_before", eligible_share(&s->before.worst), "coverage_after",
      eligible_share(&s->after.worst), "widen_coverage", eligible_share(&s->widened.worst),
      "widen_exposed_bytes", json_count(s->widened.exposed_bytes), "size_before",
      json_count(patch->draft.input->status.st_size), "size_after", json_count(patch->draft.size),
      "stub", stub_state(patch, "kept"), "options", json_text(patch->options), "build_id_before",
      json_text(patch->old_build_id), "build_id_after", json_text(patch->new_build_id),
      "check_command", json_text(s->gate)));
}

void print_report(const struct command *command, const struct patch *patch) {
  const struct draft *draft = &patch->draft;
  struct summary summary = {
      .before = predict_file(draft->input, command->request.page_size,
                             options_from(patch->old_stub.options).widen),
      .after = predict(draft->input, &draft->ehdr, draft->phdrs, command->request.page_size,
                       options_from(patch->options).widen),
      .widened =
          predict(draft->input, &draft->ehdr, draft->phdrs, command->request.page_size, true),
      .widens = options_from(patch->options).widen,
  };
  summary.gate = gate_command(command, patch, &summary.after.worst);
  (command->json ? print_as_json : print_text)(command, patch, &summary);
}
