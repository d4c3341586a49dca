hugealign-heap(7)

# NAME

hugealign-heap - how heap and shared memory get onto huge pages

# SYNOPSIS

*hugealign --* _COMMAND_

*hugealign-run* *--heap* [*--shared*] *--* _COMMAND_

# DESCRIPTION

Linux gives a program a transparent huge page only if three things hold at the
first touch: a whole _window_ is mapped, which is 2 MiB at an aligned address on
most machines; nothing in it has been touched before; and the program has
advised it, unless the machine is set to *always*. Few allocators see to that.
hugealign stands in front of the calls by which they get memory, and sees to it
for them. The program keeps its own allocator.

There are three ways in:

- *hugealign-run*(1) preloads libhugealign-data.so, for *--heap* and *--shared*.
- *hugealign-service*(1) does the same for a systemd unit.
- The option word *heap* links the same code into a program, for the heap alone.
  See *hugealign*(7). If the library is preloaded too, only the library acts.

None of them needs root, a reserved pool or a setting. Whatever fails, the
program gets the memory that it asked for. *hugealign-status*(1) shows how much
is huge, and why the rest is not.

# RUNTIMES

For the heap alone, put *hugealign --* in front of any of these programs. The
last column is the share of anonymous memory that is then huge, by smaps, with
256 MiB in use. It is for Debian 12's programs on a machine that is set to
*madvise*.

For the code too, put the words behind *hugealign-run --tmpfs --heap*. A server,
such as PostgreSQL, is better given to *hugealign-service*(1).

