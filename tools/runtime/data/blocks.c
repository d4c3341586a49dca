// SPDX-License-Identifier: 0BSD
//
// The blocks of glibc's malloc. It gets memory by calls inside libc, which no wrapper sees. All
// that we know of a block is its address and the size that was asked for.

// The pages of recent blocks that seem to have their own mapping. If one is pushed out, its advice
// ends when glibc unmaps it.
static uint64_t mapped_blocks[256];

static uint64_t *slot_of(const void *block) {
  return &mapped_blocks[address_of(block) / (128 * KIB) % COUNT_OF(mapped_blocks)];
}

// Such a block starts just behind its header, or where its alignment puts it.
static bool may_have_own_mapping(const void *block) {
  uint64_t offset = (uintptr_t)block % 4096;
  return !(offset & (offset - 1)) && block;
}

// Whether BLOCK, which may be null, is noted as having its own mapping. It is quick enough for
// free.
static inline bool is_known_block(const void *block) {
  return may_have_own_mapping(block) &&
         unpack_range(LOAD(*slot_of(block))).start == align_down(address_of(block), 4096);
}

static struct range take_mapping_of(const void *block) {
  uint64_t word = LOAD(*slot_of(block));
  return unpack_range(is_known_block(block) && REPLACE(*slot_of(block), word, 0) ? word : 0);
}

static struct range keep_mapping_of(const void *block, size_t size) {
  STORE(*slot_of(block), pack_range(pages_at(block, size)));
  return pages_at(block, size);
}

// Advice for all but its last page would split a mapping, and realloc would then copy it. So a
// block is left alone if its padding might reach into one more page.
static void offer_block(const void *block, size_t size) {
  struct range pages = pages_at(block, size);
  bool is_whole = pages.end == pages_at(block, size + 32).end || pages.start == address_of(block);
  if (is_whole && !LOAD(process.has_refused_thp))
    notice_mapped(pages, true);
}

static bool seems_mapped(const void *block) {
  return may_have_own_mapping(block) && !is_below_break(address_of(block));
}

// BLOCK, which may be null, has just been allocated.
static void notice_block(const void *block, size_t size) {
  if (size >= LOAD(mmap_threshold) && seems_mapped(block)) {
    forget_advice(keep_mapping_of(block, size));
    offer_block(block, size);
  } else if (is_below_break(address_of(block))) {
    follow_break(address_of(block) + size);
  }
}

// What must come before free, and realloc.
// The advice is withdrawn in case the block lies in a thread's arena after all.
static void notice_free(const void *block) {
  struct range pages = take_mapping_of(block);
  if (!range_size(pages))
    return;
  notice_leaving(pages);
  withdraw_advice(pages);
  forget_advice(pages);
  slide_mmap_threshold(range_size(pages) + 2 * process.base_page); // with padding and alignment
}

static void *resize_block(void *block, size_t size) {
  struct range old = take_mapping_of(block);
  bool grows_a_window = size / process.window > range_size(old) / process.window;
  if (grows_a_window)
    notice_leaving(old);
  bool was_advised = take_advice_along(old);
  void *resized = next.realloc(block, size);
  if (!range_size(old)) {
    notice_block(resized, size);
  } else if (!resized && size) {
    STORE(*slot_of((void *)old.start), pack_range(old));
    notice_resized(old, old, was_advised);
  } else if (seems_mapped(resized)) {
    if (resized != block)
      move_withdrawn(old, pages_at(resized, size));
    notice_resized(old, keep_mapping_of(resized, size), was_advised);
    if (grows_a_window && !was_advised)
      offer_block(resized, size);
  }
  return resized;
}
