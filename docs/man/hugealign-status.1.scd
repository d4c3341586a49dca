hugealign-status(1)

# NAME

hugealign-status - show what of a process's code is on huge pages

# SYNOPSIS

*hugealign-status* [_OPTION_]... (_PID_... | *--all* | *--cgroup* _PATH_)

# DESCRIPTION

For each program and library in a process, prints the share of its code that the
page tables show on huge pages, the method, whether the pages are shared or
private, a picture of its windows, and why a window is small. The process is
neither stopped nor traced, and needs no stub.

In the picture, *F*, *C* and *H* are huge by file, copy and hugetlb. A dot is
small, an apostrophe is stray, and *?* is a window that the kernel does not
tell about.

# OPTIONS

*--all*
	Show every process that may be read. With *--object*, only those that have
	such an object.

*--cgroup* _PATH_
	The same for this cgroup and those below it. _PATH_ is in _/sys/fs/cgroup_, or
	relative to that.

*--min-coverage* _PCT_
	Fail if the main program has less of its code on huge pages. Windows that have
	not run yet do not count against it, as long as all that have are huge.

*--object* _GLOB_
	Show and judge the objects whose name or path matches.

*--format* _FORMAT_
	*text*, *json*, or *prometheus* for a textfile collector.

# EXIT STATUS

0 on success, 1 below the threshold or if no object matches, and 2 on misuse or
if a process cannot be read. The other processes are still shown.

# SEE ALSO

*hugealign*(7), *hugealign-doctor*(1)
