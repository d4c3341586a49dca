// SPDX-License-Identifier: MIT

#include "patch.h"

#include "attributes.h"
#include "lib/base/text.h"
#include "runtime/plan/note.h"

#include <stdio.h>
#include <string.h>

const char *refusal_of_options(const char *options, const struct stub *stub) {
  struct options wanted = options_from(options);
  if (needs_heap_code(&wanted) && !stub->has_heap)
    return "the options heap, shared and pack need code that only a link can add. Leave them out, "
           "and start the program with hugealign-run --heap or --shared";
  const char *word = word_unknown_to(stub, options);
  return word ? format("its stub is of an earlier release, and does not know the option %s. Leave "
                       "that word out, or link or patch the original again",
                       printable(word))
              : NULL;
}

static const char *provide_stub(const struct patch_request *request, struct patch *patch) {
  // --options replaces what the file has, --widen only adds to it.
  patch->options = request->options ? request->options : patch->old_stub.options;
  if (request->widen && !options_from(patch->options).widen)
    patch->options = joined(patch->options ? patch->options : "", ",", "widen");
  if (patch->options && strlen(patch->options) >= NOTE_OPTIONS_SIZE)
    return format("the options are longer than the limit of %d bytes", NOTE_OPTIONS_SIZE - 1);
  if (patch->old_stub.shift) {
    mend_stub(&patch->draft, &patch->old_stub);
  } else if (!patch->old_stub.present && !request->no_stub) {
    patch->embeds_stub = true;
    patch->options = patch->options ? patch->options : "";
    return embed_stub(&patch->draft, patch->options);
  }
  if (patch->options == patch->old_stub.options)
    return NULL;
  if (!patch->old_stub.options)
    return "its stub is of a later version, whose options this hugealign-patch cannot edit";
  char field[NOTE_OPTIONS_SIZE] = "";
  snprintf(field, sizeof field, "%s", patch->options);
  add_edit(&patch->draft, patch->old_stub.options_offset, field, sizeof field);
  return NULL;
}

const char *prepare_patch(const struct patch_request *request, const struct elf_file *input,
                          struct patch *patch) {
  *patch = (struct patch){.input = input, .old_stub = find_stub(input)};
  const char *refusal = accept_input(input);
  if (refusal || (refusal = refusal_of_options(request->options, &patch->old_stub)))
    return refusal;
  start_draft(&patch->draft, input, request->page_size);
  // The stub comes first, because its segment can turn a window at the file's end into a padded
  // one.
  if ((refusal = provide_stub(request, patch)))
    return refusal;
  pad_code(&patch->draft);
  if ((refusal = lay_out(&patch->draft)))
    return refusal;
  renew_build_id(request, patch);
  return NULL;
}

const char *write_patch(const struct patch *patch, int fd) {
  const char *error = write_draft(&patch->draft, fd);
  return error ? error : verify_output(&patch->draft, fd, patch->options);
}

const char *refusal_to_patch(const struct elf_file *input, uint64_t page_size) {
  if (signature_of(input))
    return format("it has %s", signature_of(input));
  struct patch patch;
  const char *refusal =
      prepare_patch(&(struct patch_request){.page_size = page_size}, input, &patch);
  free_draft(&patch.draft);
  return refusal;
}
