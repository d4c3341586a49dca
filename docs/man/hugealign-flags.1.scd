hugealign-flags(1)

# NAME

hugealign-flags - print the link arguments that put code on huge pages

# SYNOPSIS

*hugealign-flags* [_OPTION_]... [*--* _COMPILER_ [_ARG_]...]

# DESCRIPTION

Asks the compiler command which linker it runs, and prints on one line the
arguments for that linker: alignment, padding and the _stub_, which asks the
kernel for huge pages at startup. The default command is *$CC $LDFLAGS*. A path
with special characters is quoted for a shell.

	cc -fuse-ld=lld -o server server.o \\
		$(hugealign-flags --options file,heap -- cc -fuse-ld=lld)

Give the arguments to the final link of a large program or library only. They
add several megabytes to any file.

# OPTIONS

*--options* _STRING_
	Build these runtime options into the stub, in place of the defaults that
	hugealign was configured with. See *hugealign*(7). If the compiler command
	has -shared or -static, one line says that *heap*, *shared* and *pack* do
	nothing there.

*--order* _FILE_
	Put the functions in this list, from *hugealign-order*(1), together. With
	*--cflags* it adds -ffunction-sections.

	It writes the linker's form of the list into the current directory, in files
	that match \*.hugealign-\*. If that directory's path has a blank, a comma or
	another character that would need quotes, the arguments name those files by
	a relative path. Link in the same directory then.

*--no-stub*
	Only align and pad the code.

*--manual*
	Link the stub without its constructor, for a program that calls
	*hugealign\_apply*() itself.

*--page-size* _SIZE_
	Align for this huge page size. The default is the size that hugealign was
	built for, usually 2M.

*--cflags*
	Print instead the compiler argument that finds _hugealign.h_.

# THE LINK ARGUMENTS

Every build system gets the same arguments, from one table. They are tested with
bfd 2.40 and 2.46, gold 1.16, lld 14, 19 and 22, and mold 1.10 and 2.40. A
linker is recognised by the first line of its --version. Any other, such as
wild, gets no arguments, and a message says so. Below, a _window_ is an aligned
range of addresses that one huge page could map.

\-z max-page-size
	Sets p\_align, so that the loader picks an aligned address. Under lld and
	mold, code still starts in the middle of a window.

\-z separate-code, --rosegment, -z separate-loadable-segments
	Starts code on a boundary, and keeps data out of its windows. Which of these
	is used depends on the linker.

\-z common-page-size
	Makes bfd, gold and mold pad to the boundary. lld never gets it: version 14
	then stretches RELRO over a hole, and the program does not start.

\-u hugealign\_padding
	No linker rounds the code segment up. An aligned section at its end makes it
	do so.

\-T hugealign-lld.ld
	Places that section after lld's PLTs.

\-u hugealign\_constructor
	Pulls the stub out of libhugealign.a.

\-Ttext-segment, --image-base
	Only for a program at a fixed address that is lower than the huge page size,
	as on riscv64 or with 32M pages. bfd would put it at address 0, lld would
	misalign it, and mold would fail.

settings.S -DHUGEALIGN\_OPTIONS=...
	Only for options or a page size other than those built into libhugealign.a.
	The compiler assembles this file during the link, so that command must not
	have an \-include of C code. The options heap, shared and pack, in lower
	case, make it pull in their code from the archive.

Each argument is safe to repeat, since a link can get it twice through static
libraries. For that reason bfd gets its padding from libhugealign.a and not from
a linker script, which costs 2 MiB of file size. Under bfd and gold, .fini
follows the padding, and those few bytes stay on a small page. gold cannot link
a static PIE.

_hugealign.pc_ cannot know the linker. It has bfd's arguments without
common-page-size, which suit lld and mold as well. gold rejects them.

# LOADERS

Whether a file is loaded at an aligned address depends on its kind:

- a program that is not position-independent: always
- a PIE: from Linux 5.10
- a static PIE: from Linux 6.11, or with a backport
- a glibc library: from glibc 2.35
- a musl library: never, unless the filesystem aligns large mappings

The stub always works from the real address. If that is unaligned, only the
methods that copy the code can put it on huge pages. *hugealign-doctor* _FILE_
tells which case you have.

# EXIT STATUS

0 on success, 1 if the target or the linker is not supported, and 2 on misuse or
if the compiler fails.

# SEE ALSO

*hugealign*(7), *hugealign-check*(1)
