hugealign(1)

# NAME

hugealign - put large programs on huge pages

# SYNOPSIS

*hugealign* _SUBCOMMAND_ [_ARG_]...

*hugealign* *--* _COMMAND_ [_ARG_]...

*hugealign* [*help* [_SUBCOMMAND_]]

# DESCRIPTION

A _huge page_, usually 2 MiB, takes the place of 512 small pages. A program with
much code or data has fewer TLB misses and page faults on them, and often runs a
few percent faster. hugealign uses the kernel's transparent huge pages (THP). In
this manual, memory is _huge_ if it is on huge pages, and _small_ if it is not.

The shortest way to try that is to put *hugealign --* in front of a command:

	hugealign -- make -j8

This puts the heap of the command and its children on huge pages. It leaves
their code as it is, copies no file, and enters no namespace. It is the same as
*hugealign-run* _COMMAND_. For a server that is running already, use:

	sudo hugealign collapse $(pidof server)

Everything else is a subcommand. *hugealign status* runs *hugealign-status*(1)
from the same directory, with the same arguments, and so on. Alone, *hugealign*
lists the subcommands. *hugealign help* _SUBCOMMAND_ prints the help of one.

# SUBCOMMANDS

## Build a program for huge pages

*flags*
	Print the flags to link with. See *hugealign-flags*(1).

*check*
	Check that a binary's layout allows huge pages, as a test in CI. See
	*hugealign-check*(1).

*order*
	List the hot functions of a profile, so that they can be linked together. See
	*hugealign-order*(1).

## Speed up a program that others built

*collapse*
	Put the memory of running processes on huge pages, from outside. See
	*hugealign-collapse*(1).

*run*
	Run a command with its code, heap or shared memory huge. See
	*hugealign-run*(1).

*service*
	Put a systemd service on huge pages. See *hugealign-service*(1).

*patch*
	Rewrite a binary, so that it puts its own code on huge pages. See
	*hugealign-patch*(1).

## See what happened, and whether it pays

*status*
	Show what is huge in a running process, and why the rest is not. See
	*hugealign-status*(1).

*doctor*
	Find out what this machine allows. See *hugealign-doctor*(1).

*bench*
	Measure a command with and without huge pages. See *hugealign-bench*(1).

# OPTIONS

Every hugealign program takes these.

*-h*, *--help*
	Print a summary of the options.

*-V*, *--version*
	Print the version.

*--complete*[=_OPTION_]
	For a shell's completion, and only as the sole argument. Print the program's
	options, one on a line. One that takes a value ends in *=*, or in *[=]* if
	the value may be left out. A last line *COMMAND* says that the operands are a
	command. With _OPTION_, such as *--complete=--format*, print the values that
	it takes, if they are a fixed list.

# COMPLETION

Completion for bash and zsh is installed with the programs. That for bash needs
the bash-completion package. If your shell does not search the prefix, source
_PREFIX/share/bash-completion/completions/hugealign_ in bash, or add
_PREFIX/share/zsh/site-functions_ to *fpath* in zsh.

# PACKAGES

In the source tree, *tools/packaging/make-packages* builds a .deb and an .rpm,
which install under _/usr_. They need the C library of the machine that built
them, or a newer one.

It also builds one folder for container images to copy in. The folder needs no
package in the image, and its libraries need glibc 2.28 or later. Its programs
are static, and look up users only in _/etc/passwd_ and _/etc/group_. It has no
*flags*, *order* or *service*.

# EXIT STATUS

That of the subcommand, or 2 if there is no such subcommand. With *--*, as in
*hugealign-run*(1).

# SEE ALSO

*hugealign*(7) for the terms and the runtime options, *hugealign-heap*(7)
