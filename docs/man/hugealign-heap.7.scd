hugealign-heap(7)

# NAME

hugealign-heap - how heap and shared memory get onto huge pages

# SYNOPSIS

*hugealign --* _COMMAND_

*hugealign-run* *--heap* [*--shared*] *--* _COMMAND_

# DESCRIPTION

hugealign puts a small library in front of a program's calls of malloc and mmap.
The library asks for transparent huge pages (THP) where the program has shown
that it fills its memory. The program keeps its own allocator. No root, reserved
pool or system setting is needed.

*hugealign-run*(1) loads the library, libhugealign-data.so, by LD\_PRELOAD. The
options *heap*, *shared* and *pack* link the same code into a program: see
*hugealign*(7). If a program has both, only the preloaded library acts. To give
huge pages to a process that is already running, or that is static, use
*hugealign-collapse*(1). *hugealign-status*(1) shows the result.

On this page, a _window_ is an aligned address range of the size of a huge page.
Sizes are given for 2 MiB windows. With 16 KiB or 64 KiB pages a window has 32 or
512 MiB, and the sizes that count windows grow with it.

# WHAT THE LIBRARY MAY DO

- Give mmap an aligned address as a hint, where the program gave none.
- Give MADV\_HUGEPAGE to a whole new mapping or to the whole windows of a .bss,
  and MADV\_NOHUGEPAGE to take that back.
- Give MADV\_COLLAPSE to a window that the program already uses.
- Set M\_TOP\_PAD with *mallopt*(3), unless the user or the program has tuned
  malloc. That stops glibc from raising M\_MMAP\_THRESHOLD and M\_TRIM\_THRESHOLD
  when a large block is freed, so the library raises them in the same way.
- Ask the kernel what is resident and how much memory is free.

It does not map, unmap, protect or touch memory for the program, or read the
allocator's private structures. It starts no thread or timer, catches no signal,
and keeps no descriptor open.

Advice splits a mapping in the kernel, and mremap refuses a range that spans two
mappings. Where the program's mremap fails only for that reason, the library
makes the call for each piece in turn.

# THE HEAP

A process gets no system call from the library until it has asked for 4 MiB.
Where THP is set to *never*, or the program has called PR\_SET\_THP\_DISABLE,
nothing is done. Where it is set to *always*, as on Debian and RHEL, the kernel
already faults in huge pages, so no MADV\_HUGEPAGE is given. Credit then buys
only the aligned addresses that kernels before 6.7 do not choose.

## Credit

New memory starts on small pages. Once the program has written 7/8 of a window,
that window earns credit for 31 more, which get huge pages in advance. When the
credit is spent, the next memory stays small and is the next sample. Stacks and
buffers that are hardly touched earn nothing. A sample that stays sparse cancels
the credit, and four times its size must be filled before there is more.

Credit is at most 8 MiB plus half of the peak RSS, and at most 1/32 of the free
memory, or 1/128 under a cgroup's limit. It is kept separately for two uses:

Private mappings of 2 MiB or more
	These get MADV\_HUGEPAGE, whether they come from mmap or are large blocks of
	glibc's malloc.

glibc's main heap
	M\_TOP\_PAD is set to between 2 and 4 MiB, and each window is collapsed as
	malloc enters it. That needs Linux 6.1. It is not done under RLIMIT\_AS,
	RLIMIT\_DATA, mlockall or strict overcommit, where untouched memory counts.

## The loan

A JVM or xz maps one large block and then just fills it, so no sample can come
first. A mapping or .bss of 32 MiB or more can therefore get MADV\_HUGEPAGE on a
loan, unless it is MAP\_NORESERVE. A process may borrow 1/32 of the uncommitted
memory, once. That is MemAvailable, less what all processes have mapped and not
yet touched according to Committed\_AS. So the loans of many workers together
still fit. There is no loan under a cgroup's memory limit, nor on a machine that
has committed all of its memory.

*spare*=_SIZE_ makes the loan 1/32 of _SIZE_, also under a limit. *spare=0* turns
it off. A sparse table can become resident in full only if it fits in the loan,
or in the credit that filled mappings have earned.

## The end of advice

khugepaged refills whatever is purged under MADV\_HUGEPAGE. So the advice is taken
back from each window that the program purges with MADV\_DONTNEED, MADV\_FREE or
MADV\_PAGEOUT, and from everything in a forked child. smaps then shows the flag
nh. The library can still collapse such a window, but *hugealign-collapse*(1)
cannot. glibc's heaps are never advised, so what *malloc\_trim*(3) gives back
stays given back.

