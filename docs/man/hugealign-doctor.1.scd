hugealign-doctor(1)

# NAME

hugealign-doctor - find out how this machine can give huge pages, and what prevents it

# SYNOPSIS

*hugealign-doctor* [_OPTION_]... [_FILE_]

# DESCRIPTION

Tries each method by which the _stub_, hugealign's startup code, can put code on
huge pages: *file*, *copy* and *hugetlb*, which *hugealign*(7) describes. It
also tries *--tmpfs*, *--heap* and *--shared* of *hugealign-run*(1). For each
that fails it gives the cause and a remedy. Where the remedy is a command that
can be run here, it prints that command. Run the doctor where the program will
run: in its container, as its user.

_FILE_ is a library or a program, which may be in *PATH*. In a child process,
the stub itself tries each method on one _window_ of it, which is an aligned
range of code of the size of a huge page. The file is neither run nor changed,
but its pages in the page cache may become huge, as they would at any start of
the program. Without _FILE_, a scratch file in *$TMPDIR* or _/var/tmp_ is used.
No setting is changed.

# OPTIONS

*--page-size* _SIZE_
	Try the hugetlb method with this size, and count the pages that _FILE_ needs
	of it.

*--format* _FORMAT_
	*text* or *json*.

# CAUSES

The report may name any cause that *hugealign-run*(1) lists, for its flags or
for a method. The following apply only to the methods:

*kernel-too-old*, *no-read-only-thp*
	The kernel lacks MADV\_COLLAPSE, mremap of hugetlb pages, or
	CONFIG\_READ\_ONLY\_THP\_FOR\_FS. Use *--tmpfs*, or another kernel.

*no-huge-folios*
	The filesystem does not cache the file on huge pages. Use *--tmpfs*, or run
	the program from XFS.

*dirty-pages*, *reflinked*, *pages-in-use*
	The file's cached pages cannot be replaced. Flush the file, or replace it
	with a copy that is not a reflink.

*pool-too-small*, *no-such-size*
	Reserve hugetlb pages, of a size that the kernel offers.

*cgroup-limit*
	Raise the cgroup's limit on memory or on hugetlb pages.

*exec-denied*
	A noexec mount, MemoryDenyWriteExecute or SELinux forbids the mapping.

*no-proc*
	Without _/proc_ nothing is copied, and nothing can be verified.

*not-tried*
	There is no room for a scratch file.

# WARNINGS

*layout*
	Under 90% of the file's code can be huge.

*needs-copy*
	The method *copy* would put more of the code on huge pages than *file* does.

*no-stub*
	Nothing in the file asks for huge pages.

*loader-ignores-align*
	This kernel or C library may load the file at an unaligned address.

*defrag-always*, *few-free-huge-pages*
	A start may stall while the kernel compacts memory.

*copy-near-limit*
	The method *file* does not work, and *copy* would take over a tenth of
	the cgroup's memory.

Two more warnings come from a measurement that takes under a second. If you see
one, measure with *hugealign-bench*(1) before you deploy.

*host-small-pages*
	Loads from one huge page are little faster than from small pages. The host of
	this virtual machine probably backs it with small pages.

*slow-after-syscall*
	Code that makes system calls is over 10% slower on a huge page.

# JSON

*schema*
	1.

*kernel*, *thp\_size*
	The kernel's release, and the size of its transparent huge pages.

*path*, *filesystem*
	Of _FILE_.

*methods*
	Each has *method*, *tried*, *works* and *causes*.

*tmpfs*, *heap*, *shared*
	The flags of hugealign-run. Each has *works* and *causes*.

*warnings*
	Each warning, and each entry of *causes*, has *cause*, *message*, *remedy*
	and *command*, which may be null.

*pools*
	The hugetlb pools, each with *page\_size*, *total* and *free*.

*page\_size*, *pages\_needed*, *copy\_bytes*
	How many hugetlb pages of that size _FILE_ needs, and what a copy takes.

*speeds*
	Speeds relative to small pages, or 0 if not measured:
	*huge\_data* for loads from a
	huge page, *packed\_data* for loads that miss no TLB entry, and
	*huge\_code\_after\_call* for code between system calls.

# EXIT STATUS

0 if a method works, 1 if none does, and 2 on misuse or unreadable input. The
flags of *hugealign-run*(1) do not count as methods.

# SEE ALSO

*hugealign*(7), *hugealign-run*(1), *hugealign-status*(1)
