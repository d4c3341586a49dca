// SPDX-License-Identifier: MIT
//
// Finding the objects of a process. A copy may have replaced all of an object's code with nameless
// memory, but never its data. So any remaining mapping of the file gives the load address, the
// file's headers give the code's addresses, and whatever is mapped there belongs to that file.
//
// The headers come from the file, since Yama forbids reading the memory of one's own processes.

#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/mounts.h"
#include "lib/proc/system.h"
#include "status.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// An object's data is this few mappings behind its code. It spares opening every mapped data file.
#define CODE_LOOKBEHIND 8

// The stub leaves one executable page of a library that it has copied whole, apart from the code.
static bool is_marker_page(const struct process *process, size_t index) {
  const struct mapping *m = &process->mappings[index];
  if (m->backing != BACKING_FILE || range_size(m->range) != base_page_size())
    return false;
  for (size_t i = index + 1; i < min_u64(index + 3, process->mapping_count); i++) {
    const struct mapping *next = &process->mappings[i];
    if (next->access & (PF_W | PF_X))
      return m->access & PF_X && next->huge && next->backing != BACKING_FILE;
  }
  return false;
}

static bool may_belong_to_object(const struct process *process, size_t index) {
  const struct mapping *m = &process->mappings[index];
  if (m->backing != BACKING_FILE || m->access & ACCESS_SHARED || !(m->access & (PF_W | PF_X)) ||
      is_marker_page(process, index))
    return false;
  for (size_t back = 0; back <= min_u64(index, CODE_LOOKBEHIND); back++)
    if (m[-back].access & PF_X)
      return true;
  return false;
}

// The path in maps is as seen from here, or from the root of the process's own mount namespace.
static bool open_mapped_file(int pid, const struct mapping *m, struct elf_file *file) {
  const char *paths[] = {
      format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, m->range.start, m->range.end),
      format("/proc/%d/root%s", pid, m->path),
      m->path,
      format("/proc/%d/exe", pid),
  };
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    if (!open_elf(AT_FDCWD, paths[i], file).message && (i == 0 || file->status.st_ino == m->inode))
      return true;
    close_elf(file);
  }
  return false;
}

// Whether each code segment starts in an executable mapping, and each writable one in the file.
static bool fits_mappings(const struct process *process, const struct image *image,
                          const struct mapping *origin) {
  for (size_t i = 0; i < image->phdr_count; i++) {
    const GElf_Phdr *p = &image->phdrs[i];
    if (!is_load(p) || !p->p_filesz)
      continue;
    uint64_t address = image->bias + p->p_vaddr;
    size_t index = mapping_from(process, address);
    if (index == process->mapping_count)
      return false;
    const struct mapping *m = &process->mappings[index];
    if (!range_has(m->range, address) || (is_code(p) && !(m->access & PF_X)) ||
        (p->p_flags & PF_W && is_same_file(m, origin) &&
         address - m->range.start != p->p_offset - m->offset))
      return false;
  }
  return true;
}

static bool find_bias(const struct process *process, const struct mapping *m, struct image *image) {
  for (size_t i = 0; i < image->phdr_count; i++) {
    const GElf_Phdr *p = &image->phdrs[i];
    if (!is_load(p) ||
        !overlap(range_at(p->p_offset, p->p_filesz), range_at(m->offset, range_size(m->range))))
      continue;
    image->bias = m->range.start - m->offset + p->p_offset - p->p_vaddr;
    if (fits_mappings(process, image, m))
      return true;
  }
  return false;
}

static bool read_object(const struct process *process, const struct mapping *m,
                        struct object *object) {
  struct elf_file file;
  if (!open_mapped_file(process->pid, m, &file))
    return false;
  object->image.phdrs = file.phdrs;
  object->image.phdr_count = file.phdr_count;
  object->has_headers = find_bias(process, m, &object->image);
  if (object->has_headers) {
    object->image.phdrs = duplicate(file.phdrs, file.phdr_count * sizeof *file.phdrs, 0);
    object->is_program = is_program(&file);
    object->has_moved_headers = file.ehdr.e_phoff != sizeof(Elf64_Ehdr);
    object->stub = find_stub(&file);
  }
  close_elf(&file);
  return object->has_headers;
}