[[ *Program*
:[ *Huge code in*
:[ *Words*
:] *Huge heap*
|  MariaDB
:  mariadbd
:  mariadbd --memlock
:  85%
|  redis
:  -
:  redis-server
:  93%
|  Node
:  node or libnode.so
:  node --no-short-builtin-calls
:  0%
|  JVM
:  libjvm.so
:  --with "$JAVA\_HOME/lib/server/libjvm.so" java
:  91%
|  Python
:  python3
:  --options widen python3
:  96%
|  PHP
:  php
:  --options widen php
:  95%
|  Perl
:  -
:  perl
:  96%
|  Ruby
:  -
:  ruby
:  0%
|  gcc
:  cc1plus
:  --with "$(g++ -print-prog-name=cc1plus)" g+\+
:  93%
|  clang
:  libLLVM and libclang-cpp
:  clang+\+
:  95%
|  rustc
:  libLLVM and librustc\_driver
:  --with "$(rustc --print sysroot)/bin/rustc" rustc
:  85%

- With jemalloc preloaded, 92% is huge; with mimalloc 97%; with gperftools 98%.
- Ruby turns huge pages off for itself, and is obeyed. So does redis on a machine
  that is set to *always*, unless it is given *--disable-thp no*.
- MariaDB turns them off once it has started. *--memlock* fills its buffers before
  that. Without it, only a quarter of the buffer pool is huge, and that quarter
  is resident from the start.
- Node's V8 maps its heap in pieces of 256 KiB, each at a random address of its
  own choice. No window is ever whole.
- Without its flag, V8 runs its built-in functions from a second mapping of the
  file, on small pages.
- Python and PHP have no whole window of code, so they need *widen*.
- gcc compiles C with cc1. The rustc that rustup puts on the path only starts the
  real one.
- Code that a JIT writes is in no file, and stays as it is.

# THE HEAP

A huge page costs a small process more than it gains. So nothing is done until a
process has touched 8 MiB of heap, or asked for 16 MiB. Likewise, the first
2 MiB of each of glibc's arenas stay small until they are used up, and so do the
first 4 MiB that each thread maps. From then on:

Private mappings of a window or more
	These are advised, if they are readable and writable. One that is a whole
	number of windows is also aligned, unless the program has named an address.

Runs of 256 KiB, 512 KiB or 1 MiB
	CPython asks for these. They are cut from a whole, advised window. That is
	not done if another library wraps mmap behind ours, since it would miss
	the calls.

Windows that lie across several pieces
	These are collapsed into a huge page once the program has filled them.

glibc's malloc
	Its heaps are advised, and grown ahead of need: the first thread's by 4 MiB,
	the others' to their full 64 MiB of address space. No *mallopt*(3) setting
	is changed. glibc's own sliding thresholds rise, as when a program frees a
	block of 5 MiB.

The heap of *sbrk*(2)
	gperftools uses this. Each window is advised and collapsed once it is whole.

A large .bss
	Its whole windows are advised at the start, beyond the first 8 MiB.

Collapsing needs Linux 6.1. On an older kernel, glibc's first heap grows by
28 MiB, and some windows wait for khugepaged.

# SHARED MEMORY

*--shared* treats shared memory of at least one window, such as PostgreSQL's
buffers or PHP's opcache. Forked children share the huge pages. munmap, mremap
and mprotect of parts work as before.

An anonymous mapping is made of a nameless file on a private tmpfs with huge
pages. It is committed as it is touched, a huge page at a time. The launcher
hands that tmpfs down as one descriptor, numbered 200 or above. A child that has
lost the descriptor finds it through the launched process. If that fails too,
the mapping stays small.

There is no such tmpfs where namespaces are denied or vm.overcommit\_memory is 2,
and none for a System V segment. Then, if the administrator's shmem\_enabled
allows it, the memory is advised. Otherwise it is committed at once, touched or
not, and collapsed. That needs Linux 6.1, and stops at the option *budget*.

PHP opens opcache with RTLD\_DEEPBIND, which passes over a preloaded library. So
*--shared* also stands in front of *dlopen*(3), and redirects the mapping calls
of a library that is opened that way by its full path.

A mapping with MAP\_NORESERVE, or one that is not writable, is left alone.

# WHAT IT COSTS

One byte touched in a huge page commits all of it. Most programs' peak memory
grows by a few percent, or by a few MiB if they are small. docs/benchmarks.md
has the figures. A process with under 8 MiB of heap grows by under 1 MiB, and 200
idle threads by under 10 MiB. Freed memory goes back to the system as before,
except that glibc may keep up to 10 MiB at the top of each heap, and now keeps
blocks of up to 5 MiB there once its first heap has grown.

A sparse table is the bad case: it may become resident in full. Nothing tells it
from a dense one when it is mapped. So each process has an _allowance_, which is
half of the memory that was _to spare_ at the launch. That is the least of
MemAvailable and of what memory.max and memory.high leave in its cgroups. Heap
and shared memory draw on the one allowance, and unmapping gives it back. A
mapping that does not fit stays small as a whole, and so does a buffer pool of
over half of the machine.

So a process that needs under half of what is to spare still fits with hugealign.
The bound is for each process. Several in one cgroup that all keep sparse tables
can exceed it together. For those, lower *spare*, or do not use *--heap*.

# THE LOG

Nothing is ever written without the option *log*, and then only to the file that
was stderr at the start. Each shared mapping gets a line that says what was done,
or why not. At its exit, the first process reports from smaps how much of its
heap and shared memory was huge. If it was larger earlier, it reports that
moment. It also says if the program has turned huge pages off, or if the
allowance fell short.

# SETTINGS

The launcher and *hugealign-service* write these for you. The library reads them
from *HUGEALIGN\_RUN\_DATA*, with commas between. If that is not set, it reads
hugealign-data.conf in the folder from which it was loaded. A later word
overrides an earlier one, and unknown words are passed over. A setuid program
reads neither, and is left alone.

*heap*
	Treat private memory. Like the next three, it is cleared by no- in front.

*shared*
	Treat shared memory.

*log*
	Report on stderr.

*force*
	Act even where transparent huge pages are set to never. Only collapsing
	then gives any.

*budget*=_MS_
	The time for committing one shared mapping at once. The default is 1000,
	and 0 is unlimited.

*spare*=_SIZE_
	The memory to spare. Without it, each process finds that out as it starts.

*tmpfs*=_FD_:_DEVICE_
	An open folder on a tmpfs with huge=always, and the device number of that.

*tmpfs-path*=_PATH_
	The same by its name.

# SYSTEM CALLS

All that are added pass systemd's @system-service. A program that installs a
narrower filter on itself must allow those that come after its start.

At the start
	*openat*, *read* and *close*, for a few files in /proc and /sys; *brk*;
	*getrusage*; and in a linked program or for shared memory *mprotect*.

For the heap
	*mmap*, *munmap*, *mremap*, *mprotect*, *madvise*, *brk*, *getrusage*,
	*prlimit64* and *prctl*. Before Linux 5.14, also *futex*. No file is opened.

For shared memory
	Those, and *openat*, *fstat*, *fstatfs*, *ftruncate*, *close*, *shmctl* and
	*clock\_gettime*.

Under log
	*openat*, *read*, *close*, *statx*, *getpid*, *write*, *rt\_sigprocmask* and
	*rt\_sigtimedwait*.

# LIMITS

- A program that calls PR\_SET\_THP\_DISABLE, or gives MADV\_NOHUGEPAGE for a
  range, is obeyed, also under *force*.
- Out of reach are static programs, Go without cgo, musl's malloc, and memory that
  is reserved with PROT\_NONE and opened by mprotect. In a linked program, so are
  the calls of libraries that it opens later.
- A stack is left alone if it is a thread's own, has MAP\_STACK, or is given a
  guard page as soon as it is mapped. One that comes from malloc, or has neither
  mark, cannot be told from heap.
- Under RLIMIT\_AS, RLIMIT\_DATA or strict overcommit, nothing is mapped ahead of
  need, and less is huge.
- A range that was mapped by several calls may be advised in part. mremap then
  refuses to move it as one, as it does for any two mappings that differ.
- Before Linux 6.13, a window that is read before it is first written gets small
  pages, and waits for khugepaged. A new hash table is often used that way.
- In a small process that has mapped one large block, khugepaged may in time make
  the windows huge that it has touched.

# SEE ALSO

*hugealign*(1), *hugealign-run*(1), *hugealign-service*(1),
*hugealign-status*(1), *hugealign*(7)
