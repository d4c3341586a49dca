// SPDX-License-Identifier: MIT

#include "rules.h"

#include "config.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "runtime/plan/asked_options.h"
#include "runtime/plan/heap_obstacle.h"
#include "runtime/plan/startable.h"

#include <inttypes.h>

#define HEX "0x%" PRIx64

#define AS_NAME(constant, name, ...) name,
const char *const rule_names[RULE_COUNT] = {FOR_EACH_RULE(AS_NAME)};

#define AS_TRAITS(constant, name, ...) {__VA_ARGS__},
static const struct {
  enum severity severity;
  enum rule_scope scope;
} traits[] = {FOR_EACH_RULE(AS_TRAITS)};

// A null MESSAGE says that the rule holds.
static void add(struct verdict *v, enum rule rule, const char *message) {
  if (!message || v->policy->ignored[rule] ||
      (v->scope == ANY_SIZE && traits[rule].scope != ANY_SIZE))
    return;
  enum severity severity = v->policy->fatal_warnings ? ERROR : traits[rule].severity;
  APPEND(v->findings, v->finding_count,
         (struct finding){rule, severity, message, fix_for(v, rule)});
  v->ok &= severity != ERROR;
}

static const char *describe_segment(const struct verdict *v, const GElf_Phdr *p) {
  const char *unwritable = p->p_flags & PF_X ? "code" : "read-only";
  return format("%s segment %td", p->p_flags & PF_W ? "writable" : unwritable, p - v->file->phdrs);
}

static void check_load_align(struct verdict *v) {
  const struct image *image = &v->prediction.image;
  if (!v->prediction.address_is_certain)
    add(v, RULE_LOAD_ALIGN,
        format("p_align is " HEX
               ", so the file may load at an address that is not a multiple of " HEX,
               load_alignment(image), image->window_size));
  else if (image->bias)
    add(v, RULE_LOAD_ALIGN,
        format("the first segment is at " HEX ", not at a multiple of " HEX
               ", so an aligned load shifts the code off its boundary",
               image_span(image).start - image->bias, image->window_size));
}

// The last window of P that is not stray. Without one, a stray one.
static struct window last_window(const struct image *image, const GElf_Phdr *p) {
  struct window last = {.kind = WINDOW_STRAY};
  for (struct window w = {0}; next_window(image, &w) && w.start < p->p_vaddr + p->p_filesz;)
    if (w.kind != WINDOW_STRAY && w.start + image->window_size > p->p_vaddr)
      last = w;
  return last;
}

static const char *tail_trouble(const struct verdict *v, const GElf_Phdr *p,
                                const struct window *w) {
  uint64_t size = v->policy->page_size;
  uint64_t end = p->p_vaddr + p->p_filesz;
  if (w->neighbour)
    return format("is shared with %s at " HEX, describe_segment(v, w->neighbour),
                  w->neighbour->p_vaddr);
  if (w->file_faults & FILE_SHARED)
    return format("is shared in the file with %s at offset " HEX,
                  describe_segment(v, w->file_neighbour), w->file_neighbour->p_offset);
  if (w->file_faults & FILE_SHORT)
    return format("needs the file to be loadable up to offset " HEX
                  ", but its segments end inside it",
                  w->offset + size);
  if (w->kind == WINDOW_BLOCKED)
    return format("reaches outside the file's addresses (the code ends at " HEX ")", end);
  return NULL;
}

static void check_code_segments(struct verdict *v) {
  struct image image = v->prediction.image;
  image.bias = 0; // load-align answers for the load address
  image.only = range_at(0, 0);
  bool all_stray = plan_coverage(&image, false).code_bytes == 0;
  for (size_t i = 0; i < image.phdr_count; i++) {
    const GElf_Phdr *p = &image.phdrs[i];
    if (!is_code(p))
      continue;
    struct window last = last_window(&image, p);
    bool counts = last.kind != WINDOW_STRAY;
    if ((counts || all_stray) &&
        (p->p_vaddr % image.window_size || p->p_offset % image.window_size))
      add(v, RULE_TEXT_START,
          format("%s starts at address " HEX " and offset " HEX "; both must be multiples of " HEX,
                 describe_segment(v, p), p->p_vaddr, p->p_offset, image.window_size));
    const char *trouble = counts ? tail_trouble(v, p, &last) : NULL;
    if (trouble)
      add(v, RULE_TEXT_TAIL,
          format("the last window of %s, " HEX "-" HEX ", %s", describe_segment(v, p), last.start,
                 last.start + image.window_size, trouble));
  }
}

