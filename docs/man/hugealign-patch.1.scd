hugealign-patch(1)

# NAME

hugealign-patch - realign a finished binary and embed the huge page stub

# SYNOPSIS

*hugealign-patch* [_OPTION_]... _FILE_ (*-o* _OUTPUT_ | *--in-place* | *--dry-run*)

# DESCRIPTION

Rewrites an x86-64 or aarch64 program or shared library so that its code goes on
huge pages, without a relink. No address of code or data changes, and the output
needs nothing from hugealign to run. The patcher adds the _stub_, which asks the
kernel for huge pages at startup. A file that has a stub keeps it, and only its
options change.

	hugealign-patch --widen /usr/bin/git -o git

If _FILE_ has no slash and is not in the current directory, it is looked for in
*PATH*. *--in-place* does not search, so that a typing mistake cannot rewrite a
program of the system.

The report gives the _coverage_, the share of the code that can be on huge
pages, before and after, both for any method and for the default method, *file*.
The figure for "before" is only what the layout allowed, since a file without a
stub asks for no huge pages. The report also says how much coverage *--widen*
would add and how much data it would make executable, which earlier options the
new ones drop, and which *hugealign-check* command checks the result.
*hugealign*(7) defines these terms.

The output is read back and compared with the input before it is renamed into
place. So a running program keeps the old file, and a failure leaves that intact.
The output gets the input's owner, mode and extended attributes. It is
reproducible, and survives strip, llvm-strip, eu-strip, objcopy and patchelf.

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

# WHAT CHANGES

- Segments move in the file until offset and address agree modulo the huge page
  size, and all get that p\_align. Code from bfd and gold agrees already, and
  stays.
- If code moves, the file gets a new build id. Under the old one, perf would read
  its cached original and name the wrong functions. The report then has a
  command that gives a separate debug file the new id.
- The end of the code is padded to a huge page boundary if the addresses after
  it are free.
- The stub goes into a new segment above the .bss. It becomes the entry point of
  a program, or the DT\_INIT of a library, and then jumps to the old one. A hole of
  about 4 MiB lies in front of it, which keeps libunwind 1.8 working and takes no
  disk space.
- The program header table grows in place. The sections right after it move to
  the new segment: .interp, standard notes, or a table of the dynamic linker. No
  other address changes.
- Where the table cannot grow, an entry that is not needed is reused. Failing
  that, the table itself moves to the new segment, and the report says so. Strip
  such a file before you patch it, never after.

# WHAT IS REFUSED

A refusal names a command of *hugealign-run*(1) if there is one that works for
that file.

A file with data appended
	The program may look for that data by its offset. Patch before appending.

A file without section headers
	The patcher cannot tell what may move. *--no-stub* and changing options still
	work.

A file with an IMA signature or fs-verity
	The signature would no longer match. Sign afterwards, or use *--force*.

A library with neither DT\_INIT nor an unused dynamic entry
	Nothing could start the stub. Realign it with *--no-stub*, and give the program
	the option *libs*.

A musl library on aarch64
	musl does not call DT\_INIT there. Give the program the option *libs*.

The options heap, shared and pack
	Only a link can add their code, so they are accepted only for a file that has
	it. For any other file, use *hugealign-run*(1).

An option that the file's stub does not know
	A stub from an earlier release stays as it is, and would complain at each
	start. Link or patch the original again.

The dynamic loader is refused too, and so are headers that contradict each other.

# JSON

*schema*
	Is 1.

*input*, *output*, *backup*, *dry\_run*
	The paths, with null for no backup, and whether nothing was written.

*coverage\_before*, *coverage\_after*
	From 0 to 1, by any method.

*file\_coverage\_before*, *file\_coverage\_after*
	The same, by the method file alone.

*widen\_coverage*, *widen\_exposed\_bytes*
	The coverage with widen, and the read-only data that it makes executable.

*size\_before*, *size\_after*
	Of the file, in bytes.

*build\_id\_before*, *build\_id\_after*
	In hex, or null.

*stub*
	One of embedded, kept, mended and none. Mended means that the stub was
	repaired after another rewriter had shifted the file's addresses.

*options*, *dropped\_options*
	The built-in options of the output, and those of the input that it no longer
	has.

*headers\_moved*
	Whether the program header table had to move.

*check\_command*, *debug\_file\_command*
	The hugealign-check command for the output, and the command for a separate
	debug file or null.

# LIMITS

The limits of *hugealign-check*(1) apply. A file may have 65,020 sections, and
may grow by 32 huge pages.

- Patch last. A rewriter that shifts all addresses, such as LIEF, leaves a stub
  that does nothing. The rule stale-stub fails that file, and patching it again
  repairs it.
- patchelf may move the code of a program that is not a PIE to another file
  offset. Only a copy can then make it huge, so run patchelf first.
- A program that writes a copy of itself with a larger last segment, as
  bun build --compile does, overwrites the stub's segment in that copy. Use
  *hugealign-run --tmpfs* for it, or patch with *--no-stub*.
- With the option *libs*, an embedded stub skips another library whose program
  headers have moved, and *log* says so. Patch that library too.
- In a static program the build id may move out of the first page, and so out of
  core dumps.

# EXIT STATUS

0 on success, and 2 on misuse or if the file is refused. The input is then
untouched.

# SEE ALSO

*hugealign*(7), *hugealign-check*(1), *hugealign-run*(1)
