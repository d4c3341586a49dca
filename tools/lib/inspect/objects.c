// SPDX-License-Identifier: MIT
//
// Finding the objects of a process. A copy may have replaced all of an object's code with nameless
// memory, but never its data. So any remaining mapping of the file gives the load address, the
// file's headers give the code's addresses, and whatever is mapped there belongs to that file.
//
// The headers come from the file, since Yama forbids reading the memory of one's own processes.

#include "inspection.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/proc/pids.h"
#include "lib/proc/staged.h"
#include "lib/proc/system.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/sysmacros.h>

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

// An upgrade that renames a file over a staged one detaches its mount. The kernel then calls the
// copy "/", as the root of that mount.
static bool has_lost_its_path(const struct mapping *m) {
  return strcmp(m->path, "/") == 0 || strcmp(m->path, "/" DELETED) == 0;
}

// The first argument, unless the program has written a title over it.
static const char *started_as(int pid) {
  const char *word = first_line(read_text(format("/proc/%d/cmdline", pid)));
  struct stat status;
  const char *path = format("/proc/%d/%s/%s", pid, *word == '/' ? "root" : "cwd", word);
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? word : command_of(pid);
}

static const char *soname_of(int pid, const struct mapping *m) {
  struct elf_file file;
  if (!open_mapped_file(pid, m, &file))
    return "a staged library";
  struct dynamic_table table = read_dynamic(&file);
  uint64_t value;
  int index = find_dynamic(&table, DT_SONAME, &value);
  const char *name = index < 0 ? "a staged library" : copy_text(dynamic_string(&file, index));
  close_elf(&file);
  return name;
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
    object->image.phdrs = scoped(duplicate(file.phdrs, file.phdr_count * sizeof *file.phdrs, 0));
    object->is_program = is_program(&file);
    object->is_static = object->is_program && !interpreter_of(&file);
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
  object->image.phdrs = scoped(duplicate(&segment, sizeof segment, 0));
  object->image.phdr_count = 1;
  object->image.bias = code.start;
  struct stat program;
  object->is_program =
      stat(format("/proc/%d/exe", process->pid), &program) == 0 && program.st_ino == origin->inode;
  return true;
}

static struct object *loaded_twin_of(const struct inspection *inspection,
                                     const struct object *guessed) {
  for (size_t i = 0; !guessed->has_headers && i < inspection->object_count; i++)
    if (inspection->objects[i].has_headers &&
        is_same_file(inspection->objects[i].origin, guessed->origin))
      return &inspection->objects[i];
  return NULL;
}

// V8 maps a part of its own file again, near its heap. That is not what the loader mapped.
static void fold_second_mappings(struct inspection *inspection) {
  for (size_t i = inspection->object_count; i--;) {
    struct object *guessed = &inspection->objects[i], *twin = loaded_twin_of(inspection, guessed);
    if (!twin)
      continue;
    twin->second_mapping = image_span(&guessed->image);
    memmove(guessed, guessed + 1, (--inspection->object_count - i) * sizeof *guessed);
  }
}

void find_objects(struct inspection *inspection) {
  const struct process *process = &inspection->process;
  struct image blank = {.base_page = base_page_size(), .window_size = thp_size()};
  uint64_t claimed = 0;
  for (size_t i = 0; i < process->mapping_count; i++) {
    const struct mapping *m = &process->mappings[i];
    if (m->range.start < claimed || !may_belong_to_object(process, i))
      continue;
    struct object object = {.path = m->path, .origin = m, .image = blank};
    if (!read_object(process, m, &object) && !guess_object(process, i, claimed, &object))
      continue;
    dev_t device = makedev(m->device >> 32, (uint32_t)m->device);
    object.is_staged = has_staging_mount(process->pid, device);
    if (has_lost_its_path(m)) {
      object.path = format("%s" DELETED, object.is_program ? started_as(process->pid)
                                                           : soname_of(process->pid, m));
      object.is_staged |= major(device) == 0; // as for a tmpfs
    }
    claimed = max_u64(m->range.end, image_span(&object.image).end);
    APPEND(inspection->objects, inspection->object_count, object);
  }
  if (inspection->object_count)
    scoped(inspection->objects);
  fold_second_mappings(inspection);
}

const char *plain_path(const struct object *object) {
  const char *mark = strstr(object->path, DELETED);
  return mark ? format("%.*s", (int)(mark - object->path), object->path) : object->path;
}

bool object_matches(const struct object *object, const char *glob) {
  const char *path = plain_path(object);
  return !glob || fnmatch(glob, path, 0) == 0 || fnmatch(glob, basename(path), 0) == 0;
}

const struct object *find_object(const struct inspection *inspection, const char *glob) {
  for (size_t i = 0; i < inspection->object_count; i++)
    if (object_matches(&inspection->objects[i], glob))
      return &inspection->objects[i];
  return NULL;
}

const struct object *program_of(const struct inspection *inspection) {
  for (size_t i = 0; i < inspection->object_count; i++)
    if (inspection->objects[i].is_program)
      return &inspection->objects[i];
  return NULL;
}

bool is_tiny(const struct object *object) {
  return object->has_headers && !object->huge_bytes &&
         range_size(image_span(&object->image)) < object->image.window_size;
}

struct code_total total_of(const struct inspection *inspection, const char *glob) {
  struct code_total total = {0};
  for (const struct object *o = inspection->objects;
       o < inspection->objects + inspection->object_count; o++) {
    if (object_matches(o, glob) && !is_tiny(o)) {
      total.code_bytes += o->code_bytes;
      total.counted_bytes += o->counted_bytes;
      total.huge_bytes += o->huge_bytes;
      total.untouched_bytes += o->untouched_bytes;
    }
  }
  return total;
}
