// SPDX-License-Identifier: MIT

#include "candidate.h"
#include "config.h"
#include "lib/base/text.h"
#include "lib/proc/staged.h"
#include "lib/proc/system.h"
#include "lib/rewrite/attributes.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool has_capabilities(const struct elf_file *file) {
  return fgetxattr(file->fd, "security.capability", NULL, 0) > 0;
}

bool is_privileged(const struct elf_file *file) {
  return file->status.st_mode & (S_ISUID | S_ISGID) || has_capabilities(file);
}

static bool gives_us_privileges(const struct elf_file *file) {
  const struct stat *status = &file->status;
  return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
         (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
         (getuid() != 0 && has_capabilities(file));
}

enum cause_kind cause_against_preloading(const struct elf_file *file) {
  if (gives_us_privileges(file))
    return CAUSE_SETUID;
  if (is_program(file) && !interpreter_of(file))
    return CAUSE_STATIC;
  return file->ehdr.e_machine == TARGET_MACHINE ? CAUSE_NONE : CAUSE_OTHER_ARCHITECTURE;
}

uint64_t size_of_copy(const struct candidate *c) {
  return c->is_realigned ? c->patch.draft.size : c->size;
}

static void leave_out(struct candidate *c, enum fate fate, struct cause cause) {
  c->fate = fate;
  c->cause = cause;
  c->planned_bytes = 0;
}

static bool open_candidate(struct candidate *c, const char *path) {
  *c = (struct candidate){.path = path, .fate = FATE_CHOSEN, .place_fd = -1};
  errno = 0;
  const char *error = open_elf(AT_FDCWD, path, &c->file).message;
  if (error) {
    leave_out(
        c, FATE_LEFT_ALONE,
        cause_with(errno == EMFILE ? CAUSE_DESCRIPTOR_LIMIT : CAUSE_UNREADABLE, .detail = error));
    return false;
  }
  c->size = c->file.status.st_size;
  c->code_bytes = unpadded_code_bytes(&c->file);
  c->stub = find_stub(&c->file);
  return true;
}

void free_candidate(struct candidate *c) {
  free_draft(&c->patch.draft);
  close_elf(&c->file);
  c->patch = (struct patch){0};
  c->file = (struct elf_file){.fd = -1};
}

static bool is_large(const struct candidate *c, uint64_t page_size) {
  struct image image = {c->file.phdrs, c->file.phdr_count, 0, base_page_size(), page_size, {0, 0}};
  return is_worth_a_huge_page(&image) && c->code_bytes >= least_code_for(page_size);
}

static void leave_out_as_too_small(struct candidate *c) {
  struct cause_details gain = {.detail = percent_text(c->widened_bytes, c->code_bytes)};
  leave_out(c, FATE_TOO_SMALL,
            make_cause(c->widened_bytes ? CAUSE_NEEDS_WIDEN : CAUSE_TOO_SMALL, gain));
}

// Where a copy could do what the original may not, or would lack what the original has.
static struct cause cause_against_copying(const struct elf_file *file) {
  struct statvfs filesystem;
  if (is_privileged(file))
    return cause_of(CAUSE_PRIVILEGED_FILE);
  if (fstatvfs(file->fd, &filesystem) == 0 && filesystem.f_flag & ST_NOEXEC)
    return cause_of(CAUSE_NOEXEC);
  const char *signature = signature_of(file);
  return signature ? cause_with(CAUSE_SIGNED, .detail = signature) : NO_CAUSE;
}

static struct prediction predict_copy(const struct candidate *c, bool widen) {
  const struct draft *draft = &c->patch.draft;
  return c->is_realigned ? predict(&c->file, &draft->ehdr, draft->phdrs, thp_size(), widen)
                         : predict_file(&c->file, thp_size(), widen);
}

// The tmpfs aligns a library by itself. The address of a program is for its headers to ask for.
static uint64_t bytes_from_copy(const struct candidate *c, const struct prediction *prediction) {
  return is_program(&c->file) ? bytes_by_file(prediction) : prediction->from_file_bytes;
}

// A file that the rewriter refuses still gains where its offsets happen to suit.
static void plan_copy(struct candidate *c, bool widen) {
  struct patch_request request = {.page_size = thp_size(), .no_stub = true};
  const char *refusal = prepare_patch(&request, &c->file, &c->patch);
  c->is_realigned = !refusal;
  if (refusal)
    c->cause = cause_with(CAUSE_NOT_REALIGNED, .detail = refusal);
  struct prediction plain = predict_copy(c, false), widened = predict_copy(c, true);
  c->prediction = widen ? widened : plain;
  c->code_bytes = plain.aligned.code_bytes;
  c->plain_bytes = bytes_from_copy(c, &plain);
  c->widened_bytes = bytes_from_copy(c, &widened);
  c->planned_bytes = widen ? c->widened_bytes : c->plain_bytes;
}

struct cause cause_against_writing(uint64_t size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
    return NO_CAUSE;
  return cause_with(CAUSE_FILE_SIZE_LIMIT, .detail = size_text(limit.rlim_cur));
}

static void choose_for_staging(struct candidate *c, bool widen) {
  if (!is_large(c, thp_size())) {
    leave_out_as_too_small(c);
    return;
  }
  plan_copy(c, widen);
  if (has_staging_mount(getpid(), c->file.status.st_dev)) {
    c->fate = FATE_STAGED_BEFORE;
    return;
  }
  struct cause cause = cause_against_copying(&c->file);
  if (!cause.kind && c->planned_bytes)
    cause = cause_against_writing(size_of_copy(c));
  if (cause.kind)
    leave_out(c, FATE_LEFT_ALONE, cause);
  else if (!c->planned_bytes && (c->is_realigned || c->widened_bytes))
    leave_out_as_too_small(c);
  else if (!c->planned_bytes)
    leave_out(c, FATE_LEFT_ALONE, c->cause);
}

void judge_for_staging(struct candidate *c, const char *path, const char *words) {
  if (open_candidate(c, path))
    choose_for_staging(c, options_of(&c->stub, false, words).widen);
  // A program may have more small libraries than it may have descriptors.
  if (c->fate != FATE_CHOSEN)
    free_candidate(c);
}

// The figures are for the worst address that the loader may pick. A file is chosen if the best one
// gains anything.
static void choose_for_preloading(struct candidate *c, struct options options) {
  uint64_t page_size = thp_size();
  if (options.hugetlb_size)
    page_size = min_u64(page_size, options.hugetlb_size);
  if (!is_program(&c->file) && !c->stub.present && !is_large(c, page_size)) {
    leave_out_as_too_small(c);
    return;
  }
  struct prediction plain = predict_file(&c->file, page_size, false);
  struct prediction widened = predict_file(&c->file, page_size, true);
  const struct prediction *asked = options.widen ? &widened : &plain;
  c->code_bytes = plain.aligned.code_bytes;
  c->plain_bytes = plain.worst.eligible_bytes;
  c->widened_bytes = widened.worst.eligible_bytes;
  c->planned_bytes = asked->worst.eligible_bytes;
  bool may_be_lucky = !asked->address_is_certain && c->code_bytes >= page_size;
  if (!asked->aligned.eligible_bytes && !may_be_lucky)
    leave_out_as_too_small(c);
}

void judge_for_preloading(struct candidate *c, const char *path, const char *words) {
  if (open_candidate(c, path))
    choose_for_preloading(c, options_of(&c->stub, true, words));
  free_candidate(c);
}
