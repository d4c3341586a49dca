hugealign(7)

# NAME

hugealign - the stub that puts a program on huge pages, and its options

# DESCRIPTION

The _stub_ is a small piece of code that asks the kernel for huge pages. It is
linked into a program or library, embedded by *hugealign-patch*(1), or loaded by
*hugealign-run*(1). It runs once, before main or when its library is loaded.

With default options the stub never prints or exits, and it leaves errno, file
descriptors and signals as they were. If anything fails, the program runs on
small pages.

Memory is _huge_ if it is on huge pages, and _small_ if it is not. The
_launcher_ is *hugealign-run*(1), and the _patcher_ is *hugealign-patch*(1). An
_object_ is a program or shared library that is loaded in a process. A _gate_ is
a check that fails when huge pages are lost, such as *hugealign-check*(1).

Every hugealign program takes *--help* and *--version*. Sizes may be typed as
2M, 2MiB, 2048kB, 2097152 or 0x200000. A page size is a power of two from 64K to
16G.

# WINDOWS

A _window_ is an aligned address range of the size of a huge page, usually 2 MiB,
that holds code. A huge page has a single protection, so whether a window can be
huge depends on what else is in it. A window that can be huge is _eligible_.
There are five kinds of window:

*code*
	It holds nothing but code, and is always eligible.

*padded*
	It also has addresses that no segment uses, and is always eligible. The
	method *file* needs the file to have padding there too.

*mixed*
	It also holds pages of a read-only segment. It is eligible only with *widen*.

*stray*
	It holds less than 4 KiB of code, or only an embedded stub. It is never
	eligible, and its code is not counted.

*blocked*
	It also holds writable pages, or addresses outside the object. It is never
	eligible.

_Coverage_ is the share of the code that is in windows that are huge, or can be.
Code is all bytes of the executable segments, padding included.
*hugealign-check --map* draws the windows of a file, and *hugealign-status*(1)
those of a process.

# OPTIONS

The _runtime options_ are given as a list with commas, such as file,heap,log. Up
to three such strings apply, in this order:

. the _built-in options_, which the link or the patcher has put in the file;
. the argument of *hugealign\_apply*();
. the variable *HUGEALIGN*.

*no-*_OPTION_ turns an option off. Case, quotes and blanks do not matter. An
unknown option gets one line on stderr, and is skipped.

The first three options below are the _methods_ for code. The stub tries them on
each window in the order given. A string that names a method replaces the
earlier list. The default is *file*, except that it is file,copy under the
launcher's *--code=preload*. *hugealign-doctor*(1) says which methods work on a
machine.

*file*
	Make the file's own pages in the page cache huge, by MADV\_COLLAPSE, or by
	MADV\_HUGEPAGE and a fresh page fault. All processes share those pages, and
	debuggers and profilers see no change. Not every kernel and filesystem can do
	this.

*copy*
	Copy the code to huge pages of a memfd, or else of anonymous memory, and move
	that over the original with mremap. This takes time and memory at each start.
	Only forked children share the copy, and crash handlers and profilers may not
	find its symbols.

*hugetlb*[=_SIZE_]
	As *copy*, but on pages from the hugetlb pool, which the administrator must
	have reserved. It works without transparent huge pages (THP).

*heap*
	Put the heap on huge pages too. See *LINKING THE HEAP*.

*shared*
	Put large shared memory on huge pages as it comes into use, also in forked
	children. It links the same code as *heap*.

*pack*
	Ignore the address hints of private mappings that are smaller than a huge
	page, so that V8's heap is contiguous and can become huge. It links the same
	code as *heap*, and weakens address randomisation: see *hugealign-heap*(7).

*spare*=_SIZE_
	*heap* gives MADV\_HUGEPAGE to large mappings before it knows whether they
	will be filled, up to 1/32 of the uncommitted memory. With this option the
	limit is 1/32 of _SIZE_, and 0 turns that off. See *hugealign-heap*(7).

*off*
	Do nothing.

*require*
	Print the cause and exit with status 125 if the main program has no eligible
	window, if one stays small, or if *heap* is asked for and cannot work in this
	program.

*force*
	Go ahead even where transparent huge pages are set to never.

*widen*
	Include mixed windows. Their read-only data becomes executable.

*libs*
	Also include the shared libraries that are loaded so far, if they have at
	least half a huge page of code.

*hot*
	Include only the windows of the hot functions that the link has put together:
	see *hugealign-order*(1). *require*, *log* and coverage then refer to those
	windows. In a file without an order, it has no effect.

*budget*=_MS_
	Limit the time for one object, since the kernel can stall while it compacts
	memory. The stub checks the time after every 8 windows. The default is 1000.
	0 means no limit, and *require* implies that. 0 also lifts the limits on time
	in *hugealign-heap*(7).

*log*
	Write one line for each object to stderr. See *THE LOG*.

A stub knows only the options of the release that made it, and keeps that
release's default. In a stub from 0.3 or earlier, the default is file,copy. The
patcher refuses an option that a file's stub does not know.

# LINKING THE HEAP

If the built-in options of a link have *heap*, *shared* or *pack*, the link adds
the code that *hugealign-heap*(7) describes. The program then gets what
*hugealign-run --heap* or *--shared* would give it, with no launcher, variable or
extra file. Other links get none of that code. HUGEALIGN=no-heap, no-shared or
off turns it off for one run.

