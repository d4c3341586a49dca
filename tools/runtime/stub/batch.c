// SPDX-License-Identifier: 0BSD
//
// Treating many objects, as "libs" and hugealign-run do. Two things go wrong if each is treated
// where the loader lists it. The loader holds a lock meanwhile, and a child that another thread
// forks inherits that lock held, and hangs in its first dlopen. And each object would read the
// process's mappings from the start, which for 1,000 libraries takes minutes.
//
// So the objects are first copied out, and then treated in the order of their addresses, with one
// walk over the mappings for all. The stub has no heap, so they are kept in a mapping of their own.

// Objects that wait to be treated. Start with a zeroed one.
struct batch {
  struct range memory; // holds a struct batch_memory
  size_t count;
};

#define MAX_LOADS 16 // linkers make 5 at most

struct batch_entry {
  struct object object;
  struct batch_entry *next; // at a higher address
  Elf64_Phdr loads[MAX_LOADS];
  char name[1024];
};

struct batch_memory {
  struct maps maps;
  struct hugealign_result result;
  struct batch_entry entries[];
};

static bool make_room_for_one_more(struct batch *batch) {
  uint64_t size = range_size(batch->memory);
  uint64_t needed = sizeof(struct batch_memory) + (batch->count + 1) * sizeof(struct batch_entry);
  if (needed <= size)
    return true;
  struct sys_result mapped =
      size ? sys_call(SYS_mremap, batch->memory.start, size, 2 * needed, MREMAP_MAYMOVE)
           : sys_mmap(range_at(0, 2 * needed), PROT_READ | PROT_WRITE, PRIVATE_ANONYMOUS, NO_FILE,
                      0);
  if (!mapped.error)
    batch->memory = range_at(mapped.value, 2 * needed);
  return !mapped.error;
}

// Takes a copy of OBJECT, its name and its headers. Quick enough to call under the loader's lock.
INTERNAL void add_to_batch(struct batch *batch, const struct object *object) {
  if (object->options.off || !make_room_for_one_more(batch))
    return;
  struct batch_entry *entry = &((struct batch_memory *)batch->memory.start)->entries[batch->count];
  // NOLINTBEGIN(clang-analyzer-core.NullDereference): the kernel maps nothing at address 0
  size_t load_count = 0;
  for (size_t i = 0; i < object->image.phdr_count; i++) {
    if (!is_load(&object->image.phdrs[i]))
      continue;
    if (load_count == MAX_LOADS)
      return;
    entry->loads[load_count++] = object->image.phdrs[i];
  }
  entry->object = *object;
  // NOLINTEND(clang-analyzer-core.NullDereference)
  entry->object.image.phdr_count = load_count;
  copy_string(entry->name, sizeof entry->name, object->name);
  batch->count++;
}

static uint64_t address_of(const struct batch_entry *entry) {
  return entry->object.image.bias + entry->loads[0].p_vaddr;
}

// Loaders map from the top down, so nearly every entry goes to the front at once.
static struct batch_entry *chain_by_address(struct batch_entry *entries, size_t count) {
  struct batch_entry *lowest = NULL;
  for (struct batch_entry *entry = entries; entry < entries + count; entry++) {
    // Only now, since the entries may have moved while they grew in number.
    entry->object.image.phdrs = entry->loads;
    entry->object.name = entry->name;
    struct batch_entry **place = &lowest;
    while (*place && address_of(*place) < address_of(entry))
      place = &(*place)->next;
    entry->next = *place;
    *place = entry;
  }
  return lowest;
}

static void treat_all(struct batch_entry *first, struct maps *maps) {
  struct process_facts process = {.maps = maps};
  start_maps(maps, SURVEY_DETAIL);
  for (struct batch_entry *entry = first; entry; entry = entry->next) {
    treat(&entry->object, &process);
    if (entry->object.options.log)
      touch_windows(&entry->object);
  }
  close_maps(maps);
}

static void log_all(const struct batch_entry *first, struct batch_memory *memory) {
  start_maps(&memory->maps, MAPS_DETAILED);
  for (const struct batch_entry *entry = first; entry; entry = entry->next) {
    if (entry->object.options.log) {
      make_report(&entry->object, &memory->maps, &memory->result);
      say(entry->name, "", memory->result.message);
    }
  }
  close_maps(&memory->maps);
}

// Treats and logs them all, and frees the batch.
INTERNAL void run_batch(struct batch *batch) {
  if (!range_size(batch->memory))
    return;
  struct batch_memory *memory = (struct batch_memory *)batch->memory.start;
  struct batch_entry *first = chain_by_address(memory->entries, batch->count);
  treat_all(first, &memory->maps);
  log_all(first, memory);
  sys_munmap(batch->memory);
}
