// SPDX-License-Identifier: MIT
//
// While the kernel copies a range, it holds the process's mmap lock for writing. A thread that
// touches the range, faults or maps memory waits for that: 0.3 ms on bare metal, and up to 8 ms in
// a virtual machine. To stay out of a server's 99th percentile, such waits must take up less than
// 1% of the time. A process that is idle has nobody waiting.

#include "collapse.h"

#define BUSY_REST_FACTOR 128
#define IDLE_REST_FACTOR 2
#define IDLE_LOAD_DIVISOR 100 // idle is below 1% of a CPU
#define LOAD_SAMPLE (100 * MILLISECOND)
#define LONGEST_REST SECOND

// No copy takes this long. The kernel was compacting or reclaiming, which slows down everyone.
#define STALL (100 * MILLISECOND)
#define STALL_REST_FACTOR 20
#define LONGEST_STALL_REST (30 * SECOND)

void sleep_ns(uint64_t time) {
  nanosleep(&(struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)}, NULL);
}

struct pace start_pace(int pid) {
  struct pace pace = {.sampled_at = clock_ns(CLOCK_MONOTONIC)};
  clock_getcpuclockid(pid, &pace.clock);
  pace.cpu_then = clock_ns(pace.clock);
  return pace;
}

void rest(struct pace *pace, uint64_t cpu_time, uint64_t real_time) {
  uint64_t now = clock_ns(CLOCK_MONOTONIC), cpu = clock_ns(pace->clock);
  if (now - pace->sampled_at >= LOAD_SAMPLE) {
    pace->is_idle = cpu - pace->cpu_then < (now - pace->sampled_at) / IDLE_LOAD_DIVISOR;
    pace->sampled_at = now;
    pace->cpu_then = cpu;
  }
  uint64_t factor = pace->is_idle ? IDLE_REST_FACTOR : BUSY_REST_FACTOR;
  sleep_ns(real_time > STALL ? min_u64(real_time * STALL_REST_FACTOR, LONGEST_STALL_REST)
                             : min_u64(cpu_time * factor, LONGEST_REST));
}
