// SPDX-License-Identifier: 0BSD
#ifndef HUGEALIGN_DATA_TUNING_H
#define HUGEALIGN_DATA_TUNING_H

// Every number of the policy, with its reason. A window is an aligned range of the size of a huge
// page: 2 MiB with 4 KiB pages.

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define MILLISECOND UINT64_C(1000000)

// A build starts thousands of processes that are too small to gain. They get no system call of ours
// until the brk heap, or the sum of the mappings, has this many windows.
#define WINDOWS_LEFT_ALONE 2

// A sample counts as filled with this many pages in 8. Allocators leave some slack in each chunk.
#define FILLED_PAGES_IN_8 7

// What one filled window earns. So one in 32 stays small, as the next sample.
#define WINDOWS_EARNED 31

// A sample that stays sparse takes this many times its size in filled ones to outweigh, up to a
// limit. So credit dries up where a fifth of the memory is sparse, and the waste with it.
#define SPARSE_SAMPLE_WEIGHT 4
#define MOST_DOUBT_WINDOWS 16

// Of a large sample, this many windows are read, at equal distances.
#define WINDOWS_SAMPLED 8

// Credit is what a wrong guess can waste. It is at most these windows plus half of the peak RSS,
#define LEAST_CREDIT_WINDOWS 4
// and at most this fraction of the free memory. Under a cgroup's limit, waste can get dozens of
// workers killed, so the fraction is smaller.
#define CREDIT_DIVISOR 32
#define CREDIT_DIVISOR_UNDER_LIMIT 128

// A JVM's first heap is 1/64 of the machine, and the loan should cover that.
#define LOAN_DIVISOR 32

// Smaller blocks are often stacks, buffers and hash tables that stay half empty.
#define WINDOWS_FOR_A_LOAN 16

// With --shared, a tmpfs serves up to this fraction of the free memory. A buffer pool is about 1/4.
#define TMPFS_DIVISOR 2

// The share of a shared mapping's windows that are samples, in 2^32. It is sqrt(5) - 2, so they lie
// 4 or 5 apart and drift through any layout of equal slabs. All must be filled back to the second.
#define SAMPLE_RATE UINT32_C(1013904242)
#define FILLED_SAMPLES_NEEDED 2

// A window counts as entered once this page of it is resident, so a small header does not count.
#define ENTRY_PAGE 8

// Asking that is a system call. Between two, we wait 1/8 as many looks as since the last entry.
#define FRONT_CHECK_DIVISOR 8
#define MOST_LOOKS_PER_CHECK 256

// What a huge page saves for each small page: a fault in a virtual machine.
#define SMALL_FAULT_NS 2000

// So many huge pages' savings are remembered, so that one slow page does not stop the rest.
#define SAVINGS_REMEMBERED 4

// Collapsing, and huge pages that cost more than they save, may each take 1/50 of the CPU time.
#define CPU_TIME_DIVISOR 50

// A collapse is a copy, which a run of a second does not win back.
#define CPU_TIME_BEFORE_SWEEP (1000 * MILLISECOND)

// The program waits while we sweep. A step ends with the first window that takes it past this.
#define SWEEP_STEP_TIME MILLISECOND

// Between sweeps, in CPU time. Without new page faults, only a child's exit can have made a window
// dense. A new worker rests no longer than it has run, to find a front soon.
#define REST_AFTER_FAULTS (1000 * MILLISECOND)
#define REST_WITHOUT_FAULTS (16000 * MILLISECOND)

// malloc is too hot for more than a subtraction. This is twice for each step of glibc's heap.
#define BYTES_BETWEEN_LOOKS (64 * KIB)

// The CPU clock is a system call. The number of looks between two readings adapts to this interval.
#define CLOCK_INTERVAL (8 * MILLISECOND)
#define FIRST_LOOKS_BEFORE_CLOCK 64

// Each advised range can cost two of the 65,530 mappings that the kernel allows a process.
#define MOST_ADVISED_RANGES 512

#endif
