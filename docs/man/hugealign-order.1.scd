hugealign-order(1)

# NAME

hugealign-order - list the hot functions of a program, for the linker

# SYNOPSIS

*hugealign-order* [_OPTION_]... _BINARY_ _PERF.DATA_... *-o* _FILE_

# DESCRIPTION

Writes the names of the functions of _BINARY_, a program or library, that the
recordings of *perf-record*(1) have seen run. A link that is given the list, as
by *hugealign-flags --order*, puts them together.

_BINARY_ needs its symbol table, and must be the build that was recorded. The
recordings need no hardware counters or branch records. They may be of a forking
server, or of a process under *hugealign-run --tmpfs*. It runs *perf* to read
them, and needs at least 500 samples.

The list has a name on each line. Blank lines, and what follows a *#* at the
start of a line or behind a blank, are ignored.

# OPTIONS

*-o*, *--output* _FILE_
	Write the list here.

*--format* _FORMAT_
	*text* or *json*, for the report.

# EXIT STATUS

0 on success, and 2 on misuse or if the input gives no list.

# SEE ALSO

*hugealign*(7), *hugealign-bench*(1), *hugealign-check*(1), *hugealign-flags*(1)
