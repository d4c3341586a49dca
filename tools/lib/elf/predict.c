// SPDX-License-Identifier: MIT

#include "predict.h"

#include "lib/base/text.h"

const char *window_kind_name(enum window_kind kind) {
  static const char *const names[] = {[WINDOW_CODE] = "code",
                                      [WINDOW_PADDED] = "padded",
                                      [WINDOW_MIXED] = "mixed",
                                      [WINDOW_STRAY] = "stray",
                                      [WINDOW_BLOCKED] = "blocked"};
  return names[kind];
}

double eligible_share(const struct coverage *coverage) {
  return share(coverage->eligible_bytes, coverage->code_bytes);
}

const char *eligible_text(const struct coverage *coverage) {
  return percent_text(coverage->eligible_bytes, coverage->code_bytes);
}

uint64_t bytes_by_file(const struct prediction *prediction) {
  return prediction->address_is_certain ? prediction->from_file_bytes : 0;
}

double share_by_file(const struct prediction *prediction) {
  return share(bytes_by_file(prediction), prediction->aligned.code_bytes);
}

const char *text_by_file(const struct prediction *prediction) {
  return percent_text(bytes_by_file(prediction), prediction->aligned.code_bytes);
}

struct coverage coverage_by_stub(const struct prediction *prediction, const struct stub *stub) {
  struct coverage coverage = prediction->worst;
  struct options options = options_of(stub, false, NULL);
  if (stub->present && !stub->is_manual && !traits_of_all(&options).copies)
    coverage.eligible_bytes = min_u64(coverage.eligible_bytes, bytes_by_file(prediction));
  return coverage;
}

uint64_t load_alignment(const struct image *image) {
  uint64_t alignment = 0;
  for (size_t i = 0; i < image->phdr_count; i++)
    if (image->phdrs[i].p_type == PT_LOAD && is_power_of_two(image->phdrs[i].p_align))
      alignment = max_u64(alignment, image->phdrs[i].p_align);
  return alignment;
}

// Real files get every load address tried. The limit is on windows times program headers.
#define SEARCH_EFFORT (UINT64_C(1) << 23)

static void find_worst_address(struct prediction *prediction, uint64_t step, bool widen) {
  struct image image = prediction->image;
  uint64_t effort =
      (prediction->aligned.code_bytes / image.window_size + image.phdr_count) * image.phdr_count;
  while (image.window_size / step * effort > SEARCH_EFFORT)
    step *= 2;

  struct coverage *worst = &prediction->worst;
  for (uint64_t shift = step; shift < image.window_size && worst->eligible_bytes; shift += step) {
    image.bias = prediction->image.bias + shift;
    struct coverage there = plan_coverage(&image, widen);
    if (eligible_share(&there) < eligible_share(worst))
      *worst = there;
  }
}

static uint64_t read_only_bytes(const struct image *image, const struct window *window) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < image->phdr_count; i++) {
    const GElf_Phdr *p = &image->phdrs[i];
    if (is_load(p) && !is_code(p))
      bytes +=
          overlap(range_at(image->bias + p->p_vaddr, p->p_filesz), window_range(image, window));
  }
  return bytes;
}

static struct prediction predict_within(const struct elf_file *file, const GElf_Ehdr *ehdr,
                                        const GElf_Phdr *phdrs, uint64_t page_size, bool widen,
                                        struct range only) {
  struct prediction prediction = {
      .image = {phdrs, ehdr->e_phnum, 0, ASSUMED_BASE_PAGE, page_size, only}};
  struct image *image = &prediction.image;
  // Loaders align the first segment, not address 0.
  if (ehdr->e_type == ET_DYN)
    image->bias = -image_span(image).start % page_size;
  prediction.address_is_certain = ehdr->e_type != ET_DYN || load_alignment(image) >= page_size;
  prediction.worst = prediction.aligned = plan_coverage(image, widen);
  // musl pays no heed to the p_align of a library.
  if (!is_program(file) && uses_musl(file))
    find_worst_address(&prediction, ASSUMED_BASE_PAGE, widen);
  else if (!prediction.address_is_certain)
    find_worst_address(&prediction, max_u64(load_alignment(image), ASSUMED_BASE_PAGE), widen);

  for (struct window w = {0}; next_window(image, &w);) {
    if (is_eligible(&w, widen) && !w.file_faults)
      prediction.from_file_bytes += w.code_bytes;
    if (w.kind == WINDOW_MIXED)
      prediction.exposed_bytes += read_only_bytes(image, &w);
  }
  return prediction;
}

struct prediction predict_file(const struct elf_file *file, uint64_t page_size, bool widen) {
  struct stub stub = find_stub(file);
  return predict_within(file, &file->ehdr, file->phdrs, page_size, widen,
                        options_from(stub.options).hot ? stub.hot : range_at(0, 0));
}

struct prediction predict(const struct elf_file *file, const GElf_Ehdr *ehdr,
                          const GElf_Phdr *phdrs, uint64_t page_size, bool widen) {
  return predict_within(file, ehdr, phdrs, page_size, widen, range_at(0, 0));
}
