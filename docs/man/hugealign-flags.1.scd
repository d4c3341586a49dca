hugealign-flags(1)

# NAME

hugealign-flags - print the link arguments that put code on huge pages

# SYNOPSIS

*hugealign-flags* [_OPTION_]... [*--* _COMPILER_ [_ARG_]...]

# DESCRIPTION

Asks the compiler command which linker it runs, and prints on one line the
arguments for that linker: alignment, padding and the stub. The default command
is *$CC $LDFLAGS*. A path with special characters is quoted for a shell.

Give the arguments to the final link of a large program or library only. They
add several megabytes to any file.

# OPTIONS

*--options* _STRING_
	Build these options into the stub, in place of any that hugealign was built
	with. See *hugealign*(7). *file* never copies the code.

*--order* _FILE_
	Put the functions in this list, from *hugealign-order*(1), together. It writes
	the linker's form of the list into the current directory, as
	_FILE_.hugealign-_LINKER_, with underscores for unusual characters. With *--cflags* it adds *-ffunction-sections*.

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

# EXIT STATUS

0 on success, 1 if the target or the linker is not supported, and 2 on misuse or
if the compiler fails.

# EXAMPLE

	cc -fuse-ld=lld -o server server.o \\
		$(hugealign-flags --options file -- cc -fuse-ld=lld)

# SEE ALSO

*hugealign*(7), *hugealign-check*(1)