static void check_coverage(struct verdict *v) {
  struct coverage coverage = coverage_by_stub(&v->prediction, &v->stub), *worst = &coverage;
  if (!reaches_percent(worst->eligible_bytes, worst->code_bytes, v->policy->min_coverage))
    add(v, RULE_MIN_COVERAGE,
        format("%s of the code can be on huge pages, which is below %g%%", eligible_text(worst),
               v->policy->min_coverage));
}

static void check_alignments(struct verdict *v) {
  uint64_t lowest = UINT64_MAX, highest = 0;
  for (size_t i = 0; i < v->file->phdr_count; i++) {
    const GElf_Phdr *p = &v->file->phdrs[i];
    if (p->p_type != PT_LOAD)
      continue;
    lowest = min_u64(lowest, p->p_align);
    highest = max_u64(highest, p->p_align);
    if (p->p_align > 1 && (!is_power_of_two(p->p_align) || (p->p_vaddr - p->p_offset) % p->p_align))
      add(v, RULE_CONGRUENCE,
          format("%s has address " HEX " and offset " HEX
                 ", which must agree modulo a p_align that is a power of two; it is " HEX,
                 describe_segment(v, p), p->p_vaddr, p->p_offset, p->p_align));
  }
  if (lowest != highest)
    add(v, RULE_MIXED_ALIGN,
        format("p_align ranges from " HEX " to " HEX ", which some loaders reject", lowest,
               highest));
}

static void check_that_it_starts(struct verdict *v) {
  const GElf_Ehdr *ehdr = &v->file->ehdr;
  struct image image = v->prediction.image;
  image.bias = 0;
  const GElf_Phdr *relro = find_segment(v->file, PT_GNU_RELRO);
  if (relro && hole_in_relro(&image, relro))
    add(v, RULE_RELRO,
        format("PT_GNU_RELRO covers " HEX "-" HEX ", but no segment maps " HEX
               ", so the loader fails to protect it",
               relro->p_vaddr, relro->p_vaddr + relro->p_memsz, hole_in_relro(&image, relro)));
  if (starts_at_address_zero(&image, ehdr))
    add(v, RULE_ADDRESS_ZERO,
        "the first segment is at the fixed address 0, which the kernel does not let a program map");
  if (is_program(v->file) && enters_outside_code(&image, ehdr))
    add(v, RULE_ENTRY,
        format("the entry point, " HEX ", is not in executable memory, so the program crashes "
               "at its start",
               ehdr->e_entry));
  for (const GElf_Shdr *s = v->file->shdrs; s < v->file->shdrs + v->file->shdr_count; s++) {
    if (is_stranded_code(&image, s)) {
      add(v, RULE_ENTRY,
          format("the code of %s, at " HEX ", is not in executable memory, so running it crashes",
                 printable(section_name(v->file, s)), s->sh_addr));
      break;
    }
  }
}

// On any other machine, every form is the layout alone.
static bool stub_exists_for(const struct elf_file *file) {
  static const uint16_t machines[] = {STUB_MACHINES};
  for (size_t i = 0; i < COUNT_OF(machines); i++)
    if (machines[i] == file->ehdr.e_machine)
      return true;
  return false;
}

static const char *form_mismatch(enum form form, const struct stub *stub) {
  if (form == FORM_LAYOUT && stub->present)
    return "it has a stub, but the layout alone was asked for";
  if (form == FORM_STUB && stub->is_manual)
    return "its stub has no constructor, so nothing happens unless it calls hugealign_apply()";
  if (form == FORM_MANUAL && stub->starts_by_itself)
    return "its stub starts by itself and reads HUGEALIGN, but the manual form was asked for";
  return NULL;
}

