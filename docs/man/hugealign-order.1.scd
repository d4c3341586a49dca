hugealign-order(1)

# NAME

hugealign-order - list the hot functions of a program, for the linker

# SYNOPSIS

*hugealign-order* [_OPTION_]... _BINARY_ _PERF.DATA_... *-o* _FILE_

*hugealign-order* [_OPTION_]... *--compare* _LIST_ _BINARY_ _PERF.DATA_...

# DESCRIPTION

Writes a list of the hot functions of _BINARY_, a program or library: those that
the recordings of *perf-record*(1) have seen run. A link that is given the list,
as by *hugealign-flags --order*, puts them next to each other, in the _hot
range_.

With *--compare* it writes nothing. It says what share of the samples an
existing list covers, and names the ten hottest functions that the list lacks.

Either way it says what share of all samples is in other files, which no order
of _BINARY_ can help, and names up to five of them.

_BINARY_ needs its symbol table. If no file has that name, it is looked up in
_PATH_.

# OPTIONS

*-o*, *--output* _FILE_
	Write the list here. If a list is there already, each function that is still
	hot keeps its place, and keeps its share unless the recordings contradict
	it. After any failure the file is as it was.

*--compare* _LIST_
	Compare this list with the recordings. The coverage is the share of the
	samples in the functions of _BINARY_ that fall in listed ones. Samples in the
	PLT and in hugealign's stub do not count, since no list can have them.

*--min-coverage* _PCT_
	With *--compare*, exit with 1 if the coverage is lower.

*--format* _FORMAT_
	*text* or *json*, for the report.

# RECORDINGS

Recordings need no hardware counters or branch records, and may be of a forking
server, of a stripped copy, or of a process under *hugealign-run*(1). Together
they need at least 500 samples in _BINARY_. *perf* is run to read them. One that
is cut off, damaged or empty is refused, with that cause.

A recording must be of the same build as _BINARY_, which is checked by the build
id. perf 6.1 stores no build ids under *-z* or *-B*, or when it writes to a
pipe. Such a recording is refused if the recorded file has since been modified,
or replaced by another inode. That check cannot detect a different build if the
recording was made on another machine. To store the ids in those cases too,
record with *--buildid-mmap*.

# THE LIST

For example:

	```
	# hugealign-order list, version 2: name, share of the samples, @place in the link
	parse_request 35% @412 split
	hash_key 5% @977 cloned
	_ZN6primes8is_prime17h* 0.5% @1630
	```

The list is UTF-8 text, and may have a byte order mark and any line ends. Blank
lines are ignored, and so is what follows a # at the start of a line or after a
blank. A list with the markers of a merge conflict is refused, and so is one in
which any line states a version above 2.

A line has a stable name (see below), a share, a place, and any of the flags at
the end of this section.

The share is the function's part of the samples. It is coarse, so that another
recording of the same work changes few lines: 0.001, 0.005, 0.02, 0.1, 0.5, 1, 2
or 5%, or a multiple of 5%. Functions with fewer than ten samples all get the
mean share of such functions. If a function has several names, all but one get
0%. Shares need not add up to 100%, since *hugealign-check*(1) divides by their
sum.

The place gives the order in the link, lowest first. Functions keep the order
that they had in _BINARY_. Sorting them by their share makes a program slower
than no list at all, probably because it separates callers from their callees.

So the order of the lines does not matter, and a list may be sorted, or merged
with another. A name that is there twice gets the larger share, the lower place,
and the flags of both lines.

A line with no share is a bare name: the exact name of a symbol. Version 1 has
only those, and no heading. They are linked in the order of their lines, or, in
a list that also has places, after all others.

*cloned*
	The function had one of gcc's suffixes, with a small number.

*suffixed*
	The function had a suffix that cannot be foreseen, such as a hash. In a
	program that has ThinLTO's hashes, each local function with a share of 0.1%
	or more has this flag too, since it may get one in the next build.

*split*
	The function has a cold part, which is to stay out of the hot range. A cold
	part with samples of its own has a line of its own, with a name that ends in
	.cold.

# STABLE NAMES

A stable name is a symbol without what the compiler has added for one build:

- gcc's .constprop._N_, .isra._N_, .lto\_priv._N_ and .part._N_;
- LLVM's .llvm._N_, .\_\_uniq._N_, .specialized._N_, .argelim, .argprom and
  .retelim;
- a plain ._N_;
- in Rust's legacy mangling, the hash at the end;
- in Rust's v0 mangling, the hashes of crates, the numbers of impl blocks, and
  the offsets that depend on them.

Rust's names get the wildcards \* and ? in those places. All functions with one
stable name count as one: clones, and local functions of one name in different
files.

A number that is part of the mangled name stays. So a C++ lambda or a Rust
closure is lost when another is added before it, until the next recording.

# LINKERS

bfd finds a listed function under any suffix. lld and gold try each wildcard on
every section, which would slow a large link. So they get wildcards only for
Rust's names and for *suffixed* ones. For other names they look for each of
gcc's suffixes with the number 0. For *cloned* ones they look up to the number
15, and for two suffixes in a row with 0 or 1. A function that the link misses
because its hash has changed counts as gone in *hugealign-check*(1).

gold and bfd select a function by the name of its section, and so does lld where
it needs a wildcard. In such a name, a character other than a letter, a digit,
\_, . or $ matches any character. Under gold and bfd, a function's cold part
also goes into the hot range if the function is listed by a bare name, or had no
cold part when it was recorded.

lld puts the functions that it finds by a wildcard first, in the order of their
object files. On arm64, lld 14 then leaves half of the cold code inside the hot
range, since it moves ordered symbols to the middle. lld 19 does that only in a
program that is too large for direct calls.

The cost of wildcards is their number times the number of sections. With
thousands of them in a large program, bfd is the quickest, and gold by far the
slowest.

# JSON

*schema* is 1. *samples* counts those in _BINARY_. *functions* and *code_bytes*
are the number and size of its functions, and *hot_functions* and *hot_bytes*
those of the hot ones.

*other_share* is the part of all samples that is in other files. *other_files*
has the *path* and the *share* of the five that have most.

With --compare there are also *coverage*, the number of *missing_functions*,
and *hottest_missing*, with the *name* and the *share* of up to ten.

Shares and the coverage go from 0 to 1.

# EXIT STATUS

0 on success, 1 if the coverage is below *--min-coverage*, and 2 on misuse or if
the input cannot be used.

# SEE ALSO

*hugealign*(7), *hugealign-bench*(1), *hugealign-check*(1), *hugealign-flags*(1)
