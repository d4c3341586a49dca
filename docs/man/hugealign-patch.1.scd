hugealign-patch(1)

# NAME

hugealign-patch - realign a finished binary and embed the huge page stub

# SYNOPSIS

*hugealign-patch* [_OPTION_]... _FILE_ (*-o* _OUTPUT_ | *--in-place* | *--dry-run*)

# DESCRIPTION

Rewrites an x86-64 or aarch64 program or shared library so that its code goes on
huge pages, without a relink. No address of code or data changes, and the output
needs nothing from hugealign to run. A file that has a stub keeps it, and only
its options change.

The output is verified against the input before it is renamed into place. It
gets the input's owner, mode and extended attributes.

# OPTIONS

*-o*, *--output* _OUTPUT_
	Write the result here.

*--in-place*
	Replace _FILE_, or the file that it is a symbolic link to.

*--backup*
	With *--in-place*, keep the original as _FILE_.orig, to roll back by renaming.
	An earlier backup is never replaced.

*-n*, *--dry-run*
	Report the result, and write nothing.

*--options* _STRING_
	Set the stub's built-in options, at most 255 bytes. See *hugealign*(7).

*--widen*
	Add the option *widen*, which lets read-only data share a huge page with
	code, and so become executable.

*--no-stub*
	Only realign.

*--keep-build-id*
	Keep the build id even if code moves in the file. A profiler that has the
	original in its cache then names the wrong functions.

*--page-size* _SIZE_
	Align for this huge page size.

*--force*
	Patch a file that has an IMA signature or fs-verity. The output has neither.

*--format* _FORMAT_
	*text* or *json*.

# EXIT STATUS

0 on success, and 2 on misuse or if the file is refused. The input is then
untouched.

# SEE ALSO

*hugealign*(7), *hugealign-check*(1)