## The slow collapse

After one second of CPU time, the library looks through /proc/self/pagemap for
windows in which 97% of the pages are resident and belong to this process alone,
and collapses them. That works with every allocator, and restores huge pages that
a fork has split. It runs within the program's own calls of malloc and mmap, for 1 ms or one window
at a time, in at most 2% of the process's CPU time. It needs Linux 6.1. It leaves
alone what the program has given MADV\_FREE, since a collapse would undo that.

## When huge pages are slow to get

A huge page saves about 1 ms of page faults. It can take far longer to get one,
when the kernel must compact memory or a virtual machine's host must supply it.
The library times its collapses. After two in a row that cost more than they
save, it asks for nothing in advance for 50 times as long as it lost. The option
*log* says at the exit if that has happened.

# SHARED MEMORY

*--shared* and the option *shared* concern anonymous shared mappings and System V
segments of 2 MiB or more, such as PostgreSQL's buffers or PHP's opcache. Such
memory gets an aligned address, and the slow collapse makes each window huge once
97% of it is in use. One worker does that for all, and need not wait for its first
second.

A buffer pool fills in order. So once the slow collapse has met a dense window, the
library watches the end of the used part behind it. When the program touches the
ninth page of the next window, that window is collapsed at once, which saves its
other page faults. These rules apply:

- Every fourth or fifth window is left to fill on small pages, as a sample. All
  windows back to the second-last sample must be 7/8 resident. So where a sparse
  part follows a full one of 10 MiB or more, up to 8 MiB can be committed in vain.
  That can recur in a row of such slabs. A process gives up for good once it sees a
  window entered behind one that is not filled.
- There must be free memory for 8 MiB of credit, and slow huge pages bring the same
  pause as for the heap.
- A process watches one mapping, and only within its calls of malloc and mmap. It
  may take a second of CPU time to notice that a pool has begun to fill. The kernel
  refuses a window while others fault in it, so a pool that several threads fill
  quickly is left to the slow collapse.
- Under a seccomp filter, which may forbid *mincore*(2), only the slow collapse runs.

The launcher and *hugealign-service*(1) also provide a private tmpfs with
huge=always, where they may mount one. An anonymous mapping is then made of a
nameless file there, and each window is huge, and committed, from its first
touch. The launcher hands the tmpfs down as one descriptor, numbered 200 or above.
A child that has closed it finds it through the launched process.

A process takes at most half of the free memory, or of *spare*, from that tmpfs.
It is not used under a cgroup's limit without *spare*, under strict overcommit,
or for a mapping that is MAP\_NORESERVE or not writable.

# NODE

V8 asks for each 256 KiB of its heap at a random address, so no window is ever
whole. The option *pack* ignores the address hints of private anonymous mappings
under 2 MiB. The pieces then lie together, and the slow collapse or
*hugealign-collapse*(1) can make them huge.

That is off by default, because it weakens address randomisation. The heap as a
whole is still at a random address, like any other mapping. But whoever learns the
address of one piece can then guess those of the others, and of the libraries.

# RUNTIMES

For the heap alone, put *hugealign --* in front of any of these programs. The
last column is roughly how much anonymous memory smaps shows as huge at the moment
that the program reaches 256 MiB. It is for Debian 12's programs with THP set to
*madvise* and *budget=0*. The slow collapse adds to it as the program runs on.

To put the code on huge pages as well, run *hugealign-run --tmpfs --heap* with the
arguments in the table.