// For a file that is deleted or unreadable: the executable mappings that touch the one at INDEX.
static bool guess_object(const struct process *process, size_t index, uint64_t from,
                         struct object *object) {
  const struct mapping *mappings = process->mappings, *origin = &mappings[index];
  size_t first = index;
  while (first && mappings[first - 1].range.start >= from &&
         (is_same_file(&mappings[first - 1], origin) ||
          strstr(mappings[first - 1].path, origin->path) ||
          mappings[first - 1].backing == BACKING_HUGETLB))
    first--;
  struct range code = {0, 0};
  for (size_t i = first; i < process->mapping_count && (i <= index || mappings[i].access & PF_X);
       i++)
    if (mappings[i].access & PF_X && !is_marker_page(process, i) &&
        (!code.end || code.end == mappings[i].range.start))
      code = (struct range){code.end ? code.start : mappings[i].range.start, mappings[i].range.end};
  if (!code.end)
    return false;
  GElf_Phdr segment = {.p_type = PT_LOAD,
                       .p_flags = PF_R | PF_X,
                       .p_filesz = range_size(code),
                       .p_memsz = range_size(code)};
  object->image.phdrs = duplicate(&segment, sizeof segment, 0);
  object->image.phdr_count = 1;
  object->image.bias = code.start;
  struct stat program;
  object->is_program =
      stat(format("/proc/%d/exe", process->pid), &program) == 0 && program.st_ino == origin->inode;
  return true;
}

static struct object *loaded_twin_of(const struct survey *survey, const struct object *guessed) {
  for (size_t i = 0; !guessed->has_headers && i < survey->object_count; i++)
    if (survey->objects[i].has_headers && is_same_file(survey->objects[i].origin, guessed->origin))
      return &survey->objects[i];
  return NULL;
}

// V8 maps a part of its own file again, near its heap. That is not what the loader mapped.
static void fold_second_mappings(struct survey *survey) {
  for (size_t i = survey->object_count; i--;) {
    struct object *guessed = &survey->objects[i], *twin = loaded_twin_of(survey, guessed);
    if (!twin)
      continue;
    twin->second_mapping = image_span(&guessed->image);
    free((void *)guessed->image.phdrs);
    memmove(guessed, guessed + 1, (--survey->object_count - i) * sizeof *guessed);
  }
}

void find_objects(struct survey *survey) {
  const struct process *process = &survey->process;
  struct image blank = {.base_page = base_page_size(), .window_size = thp_size()};
  uint64_t claimed = 0;
  for (size_t i = 0; i < process->mapping_count; i++) {
    const struct mapping *m = &process->mappings[i];
    if (m->range.start < claimed || !may_belong_to_object(process, i))
      continue;
    struct object object = {.path = m->path, .origin = m, .image = blank};
    if (!read_object(process, m, &object) && !guess_object(process, i, claimed, &object))
      continue;
    object.is_staged = has_staging_mount(process->pid, m->device);
    claimed = max_u64(m->range.end, image_span(&object.image).end);
    survey->objects = with_one_more(survey->objects, survey->object_count, sizeof object);
    survey->objects[survey->object_count++] = object;
  }
  fold_second_mappings(survey);
}

void free_objects(struct survey *survey) {
  for (size_t i = 0; i < survey->object_count; i++) {
    free((void *)survey->objects[i].image.phdrs);
    free(survey->objects[i].windows);
  }
  free(survey->objects);
}

bool object_matches(const struct object *object, const char *glob) {
  char *path = copy_text(object->path);
  char *mark = strstr(path, " (deleted)");
  if (mark)
    *mark = '\0';
  return !glob || fnmatch(glob, path, 0) == 0 || fnmatch(glob, basename(path), 0) == 0;
}

bool is_tiny(const struct object *object) {
  return object->has_headers && !object->huge_bytes &&
         range_size(image_span(&object->image)) < object->image.window_size;
}

struct object total_of(const struct survey *survey, const char *glob) {
  struct object total = {0};
  for (const struct object *o = survey->objects; o < survey->objects + survey->object_count; o++) {
    if (object_matches(o, glob) && !is_tiny(o)) {
      total.code_bytes += o->code_bytes;
      total.counted_bytes += o->counted_bytes;
      total.huge_bytes += o->huge_bytes;
      total.untouched_bytes += o->untouched_bytes;
    }
  }
  return total;
}
