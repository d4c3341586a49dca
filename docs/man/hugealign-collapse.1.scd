hugealign-collapse(1)

# NAME

hugealign-collapse - put the memory of running processes on huge pages

# SYNOPSIS

*hugealign-collapse* [_OPTION_]... _PID_...

*hugealign-collapse* [_OPTION_]... *--cgroup* _PATH_

# DESCRIPTION

Asks the kernel to move the memory of a running process to transparent huge
pages (THP), with *process_madvise*(2) and *MADV_COLLAPSE*. The process is not
restarted, stopped or traced. Nothing is loaded into it, and no flag is left on
its mappings. So this works for Go, .NET, static and musl programs too.

It needs Linux 6.1, and root. It drops every capability but *CAP_SYS_NICE*,
*CAP_SYS_PTRACE* and *CAP_DAC_READ_SEARCH*. For your own processes,
*CAP_SYS_NICE* is enough.

A collapse copies the memory once. That pays for a server, and not for a command
that runs for seconds; use *hugealign-run*(1) there.

```
$ sudo hugealign-collapse $(pidof server)
4711 server: 596 MiB became huge, for 24 KiB more memory
  heap    98.7% of 603.6 MiB is huge
```

Without *--watch*, it makes one _pass_ over the process's memory, and exits. The
figures are read from _/proc/PID/smaps_ after the pass.

# OPTIONS

*--children*
	Also the descendants of each _PID_.

*--cgroup* _PATH_
	The processes of this cgroup and of those below it. _PATH_ is in
	_/sys/fs/cgroup_, or relative to it, as in _/proc/PID/cgroup_. With cgroup v1
	it may also be relative to _/sys/fs/cgroup/systemd_. May be repeated. See
	*EXAMPLES*.

*--watch*
	Repeat the pass, in the foreground. New processes and new memory are
	collapsed, and so is a heap that was split by a fork, once the child has
	gone. Only changes are printed. It ends when every _PID_ has ended;
	with *--cgroup* it runs until it is stopped, and waits for a cgroup that does
	not exist.

*-n*, *--dry-run*
	Change nothing, and report what would be tried. This needs no capability
	for your own processes.

*--format* *text*|*json*
	See *JSON*.

# EXAMPLES

A server and its workers, including the memory that they allocate later:

```
hugealign-collapse --watch --children PID
```

A Docker container, from the host. With only cgroup v1, take the path from the
line name=systemd instead.

```
pid=$(docker inspect -f '{{.State.Pid}}' CONTAINER)
hugealign-collapse --watch --cgroup "$(sed -n 's/^0:://p' /proc/$pid/cgroup)"
```

For a systemd service, *hugealign-service*(1) runs this program for you.

# WHAT IS COLLAPSED

*MADV_COLLAPSE* allocates the pages of a range that are not resident. So a range
of the huge page size (2 MiB, with base pages of 4 KiB) is collapsed only if it
is _dense_: at least 498 of 512 pages are resident. The process's RSS grows by
less than 3%.

Heap
	Private, writable, anonymous memory.

Shared memory
	If its address and its file offset are equal modulo the huge page size. The
	kernel does not align shared mappings while _shmem_enabled_ is *never*, but
	*hugealign-run --shared* does.

Code
	If it is aligned like that, as in a program linked with *hugealign-flags*(1),
	and the kernel can collapse files on that file system. Code that is in use
	need not be dense, as long as RSS grows by no more than 3% in all.

These are left alone:

- The main stack, and the stacks of glibc's threads.
- Ranges that a forked process still shares, or that were only read.
- Ranges that are not dense, as after *MADV_DONTNEED*, and any mapping that has
  pages released by *MADV_FREE*.
- Mappings with *MADV_NOHUGEPAGE*.
- The heap or the shared memory of a process that was started with *no-heap* or
  *no-shared* in *HUGEALIGN*.
- Any process with one of the causes below.

If THP is set to *never*, *hugealign-collapse* exits with an error. If that is
set while *--watch* runs, it pauses.

# CAUSES

These are the reasons for which a process is skipped, by their names in JSON.

*too-young*
	The process is less than 10 seconds old. This does not apply to a _PID_ that
	is named without *--watch*.

*turned-off*
	It has set or inherited *PR_SET_THP_DISABLE*, as Ruby does, or was started
	with *HUGEALIGN=off*.

*memory-limit*
	Its cgroup or the machine has less than 5% of its memory left. Page cache
	counts as free.

*cgroup-hidden*
	Its cgroup is outside this cgroup namespace, so its limit is unknown.

*no-free-huge-page*
	The kernel could not allocate a huge page. The pass ends, and *--watch* waits
	for a minute.

*gone*, *permission-denied*, *no-capability*
	The process has ended, may not be read, or *CAP_SYS_NICE* is missing.

# PACE

While the kernel copies a range, a thread that touches it, takes a page fault or
maps memory must wait. After each range, *hugealign-collapse* therefore sleeps
128 times as long as the copy took, and for a second at most. If the process
uses less than 1% of a CPU, the sleep is only twice as long as the copy. If a
collapse stalls for over 100 ms, the sleep is 20 times as long as the stall, and
30 seconds at most. So a gigabyte takes seconds in an idle process, and can take
minutes in a busy one. Progress is shown on a terminal, and it is safe to
interrupt.

With *--watch*, it scans the processes every 5 seconds, or less often if
scanning would take more than 0.5% of a CPU in the long run. It does not read
the page tables of a process that has had no page fault since its last complete
pass.

# JSON

An object with *schema* (1), *dry_run* and *processes*. *--watch* prints one
such object for each scan in which something changed. A process that was not
named is listed only if something was collapsed or it has a cause. Each has:

*pid*, *command*
	The process.

*cause*, *reason*
	A name from *CAUSES* and its explanation, or null.

*heap*, *shared*, *code*
	Each has *resident_bytes* and *huge_bytes* after the pass, and
	*collapsed_bytes*: how much more is huge than before, or in a dry run how
	much would be tried.

*added_bytes*
	The pages that the kernel had to fill in.

*copy_on_write_bytes*, *refused_bytes*
	What was left alone because it is shared with a fork or only read, and what
	the kernel refused because pages were locked or pinned.

# EXIT STATUS

0 on success. 1 if a named process had to be left alone. 2 on misuse, without
permission, without *MADV_COLLAPSE*, or if a named process has gone. A process
that was found by *--cgroup* or *--children* and may not be read also gives 2.

# LIMITS

Node scatters its heap in small pieces. Start it with
*hugealign-run --options pack*, so that they lie together.

When a program frees part of a huge page, its RSS falls at once, but the kernel
takes the memory back only when it needs some.

# SEE ALSO

*hugealign*(1), *hugealign-service*(1), *hugealign-status*(1), *madvise*(2)