The code defines no function of the C library, so the program keeps whatever
allocator or sanitizer it had. At the start, the code redirects the calls that
the loaded objects make through their global offset tables. These limits follow:

- It does nothing in a shared library or a static link. Neither the patcher nor
  the source files in _share/hugealign/dropin_ can add it. Use
  *hugealign-run --heap* or *hugealign-collapse*(1) for those.
- The calls of a library that is opened later are not redirected, and programs
  that are started with exec get nothing. The launcher covers both.
- A sanitizer's own heap stays on small pages.
- Once it has started, a later *hugealign\_apply*() cannot turn it off.

Where these options have no effect, *hugealign-check*(1) and the log say so. If
they come from *HUGEALIGN*, the program says so in one line even without *log*.

# ENVIRONMENT

*HUGEALIGN* holds options. A setuid process ignores it, and so does a stub of the
manual form.

A server may open a library long after it has cleared its environment, dropped
root, or written a process title over its variables. So the stub looks in the
current environment, and then in the one that the process started with. If the
program has overwritten that too, the stub cannot read *HUGEALIGN*. It then makes
no copy, in case that was forbidden.

# THE LOG

```
hugealign: ./server: 100.0% of 6144 KiB on huge pages [copy] in 4.1 ms; file: not on this filesystem at 0x55d0c8a00000 (errno 22)
```

The share and the methods in brackets come from /proc/self/smaps. Without /proc
the line says "unverified share", and *require* relies on the results of the
system calls. The line goes on with the first failure of each method, and with
the amount of code in blocked and in mixed windows. A failure has one of these
causes:

*not on this filesystem*
	Neither a collapse nor a fresh fault gave a huge page of the file. Ask
	*hugealign-doctor*(1).

*file layout unfit*
	The window's file offset and address differ modulo the huge page size, or the
	file has other data there.

*modified page*
	A breakpoint, uprobe or text relocation is in the window, so it is left
	alone.

*other mapping*
	Something else is mapped in the window, or its protection was changed.

*no huge page*
	Memory is short or fragmented, or the pool is empty. For *hugetlb*, the line goes
	on to say how many pages are needed.

*no eligible window*
	The layout has no window of this size.

*THP disabled*
	Transparent huge pages are off, by the system's setting or by
	PR\_SET\_THP\_DISABLE.

*environment overwritten*
	*HUGEALIGN* cannot be known, so nothing is copied. See *ENVIRONMENT*.

*a library was closed*
	Another thread called dlclose, so this library may be gone.

*cannot open*
	The object's file could not be opened again.

*cannot map*
	The kernel refused to make or move a mapping.

*no /proc*
	The process's mappings could not be read.

*budget spent*
	The time that *budget* allows was over.

# FORMS

A link gives a file one of three forms.

*stub*
	The aligned and padded layout, and a stub that starts by itself.

*layout*
	The layout alone.

*manual*
	The layout, and a stub that waits for *hugealign\_apply*().

On targets other than 64-bit Linux, the link is unchanged. On 64-bit Linux, CPUs
other than x86-64 and aarch64 get the layout alone, whichever form is asked for.

# FUNCTIONS

```
#include <hugealign.h>

int hugealign_apply(const char *options, struct hugealign_result *result);
int hugealign_query(struct hugealign_result *result);
```

*hugealign\_apply*() runs the stub on the program or library that links it. Either
argument may be null. It returns 0, or -1 where *require* is not met, and never
exits. A second call leaves huge windows as they are.

*hugealign\_query*() reports what the stub achieved at the start or in the last
call, as the page tables show it now. It returns -1 if neither has run. Do not
call it while another thread is in *hugealign\_apply*().

The header describes the result, whose size never changes. Its member _message_
is the line of the log.

# LIMITS

- After MADV\_DONTNEED on code, an anonymous or hugetlb copy reads as zeros, and
  the program crashes there. File and memfd pages come back. Keep to *file* for a
  program that drops its code pages.
- A replaced window is not locked by an earlier mlockall(MCL\_CURRENT).
- A copy, and a padded or mixed window, need /proc and three free descriptors.
- Under *hugetlb*, mprotect of a part of a window fails with EINVAL. Do not use
  it for a program that patches its own code.
- The stub makes only system calls that systemd's @system-service and Docker's
  default profile allow. Under a stricter seccomp filter that kills the process,
  use *off*: the stub then makes no system call. Under musl, a library still
  reads *HUGEALIGN* from /proc.
- With *libs* or the launcher, the process's mappings are read once for all
  objects. If each library has its own stub, each stub reads them again.
- A stub that the patcher has embedded must not run with *libs* while another
  thread calls dlclose.
- The stub takes about 6 KiB of stack, so dlopen works in a thread with glibc's
  minimum of 16 KiB.
- It is at most 32 KiB, as gcc and clang build it for either architecture. That
  does not include the code for *heap*.

# SEE ALSO

*hugealign*(1), *hugealign-check*(1), *hugealign-doctor*(1), *hugealign-flags*(1),
*hugealign-heap*(7), *hugealign-patch*(1), *hugealign-run*(1),
*hugealign-status*(1)