static void check_stub(struct verdict *v) {
  enum form form = v->policy->form;
  bool form_has_stub =
      (form == FORM_STUB || form == FORM_MANUAL || v->policy->options) && stub_exists_for(v->file);
  if (v->stub.shift)
    add(v, RULE_STALE_STUB,
        format("another tool has moved the stub by " HEX
               " since it was embedded, so it does nothing",
               v->stub.shift));
  else if ((v->policy->require_stub || form_has_stub) && !v->stub.present)
    add(v, RULE_NO_STUB, "there is no hugealign note, so nothing asks for huge pages at run time");
  add(v, RULE_WRONG_FORM, form_mismatch(form, &v->stub));
  if (!parse_options(&DEFAULT_OPTIONS, v->stub.options, NULL) ||
      word_unknown_to(&v->stub, v->stub.options))
    add(v, RULE_BAD_OPTIONS,
        format("its built-in options, \"%s\", include one that the stub does not know",
               printable(v->stub.options)));
}

static void check_asked_options(struct verdict *v) {
  const char *asked = v->policy->options;
  struct options options = options_from(asked);
  if (!asked || !v->stub.present)
    return;
  if (!v->stub.options || !has_asked_options(options_of(&v->stub, false, NULL), asked))
    add(v, RULE_MISSING_OPTION,
        format("it was built with the options \"%s\", but \"%s\" was asked for",
               v->stub.options ? printable(v->stub.options) : "", asked));
  else if (needs_heap_code(&options) && is_program(v->file) && !interpreter_of(v->file))
    add(v, RULE_MISSING_OPTION, heap_obstacle_text(HEAP_NO_DYNAMIC_PROGRAM));
}

static void check_heap(struct verdict *v) {
  enum heap_obstacle obstacle =
      heap_obstacle_in(&v->prediction.image, is_program(v->file), v->stub.has_heap);
  struct options options = options_from(v->stub.options);
  if (obstacle && needs_heap_code(&options))
    add(v, obstacle == HEAP_NOT_LINKED ? RULE_LOST_HEAP : RULE_IDLE_HEAP,
        heap_obstacle_text(obstacle));
}

static void check_code_size(struct verdict *v) {
  uint64_t code_bytes = unpadded_code_bytes(v->file);
  uint64_t size = v->policy->page_size;
  bool is_for_the_heap = v->stub.has_heap && is_program(v->file);
  if (load_alignment(&v->prediction.image) >= size && code_bytes < size / 2 && !is_for_the_heap)
    add(v, RULE_SMALL_TEXT,
        format("only %s of code is aligned for %s pages; the flags probably leaked onto a small "
               "helper",
               size_text(code_bytes), size_text(size)));
}

struct verdict judge(const char *path, const struct elf_file *file, const struct policy *policy,
                     enum rule_scope scope) {
  struct verdict v = {path, file, policy, find_stub(file), .scope = scope, .ok = true};
  v.widen = policy->widen || options_from(v.stub.options).widen;
  v.prediction = predict_file(file, policy->page_size, v.widen);

  if (policy->min_coverage >= 0) {
    check_coverage(&v);
  } else {
    check_load_align(&v);
    check_code_segments(&v);
  }
  check_that_it_starts(&v);
  if (has_text_relocations(file))
    add(&v, RULE_TEXTREL,
        "the loader writes to the code (DT_TEXTREL), and a window with a written page stays small");
  check_stub(&v);
  check_asked_options(&v);
  check_heap(&v);
  if (policy->order_path) {
    v.order = examine_order(file, &policy->order);
    add(&v, RULE_ORDER, disorder_text(&v.order));
    add(&v, RULE_STALE_ORDER, staleness_text(&v.order));
  }
  check_alignments(&v);
  check_code_size(&v);
  if (v.findings)
    scoped(v.findings);
  return v;
}