[[ *Program*
:[ *Huge code in*
:[ *Arguments*
:] *Huge heap*
|  MariaDB
:  mariadbd
:  mariadbd --memlock
:  60%
|  redis
:  -
:  redis-server
:  65%
|  Node
:  node or libnode.so
:  node --no-short-builtin-calls
:  0%
|  JVM
:  libjvm.so
:  --with "$JAVA\_HOME/lib/server/libjvm.so" java
:  60%
|  Python
:  python3
:  --options widen python3
:  5%
|  PHP
:  php
:  --options widen php
:  95%
|  Perl
:  -
:  perl
:  90%
|  Ruby
:  -
:  ruby
:  0%
|  gcc
:  cc1plus
:  --with "$(g++ -print-prog-name=cc1plus)" g+\+
:  85%
|  clang
:  libLLVM and libclang-cpp
:  clang+\+
:  75%
|  rustc
:  libLLVM and librustc\_driver
:  --with "$(rustc --print sysroot)/bin/rustc" rustc
:  30%

- With jemalloc preloaded, about 70% is huge at that moment, and with mimalloc 60%.
- CPython's arenas of 1 MiB, glibc's arenas for threads, and gperftools' heap
  become huge only by the slow collapse.
- Ruby turns THP off for itself, and is obeyed. So does redis where THP is set to
  *always*, unless it is given *--disable-thp no*.
- MariaDB turns THP off once it has started. *--memlock* fills its buffers before
  that.
- Without its flag, V8 runs its built-in functions from a second mapping of the
  file, on small pages.
- Python and PHP have no whole window of code, so they need *widen*.
- gcc compiles C with cc1. The rustc that rustup puts on the path only starts the
  real one.
- Code that a JIT writes is in no file, and stays as it is.

# THE LOG

Nothing is written without the option *log*, and then only to the file that was
stderr at the start. Each large shared mapping gets a line that says what is done
with it. At its exit, the first process reports from smaps how much of its heap
and shared memory was huge. If it was larger earlier, it reports that moment.

# SETTINGS

The launcher and *hugealign-service* write these for you. The library reads them
from *HUGEALIGN\_RUN\_DATA*, with commas between. If that is not set, it reads
hugealign-data.conf in the folder from which it was loaded. Then it reads
*HUGEALIGN*. A later setting overrides an earlier one, and unknown ones are
ignored. A setuid program reads none, and is left alone.

*heap*
	Act on private memory. The prefix no- turns off this setting, or any of the
	next four.

*shared*
	Act on shared memory.

*pack*
	See *NODE*.

*log*
	Report on stderr.

*force*
	Act even where THP is set to never. Only collapsing then gives huge pages.

*budget*=0
	Ask for huge pages however slow they are, and let the slow collapse take
	more than 2% of the time. Other values have no effect on the library.

*spare*=_SIZE_
	See *The loan*.

*filters*=_COUNT_
	Do nothing in a process that starts with more seccomp filters than this.

*tmpfs*=_FD_:_DEVICE_
	An open folder on a tmpfs with huge=always, and the device number of that.

*tmpfs-path*=_PATH_
	The same by its name.

# SYSTEM CALLS

The library's calls pass systemd's @system-service and Docker's default profile.
A filter that is in place before the launch, or before a linked program starts,
must allow them.

For the heap
	*openat*, *read*, *pread64*, *ioctl* and *close*, for files in /proc and
	/sys; *madvise*, *mmap*, *munmap*, *mremap*, *getrusage*, *prlimit64* and
	*clock\_gettime*.

For shared memory
	Those, and *fstat*, *fstatfs*, *ftruncate* and *shmctl*. Only a process with
	no filter calls *mincore*.

To redirect calls, in a linked program or for shared memory
	*mprotect*, at the start and at the first *dlsym*(3) after a *dlopen*(3).

Under log
	*statx*, *getpid*, *write*, *rt\_sigprocmask* and *rt\_sigtimedwait*.

A program may install a filter of its own. When it calls *prctl*(2) or
*syscall*(2) for seccomp or PR\_SET\_NO\_NEW\_PRIVS, the library takes back its
advice and makes no further call. It also stops for good when the program calls
*syscall*(2) for *userfaultfd*(2). It cannot see a system call instruction that
the program issues itself, or in a linked program the calls of a plugin's
constructor. A filter that is installed so must allow the calls above.

# LIMITS

- The library sees only calls that go through the dynamic loader's tables. It
  does not reach static programs or Go without cgo. musl's malloc, and memory that
  is reserved with PROT\_NONE and opened by mprotect, get only the slow collapse.
- A program that no longer calls malloc or mmap gets no slow collapse. Calls to a
  malloc that is linked into the program itself, or preloaded before our library,
  do not count.
- It needs /proc. A process that is not dumpable, such as a worker that has changed
  its user, cannot read its pagemap, and so gets only the loan.
- A range to which the program gives MADV\_NOHUGEPAGE stays small, also under
  *force*.
- Before Linux 6.13, a window that is read before it is first written gets small
  pages in spite of advice. A new hash table is often used that way.
- A child that cannot open the library runs without it, and its loader says so on
  stderr. That happens in a chroot or container that lacks our folder, and in
  programs for 32-bit Arm and x32. 32-bit x86 programs are silent.
- A script that overwrites LD\_PRELOAD drops the library. One that sets it only if
  it is unset then omits its own. Put *hugealign --* inside such a script.

# SEE ALSO

*hugealign*(1), *hugealign-collapse*(1), *hugealign-run*(1),
*hugealign-service*(1), *hugealign-status*(1), *hugealign*(7)
