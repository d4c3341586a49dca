hugealign-check(1)

# NAME

hugealign-check - check that a program's code can be on huge pages

# SYNOPSIS

*hugealign-check* [_OPTION_]... _PATH_...

# DESCRIPTION

Reads the headers of ELF programs and shared libraries, and prints their
_coverage_: the share of their code that can be on huge pages. It fails a file
that breaks one of the rules below. No file is run. A _window_ is an aligned
range of addresses that one huge page could map. *hugealign*(7) describes the
_stub_, which asks for huge pages at startup, and the three _forms_ in which a
file can be linked. To check a program that is linked with hugealign:

	hugealign-check --form stub --options file,heap build/server

Always name the form and the options, or a program that has lost them passes. For
a patched file, add the *--min-coverage* that *hugealign-patch*(1) prints.

If a file may load at an unaligned address, its coverage is that at the worst
such address. So a file never passes by luck.

A file that is named is checked whatever its size, class, byte order and
architecture. Only under *--form* is it skipped if it is not for 64-bit Linux,
since no form exists there. A libtool _.la_ file stands for its library. A name
without a slash that is neither a file nor a directory here is looked for in
*PATH*.

A directory is searched recursively, in byte order. There, these are skipped and
counted: symbolic links, files that are not ELF or not linked, debug-only files,
and files with little code. A small file that has hugealign's padding or stub is
still checked for *small-text*, *lost-heap* and *idle-heap*, and for whether it
can start.

Two more kinds are skipped in a directory, and named on stderr unless *--quiet*
is given: programs for another platform, and archives. Those are tar, zip, wheel,
jar, deb, rpm and squashfs files, and anything compressed by gzip, bzip2, xz or
zstd. Unpack an archive to check its files.

# OPTIONS

*--page-size* _SIZE_
	Check for this huge page size. The default is the size that hugealign was
	built for, usually 2M.

*--min-coverage* _PCT_
	Replace the rules load-align, text-start and text-tail by this threshold, for
	a file that was patched and not relinked. If the file's stub has no method
	that copies, only the code that the method *file* can make huge counts.

*--widen*
	Count mixed windows, which also hold read-only data. This is implied for a file whose
	built-in options say *widen*.

*--form* _FORM_
	Fail a file that does not have the form *stub*, *layout* or *manual*. On an
	architecture that has no stub, the layout satisfies each.

*--options* _LIST_
	Fail a file that has no stub, or whose built-in options lack one of these.
	Options are compared by their effect. So the file has an option that is on by
	default, and lacks one that a later option turns off. The file may have more
	options, except for *off*. May be repeated. An empty list or an unknown
	option is misuse.

*--require-stub*
	Fail a file that has no stub, of whichever form.

*--order* _FILE_
	Fail unless the functions in this list, from *hugealign-order*(1), lie
	together. It needs the symbol table.

*--fatal-warnings*
	Make warnings errors.

*--skip-static*
	Skip a static library that is named, and say so. It is for a library
	that may be built either way.

*--ignore* _RULE_
	Leave out a rule, or several with commas between. May be repeated.

*--min-text* _SIZE_
	In directories, skip files with less code. The default is 1M.

*--exclude* _GLOB_
	In directories, skip each file or directory whose path matches. A trailing
	part of the path, below the named directory, may match too. May be repeated.

*--format* _FORMAT_
	*text*, *json*, *junit*, or *github* for workflow annotations. GitHub shows
	ten errors and ten warnings for a step. Where there are more, the first lists
	them all.

*--map*
	Draw the segments against the window boundaries.

*-q*, *--quiet*
	Print only the files that fail.

# RULES

Each finding names a rule, and gives the offending numbers and a fix. The fix is
for the linker that made the file, if the file shows which that was. Plain
arguments in it can be pasted into any build system. A command between
backquotes is for a shell or a Makefile, and the fix then also says what to
write in meson and in CMake. The runtime options in a fix are those
of *--options*, or else the file's own.

These rules are errors:

*load-align*
	The p\_align or the first address of a position-independent file does not
	give an aligned load.

*text-start*
	The address or offset of a code segment is not a multiple of the huge page
	size.

*text-tail*
	The last window of a code segment is shared with another segment, in memory
	or in the file, or the file ends inside it.

*min-coverage*
	Coverage is below *--min-coverage*, which replaces the three rules above.

*congruence*
	A segment's address and offset differ modulo its p\_align. Older glibc
	rejects that.

