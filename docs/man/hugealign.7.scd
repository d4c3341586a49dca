hugealign(7)

# NAME

hugealign - put a program's code on huge pages

# DESCRIPTION

A stub that is linked into a program, embedded by *hugealign-patch*(1) or loaded
by *hugealign-run*(1) puts each _window_ of code, an aligned range of the size
of a huge page, on a huge page. Whatever fails, the program runs on.

Every hugealign program takes *--help* and *--version*. Sizes may be typed as
2M, 2MiB, 2048kB, 2097152 or 0x200000.

# ENVIRONMENT

*HUGEALIGN* holds comma-separated options. They apply after those built into
the file. It is ignored in a setuid process, and by a stub without constructor.
*no-*_WORD_ clears a word.

*file*, *copy*, *hugetlb*, *hugetlb=*_SIZE_
	The methods to try, in this order. The default is *file,copy*. *file* keeps
	the code shared between processes. The others make a private copy.

*off*
	Do nothing.

*require*
	Exit with status 125 unless all eligible code of the main program is huge.

*force*
	Go ahead where transparent huge pages are set to never.

*widen*
	Include windows with read-only data, which becomes executable.

*libs*
	Also treat the shared objects loaded so far.

*hot*
	Treat only the windows of the functions that the link has put in order. Without
	an order, that is all code.

*budget=*_MS_
	Start no further run of 8 windows of an object after this long. The default
	is 1000, and 0 is unlimited.

*log*
	Write one line for each object to standard error.

# SEE ALSO

*hugealign-bench*(1), *hugealign-check*(1), *hugealign-doctor*(1),
*hugealign-flags*(1), *hugealign-order*(1), *hugealign-patch*(1),
*hugealign-run*(1), *hugealign-status*(1)
