// SPDX-License-Identifier: 0BSD
//
// What the word "log" prints. Figures come from smaps. Many programs free their heap before they
// exit, so smaps is also read whenever the peak has grown, and the largest reading is reported.

#include <sys/auxv.h>

// The kernel's struct statx, which older headers lack.
struct file_identity {
  uint64_t before_inode[4], inode, before_birth[5], birth[2], before_device[5], device, rest[14];
};

static struct file_identity first_stderr;
static uint64_t logging_process; // 0 unless there is a log
static struct data_uses largest;

static uint64_t own_process_id(void) {
  return sys_call(SYS_getpid, 0, 0, 0, 0).value;
}

// With its time of birth, since a filesystem gives a deleted file's inode to the next.
static bool identify_stderr(struct file_identity *identity) {
  enum { INODE_AND_BIRTH = 0x900 };
  return !sys_call6(SYS_statx, 2, (uintptr_t) "", AT_EMPTY_PATH, INODE_AND_BIRTH,
                    (uintptr_t)identity, 0)
              .error;
}

// All of these do nothing without the word "log".
static void start_log(void) {
  if (process.settings.log && !logging_process && identify_stderr(&first_stderr))
    logging_process = own_process_id();
}

// A daemon closes its descriptors, and the next file that it opens may be number 2.
static bool has_first_stderr(void) {
  struct file_identity now = {0};
  return identify_stderr(&now) && now.inode == first_stderr.inode &&
         now.device == first_stderr.device && now.birth[0] == first_stderr.birth[0] &&
         now.birth[1] == first_stderr.birth[1];
}

static void log_line(const char *message) {
  if (logging_process && has_first_stderr())
    say((const char *)getauxval(AT_EXECFN), "", message);
}

static void log_shared(uint64_t size, const char *outcome) {
  static uint64_t last_said;
  uint64_t news = size ^ (uintptr_t)outcome;
  if (EXCHANGE(last_said, news) == news)
    return;
  char message[160];
  append(&TEXT_IN(message), "%u KiB of shared memory: %s", size >> 10, outcome);
  log_line(message);
}

static struct data_uses measure_data(void) {
  static char heading[256];
  struct data_uses uses = {0};
  struct mapping m = {0};
  open_reader(&maps_reader, "/proc/self/smaps");
  for (const char *line; (line = next_maps_line());) {
    if (*line == lower_case(*line)) {
      count_data(&uses, &m);
      copy_string(heading, sizeof heading, line);
      parse_mapping(heading, &m);
    }
    parse_mapping_detail(line, &m);
    parse_resident(line, &m);
  }
  close_reader(&maps_reader);
  count_data(&uses, &m);
  return uses;
}

static uint64_t resident_in(struct data_uses uses) {
  return uses.heap.resident + uses.shared.resident;
}

// To be called before memory goes back to the system.
// Reading smaps walks all page tables, so it is done once for each eighth of growth.
static void sample_for_log(void) {
  static uint64_t next_resident, faults_before;
  if (!logging_process || !try_lock())
    return;
  uint64_t faults = usage_so_far().ru_minflt, resident = 0;
  if (faults >= faults_before + 4 && logging_process == own_process_id()) {
    faults_before = faults;
    resident = number_in_file(OWN_STATUS, "vmrss:", 0);
  }
  if (resident > next_resident) {
    next_resident = resident + resident / 8;
    struct data_uses now = measure_data();
    if (resident_in(now) > resident_in(largest))
      largest = now;
  }
  unlock();
}

static void describe(struct text *text, const char *name, struct data_use use) {
  append(text, "%s %t%% of %u KiB", name, use.huge * 1000 / max_u64(use.resident, 1),
         use.resident >> 10);
}

static void log_what_was_left(void) {
  if (machine.forbids_thp)
    log_line("heap and shared memory stay small: transparent huge pages are set to never");
  if (!number_in_file(OWN_STATUS, "thp_enabled:", 1))
    log_line("the program or its parent has turned huge pages off with PR_SET_THP_DISABLE");
  if (LOAD(process.has_refused_thp))
    log_line("the program has turned huge pages off for some memory with MADV_NOHUGEPAGE");
  if (process.has_backed_off)
    log_line(
        "huge pages were slow or impossible to get, so fewer were asked for (budget=0 insists)");
}

static void log_use(void) {
  struct data_uses uses = measure_data();
  bool was_larger = resident_in(largest) > resident_in(uses);
  if (was_larger)
    uses = largest;
  if (resident_in(uses) < process.window)
    return;
  char message[160];
  struct text text = TEXT_IN(message);
  append(&text, "on huge pages at %s: ", was_larger ? "its largest" : "exit");
  describe(&text, "heap", uses.heap);
  describe(&text, ", shared memory", uses.shared);
  log_line(message);
  log_what_was_left();
}

// Forked workers and small helpers keep quiet.
static void log_at_exit(void) {
  if (!logging_process || !try_lock())
    return;
  machine_allows();
  if (!LOAD(process.is_sandboxed) && logging_process == own_process_id())
    log_use();
  unlock();
}