*relro*
	RELRO covers unmapped memory, so the program does not start.

*address-zero*
	A program at a fixed address begins at 0, which the kernel does not map.

*entry*
	The entry point, or a section of code, is not in executable memory. patchelf
	0.14 does that to gold's output.

*textrel*
	The loader writes to the code, and such a window stays small.

*no-stub*
	There is no stub. Only under *--form*, *--options* or *--require-stub*.

*stale-stub*
	Another rewriter, such as LIEF, has shifted the addresses of a patched file.
	Patch it again.

*wrong-form*
	The stub is of another form than *--form* asks for.

*bad-options*
	The built-in options include one that this file's stub does not know. It
	would complain at each start, and might fall back on its default.

*missing-option*
	The file lacks an option that *--options* asks for. Or that option is heap,
	shared or pack, and the program is static, so that it does nothing.

*lost-heap*
	The built-in options include heap, shared or pack, but the code for those is
	not linked in. An ELF note shows that, so the rule holds for a stripped file.

*order*
	Under *--order*, the listed functions are not together, or there is no symbol
	table to tell by. Listed functions outside the _hot range_, where the link
	has put the others, are ignored if together they have under 1% of the list's
	samples.

These are warnings:

*stale-order*
	The listed functions that are gone had more than a tenth of the samples. In
	a list of bare names, they are more than a quarter of it. See
	*hugealign-order*(1).

*idle-heap*
	The built-in options of a shared library or a static program include heap,
	shared or pack, which do nothing there.

*mixed-align*
	The segments differ in p\_align.

*small-text*
	The file is aligned, but has less than half a huge page of code. It probably
	got the link arguments by mistake. A program that is linked with heap, shared
	or pack is exempt.

# JSON

The report has *schema*, which is 1, *files* and *skipped*. Addresses are hex
strings, and byte counts are numbers. A byte of a file name that is not UTF-8 is
written \\xNN. The other formats write control characters that way too.

Each of the files has these keys:

*path*, *ok*
	The file, and whether it passes.

*coverage*, *aligned\_coverage*
	From 0 to 1, at the worst load address and at an aligned one.

*file\_coverage*
	The coverage by the method file alone, with no copy.

*code\_bytes*, *stub*, *options*
	The size of the code, whether there is a stub, and its built-in options or
	null.

*hot\_range*
	The *start* and *end* of the ordered functions, or null.

*findings*
	Each has *rule*, *severity*, *message* and *fix*.

*windows*
	Only with --map. Each has *address*, *kind*, *code\_bytes*, and *from\_file*
	if the file's own pages can map it.

*order*
	Only with --order, for a file with symbols. It has the count of *names* in
	the list, and of *gone\_names*. *gone\_share* is the share of the list's
	samples that is gone, and *outside\_share* the share that is still there, but
	outside the hot range. The shares are null for a list of bare names.

*error*
	Only for a file that could not be judged: the reason.

The skipped files are counted by reason: *not\_elf*, *object* for ELF that is not
linked, *debug\_only*, *small*, *excluded*, *symlink*, *archive* and
*other\_platform*.

# THE SMALL GATE

The _small gate_ is a reduced checker that needs only a C compiler. It is one of
the source files in _share/hugealign/dropin_, and a meson or CMake build uses it
if libelf or Jansson is missing. It takes only 64-bit files,
and *--form*, *--options*
(once), *--require-stub*, *--page-size*, *--order*, *--fatal-warnings*
and *--skip-static*.

It fails a file that cannot start, has the wrong form or options, breaks the
rule *lost-heap*, or has code that the method *file* cannot make huge. It warns
of *idle-heap* and *small-text*. It has no rule *textrel*, and prints no fixes.
Under *--order* it fails a file that was linked with no order, and otherwise
exits with 77, since it cannot check the list.

# LIMITS

A FIFO, a device, or a file past one of these limits is refused at once, by
every hugealign program.

- 256 program headers, and 65,279 sections
- 16 GiB of code
- 16 MiB of notes and dynamic entries
- a list of functions of 256 MiB
- a directory depth of 256

# EXIT STATUS

0 if every file passes, 1 if one has an error, and 2 on misuse, if a file is
unreadable, or if there was no file to check. 77, which test runners report as
skipped, if there was no file to check because the named files are for another
platform.

# SEE ALSO

*hugealign*(7), *hugealign-flags*(1), *hugealign-patch*(1)
