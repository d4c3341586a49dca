// SPDX-License-Identifier: MIT

#include "draft.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Not copy_file_range: a reflinked file may not be mapped huge. Writes of a whole, aligned huge
// page also leave one in the page cache.
#define CHUNK_SIZE (2 << 20)

static bool write_all(int fd, const char *bytes, uint64_t size, uint64_t offset) {
  for (ssize_t count; size; bytes += count, offset += count, size -= count)
    if ((count = pwrite(fd, bytes, size, (off_t)offset)) < 0)
      return false;
  return true;
}

// The first stretch of WANTED that is no hole. The output starts as one hole, so holes are kept by
// leaving them out.
static struct range next_data(int fd, struct range wanted) {
  off_t start = lseek(fd, (off_t)wanted.start, SEEK_DATA);
  if (start < 0)
    return errno == ENXIO ? range_at(0, 0) : wanted;
  return intersect(wanted, (struct range){start, lseek(fd, start, SEEK_HOLE)});
}

static bool copy_data(int from_fd, struct range data, int to_fd, uint64_t to, char *buffer) {
  for (ssize_t count; range_size(data); data.start += count, to += count) {
    uint64_t wanted = min_u64(range_size(data), CHUNK_SIZE - to % CHUNK_SIZE);
    errno = ENODATA; // if the input has shrunk
    count = pread(from_fd, buffer, wanted, (off_t)data.start);
    if (count <= 0 || !write_all(to_fd, buffer, count, to))
      return false;
    // The disk can work while we copy and verify. Any error comes back with the final fsync.
    sync_file_range(to_fd, (off_t)to, count, SYNC_FILE_RANGE_WRITE);
  }
  return true;
}

// Looks for each hole once, since the search may walk every page up to it.
static bool write_piece(const struct draft *draft, const struct piece *piece, int fd,
                        char *buffer) {
  if (piece->bytes)
    return write_all(fd, piece->bytes, piece->size, piece->to);
  struct range rest = range_at(piece->from, piece->size), data;
  for (; range_size(data = next_data(draft->input->fd, rest)); rest.start = data.end)
    if (!copy_data(draft->input->fd, data, fd, piece->to + (data.start - piece->from), buffer))
      return false;
  return true;
}

// A section that moved is also in its old place, so it is the last piece with these bytes that
// counts.
static bool write_edit(const struct draft *draft, const struct piece *edit, int fd) {
  for (size_t i = draft->piece_count; i--;) {
    const struct piece *piece = &draft->pieces[i];
    if (!piece->bytes &&
        range_covers(range_at(piece->from, piece->size), range_at(edit->from, edit->size)))
      return write_all(fd, edit->bytes, edit->size, piece->to + (edit->from - piece->from));
  }
  errno = ERANGE;
  return false;
}

static bool write_table(const struct draft *draft, int fd, Elf_Type type, const void *table,
                        size_t count, uint64_t offset) {
  size_t size = gelf_fsize(draft->input->elf, type, count, EV_CURRENT);
  Elf_Data from = {(void *)table, type, EV_CURRENT, size, 0, 0};
  Elf_Data to = {scoped(malloc(size + 1)), type, EV_CURRENT, size, 0, 0};
  return gelf_xlatetof(draft->input->elf, &to, &from, ELFDATA2LSB) &&
         write_all(fd, to.d_buf, size, offset);
}

const char *write_draft(const struct draft *draft, int fd) {
  const GElf_Ehdr *ehdr = &draft->ehdr;
  char *buffer = allocated(malloc(CHUNK_SIZE));
  bool written = ftruncate(fd, (off_t)draft->size) == 0;
  for (size_t i = 0; written && i < draft->piece_count; i++)
    written = write_piece(draft, &draft->pieces[i], fd, buffer);
  for (size_t i = 0; written && i < draft->edit_count; i++)
    written = write_edit(draft, &draft->edits[i], fd);
  written = written && write_table(draft, fd, ELF_T_EHDR, ehdr, 1, 0) &&
            write_table(draft, fd, ELF_T_PHDR, draft->phdrs, ehdr->e_phnum, ehdr->e_phoff) &&
            write_table(draft, fd, ELF_T_SHDR, draft->shdrs, ehdr->e_shnum, ehdr->e_shoff);
  const char *failure = written ? NULL : format("cannot write the output: %s", strerror(errno));
  free(buffer);
  return failure;
}
