hugealign-check(1)

# NAME

hugealign-check - check that a program's code can be on huge pages

# SYNOPSIS

*hugealign-check* [_OPTION_]... _PATH_...

# DESCRIPTION

Judges ELF programs and shared libraries of any class, byte order and
architecture by their headers, and prints the share of their code that can be on
huge pages. No file is run.

A directory is searched recursively, in byte order. There, symbolic links, files
that are not ELF, objects, debug-only files and files with little code are
skipped and counted. A file that is named is always judged, and a libtool
_.la_ file stands for its library.

# OPTIONS

*--page-size* _SIZE_
	Judge for this huge page size. The default is the size that hugealign was
	built for, usually 2M.

*--min-coverage* _PCT_
	Replace the rules load-align, text-start and text-tail by this threshold, for
	a file that was patched and not relinked.

*--widen*
	Count windows that also hold read-only data. This is implied for a file whose
	built-in options say *widen*.

*--form* _FORM_
	Fail a file that does not have the form *stub*, *layout* or *manual*. On an
	architecture that has no stub, the layout satisfies each.

*--require-stub*
	Fail a file that has no stub, of whichever form.

*--order* _FILE_
	Fail unless the functions in this list, from *hugealign-order*(1), lie
	together. It needs the symbol table.

*--fatal-warnings*
	Make warnings errors.

*--skip-static*
	Pass over a static library that is named, with one line. It is for a library
	that may be built either way.

*--ignore* _RULE_
	Leave out a rule, or several with commas between. May be repeated.

*--min-text* _SIZE_
	In directories, skip files with less code. The default is 1M.

*--exclude* _GLOB_
	In directories, skip each file or directory whose path matches, or a tail of
	it below the named directory. May be repeated.

*--format* _FORMAT_
	*text*, *json*, *junit*, or *github* for workflow annotations.

*--map*
	Draw the segments against the window boundaries.

*-q*, *--quiet*
	Print only the files that fail.

# RULES

Errors are load-align, text-start, text-tail, min-coverage, congruence, relro,
address-zero, entry, textrel, no-stub, stale-stub, wrong-form, bad-options and
order. Warnings are stale-order, mixed-align and small-text. Each finding gives
the offending numbers and a fix.

# EXIT STATUS

0 if every file passes, 1 if one has an error, and 2 on misuse, if a file is
unreadable, or if there was no file to judge.

# SEE ALSO

*hugealign*(7), *hugealign-flags*(1), *hugealign-patch*(1)
