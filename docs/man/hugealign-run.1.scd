hugealign-run(1)

# NAME

hugealign-run - run an untouched program with its code on huge pages

# SYNOPSIS

*hugealign-run* [_OPTION_]... [*--*] _COMMAND_ [_ARG_]...

# DESCRIPTION

Runs a dynamic program with a preloaded library that treats the program, its
libraries, those that it opens later, and its child processes. It says so if the
program is static or setuid, or would gain much more from *hugealign-patch*(1).

Under *--tmpfs* it instead writes realigned copies of the large files to a tmpfs
with huge pages, in a private mount namespace, and binds each over the path of
its original. That works for static programs too, and needs no root.

It appends to *LD\_PRELOAD*, *ASAN\_OPTIONS* and *GLIBC\_TUNABLES*, and keeps what
they held.

# OPTIONS

*--tmpfs*
	Stage _COMMAND_, or the interpreter of a script, and the libraries that it
	needs, where they have enough code. The default method is then *file*. If
	staging is not possible, it says why, and runs _COMMAND_ all the same, unless
	the options say *require*.

*--with* _FILE_
	Stage _FILE_ and its libraries too: a program that _COMMAND_ starts, or a
	library that it opens. May be repeated.

*--user* _NAME_
	As root, run _COMMAND_ as this user, with its groups, *HOME*, *USER* and
	*LOGNAME*. Under *--tmpfs* that spares a user namespace.

*--options* _STRING_
	Set *HUGEALIGN* to these options. See *hugealign*(7). *require* binds
	_COMMAND_ itself, and not its children.

*--heap*
	Also put malloc's memory on transparent huge pages, through the tunable
	glibc.malloc.hugetlb of glibc 2.35 and later.

*--shared*
	Also put large shared memory, anonymous or System V, on transparent huge
	pages. Where namespaces are denied, and for System V, that commits the memory
	at once. *--heap* and *--shared* hold under the option *off*, which is about
	code. Under *log*, each program reports both when it exits.

# EXIT STATUS

That of _COMMAND_. 125 on misuse or if *require* is not met, 126 if _COMMAND_
cannot be run, and 127 if it is not found.

# SEE ALSO

*hugealign*(7), *hugealign-status*(1)
