// SPDX-License-Identifier: MIT
//
// On a tmpfs with huge=always, a file's pages are huge from the moment they are written, on any
// kernel in service, and the loader's ordinary mapping gets them with no help from a stub. Bound
// over the original, the copy keeps its path, so every tool that opens that path still finds it.

#include "stage.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/elf/facts.h"
#include "lib/proc/cgroup.h"
#include "lib/proc/mounts.h"
#include "lib/proc/system.h"
#include "lib/rewrite/attributes.h"
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

const char *copy_name(size_t index) {
  return format("%zu", index);
}

// Where a copy could do what the original may not, or would lack what the original has.
static const char *reason_to_leave_alone(const struct elf_file *file) {
  struct statvfs filesystem;
  if (is_privileged(file))
    return "it is setuid or setgid, or has capabilities";
  if (fstatvfs(file->fd, &filesystem) == 0 && filesystem.f_flag & ST_NOEXEC)
    return "its filesystem is mounted noexec";
  return signature_of(file) ? format("it has %s, which a copy would lose", signature_of(file))
                            : NULL;
}

// A file that the rewriter refuses still gains where its offsets happen to suit.
static void plan_copy(struct candidate *c, bool widen) {
  struct patch_request request = {.page_size = thp_size(), .no_stub = true};
  const char *refusal = prepare_patch(&request, &c->file, &c->patch);
  c->is_realigned = !refusal;
  c->remark = refusal ? format("it cannot be realigned: %s", refusal) : NULL;
  c->prediction =
      refusal ? predict_file(&c->file, thp_size(), widen)
              : predict(&c->file, &c->patch.draft.ehdr, c->patch.draft.phdrs, thp_size(), widen);
}

static enum fate choose(struct candidate *c, bool widen) {
  const char *error = open_elf(AT_FDCWD, c->path, &c->file).message;
  if (error) {
    c->remark = format("it %s", error);
    return FATE_LEFT_ALONE;
  }
  struct image image = {c->file.phdrs, c->file.phdr_count, 0, base_page_size(), thp_size(), {0, 0}};
  if (!is_worth_a_huge_page(&image) || unpadded_code_bytes(&c->file) < least_code_for(thp_size()))
    return FATE_TOO_SMALL;
  if (has_staging_mount(getpid(), mapping_device(c->file.status.st_dev)))
    return FATE_STAGED_BEFORE;
  if ((c->remark = reason_to_leave_alone(&c->file)))
    return FATE_LEFT_ALONE;
  plan_copy(c, widen);
  // The tmpfs aligns a library by itself. The address of a program is for its headers to ask for.
  if (c->prediction.from_file_bytes && (c->prediction.address_is_certain || !is_program(&c->file)))
    return FATE_CHOSEN;
  return c->remark ? FATE_LEFT_ALONE : FATE_TOO_SMALL;
}

void choose_candidates(struct staging *staging, const struct file_list *files) {
  staging->candidates = allocated(calloc(files->count + 1, sizeof *staging->candidates));
  staging->count = files->count;
  for (size_t i = 0; i < files->count; i++) {
    staging->candidates[i].path = files->paths[i];
    staging->candidates[i].fate = choose(&staging->candidates[i], staging->widen);
  }
}

void free_staging(struct staging *staging) {
  for (size_t i = 0; i < staging->count; i++) {
    free_draft(&staging->candidates[i].patch.draft);
    close_elf(&staging->candidates[i].file);
  }
  free(staging->candidates);
}

size_t count_with_fate(const struct staging *staging, enum fate fate) {
  size_t count = 0;
  for (size_t i = 0; i < staging->count; i++)
    count += staging->candidates[i].fate == fate;
  return count;
}

// Past a cgroup's limit, writing to a tmpfs does not fail: it gets a process killed. So the copies
// may take half of what is left, and the command has the other half.
struct hindrance memory_against_staging(const struct staging *staging) {
  uint64_t needed = 0;
  for (const struct candidate *c = staging->candidates; c < staging->candidates + staging->count;
       c++)
    if (c->fate == FATE_CHOSEN)
      needed += align_up(c->is_realigned ? c->patch.draft.size : (uint64_t)c->file.status.st_size,
                         thp_size());
  struct limit spare = memory_to_spare();
  if (needed <= spare.bytes / 2)
    return NO_HINDRANCE;
  return (struct hindrance){
      "memory-short",
      format("the copies take %s, which is over half of the %s that %s to spare", size_text(needed),
             size_text(spare.bytes), spare.path ? "the cgroup has" : "this machine has"),
      spare.path ? format("raise %s", spare.path) : "free some memory, or strip the files"};
}

static uint64_t measure_copy(const struct candidate *c, int directory_fd, const char *name) {
  const struct image *image = &c->prediction.image;
  struct range offsets = {0, 0};
  for (struct window w = {0}; next_window(image, &w);)
    if (is_eligible(&w, true) && !w.file_faults)
      offsets = range_around(offsets, range_at(w.offset, image->window_size));
  int fd = openat(directory_fd, name, O_RDONLY | O_CLOEXEC);
  uint64_t small = range_size(offsets) - huge_bytes_of(fd, offsets);
  close(fd);
  return c->prediction.from_file_bytes - min_u64(c->prediction.from_file_bytes, small);
}

static const char *stage_one(const struct staging *staging, size_t index) {
  struct candidate *c = &staging->candidates[index];
  const char *name = copy_name(index), *error = write_copy(c, staging->directory_fd, name);
  if (!error && staging->huge && !(c->huge_bytes = measure_copy(c, staging->directory_fd, name)))
    error = "its copy got no huge page";
  if (!error)
    error = bind_copy(c, staging->directory_fd, name);
  if (error)
    unlinkat(staging->directory_fd, name, 0);
  return error;
}

// The originals are opened by their paths, which the tmpfs would hide where it is first mounted. So
// that happens before it is there.
static const char *stage_all(struct staging *staging) {
  for (size_t i = 0; i < staging->count; i++)
    if (staging->candidates[i].fate == FATE_CHOSEN)
      staging->candidates[i].place_fd = open(staging->candidates[i].path, O_PATH | O_CLOEXEC);
  const char *directory, *error = mount_staging(staging->huge, &directory);
  if (error)
    return error;
  staging->directory_fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
  for (size_t i = 0; i < staging->count; i++) {
    struct candidate *c = &staging->candidates[i];
    if (c->fate != FATE_CHOSEN)
      continue;
    error = stage_one(staging, i);
    c->fate = error ? FATE_LEFT_ALONE : FATE_STAGED;
    c->remark = error ? error : c->remark;
    close(c->place_fd);
  }
  umount2(directory, MNT_DETACH);
  return NULL;
}

struct hindrance stage_chosen(struct staging *staging) {
  struct hindrance hindrance = memory_against_staging(staging);
  if (hindrance.cause)
    return hindrance;
  // A limit on the size of files then gives an error, and does not kill.
  struct sigaction inherited;
  sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &inherited);
  hindrance = rehearse_staging(staging->huge);
  const char *error = hindrance.cause ? NULL : enter_namespace();
  if (!hindrance.cause && (error || (error = stage_all(staging))))
    hindrance = (struct hindrance){"unknown", error, "ask hugealign-doctor"};
  sigaction(SIGXFSZ, &inherited, NULL);
  return hindrance;
}
