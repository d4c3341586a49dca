hugealign-run(1)

# NAME

hugealign-run - run an unmodified program on huge pages

# SYNOPSIS

*hugealign-run* [_OPTION_]... [*--*] _COMMAND_ [_ARG_]...

# DESCRIPTION

This program, the _launcher_, starts _COMMAND_ with its heap, its shared memory
or its code on huge pages, without changing any of its files. The same applies
to its child processes. The process id, signals, file descriptors and exit
status are the command's own.

The heap, shared memory and code are the three _parts_. If you name none of
them, the launcher takes the heap, where most of the gain is. So these two
commands are the same:

	hugealign-run make -j8++
hugealign -- make -j8

If you name any part, by a flag or in *--options*, you get only the parts that
you name. *hugealign-bench*(1) finds out which ones help your program.

Before it starts the command, the launcher makes a _plan_, which *--dry-run*
prints. If it cannot deliver a part, it writes the cause in one line on stderr,
and runs the command anyway. With *HUGEALIGN=log*, the command reports at its
exit how much of its heap was on huge pages.

The _stub_ is the part of hugealign that puts a program's code on huge pages
from inside the process. A _window_ is an aligned address range of the size of a
huge page that holds code. *hugealign*(7) describes both.

# OPTIONS

*--heap*[*=malloc*]
	Put large private memory on huge pages, whichever allocator it comes from.
	See *hugealign-heap*(7).

	With *=malloc*, nothing is preloaded, and the launcher only sets the tunable
	glibc.malloc.hugetlb=1. That needs glibc 2.35, and works in static programs
	too. It covers only the main thread's malloc. glibc never clears its
	MADV\_HUGEPAGE, so khugepaged may refill memory that the program has freed.

*--shared*
	Put large shared memory on huge pages, such as PostgreSQL's buffers. See
	*hugealign-heap*(7).

*--code* _WAY_
	Put code on huge pages, by *tmpfs* or by *preload*. Each has a section below.
	*none* leaves the code alone, and a stub in the program then works as it
	would without the launcher.

*--tmpfs*
	The same as *--code=tmpfs*.

*--with* _FILE_
	With *--tmpfs*, also put the code of _FILE_ and its libraries on the tmpfs.
	Use it for a program that _COMMAND_ starts, or a library that it opens with
	dlopen. If there is no such file, _FILE_ is looked for in *PATH*. May be
	repeated.

*--user* _NAME_
	As root, run _COMMAND_ as this user. See *AS ANOTHER USER*.

*--options* _STRING_
	Use these runtime options in place of those in *HUGEALIGN*. See *RUNTIME
	OPTIONS*. May be repeated.

*--dry-run*
	Print the plan, and run nothing. For each file it shows the size, the share of
	its code that would be huge with and without *widen*, and the cause if it is
	left out. With *preload*, the shares are for the worst address that the loader
	may pick.

*--format* _FORMAT_
	*text* or *json*, for *--dry-run*.

# CODE FROM A PRIVATE TMPFS

With *--tmpfs* the launcher _stages_ the large files: it enters a new mount
namespace, writes a realigned copy of each file to a tmpfs with huge pages, and
bind-mounts that copy over the original. This works from Linux 5.10 on, on any
filesystem, and for static programs too. Nothing on disk changes. The memory is
freed when the last process ends, even after *kill -9*.

It stages the command's file, or the interpreter of a script, and the libraries
that the loader finds for it. A file must have at least one whole window of
code. No library is preloaded unless you ask for *widen*, *copy* or *hugetlb*.

Staging takes about as long as *cp*, and as much memory as the files' size. All
children share the copies. So start one launcher around a whole job, and not one
for each short process.

Mounts do not propagate out of the namespace. Later mounts of the host propagate
into it where the host's mounts are shared, as they are under systemd.

## What a staged file looks like

The command sees a different file at the same path. It has the original's mode
and modification time. If root stages it, it also has the original's owner, ACL
and SELinux label. But:

- It cannot be written, replaced or removed. Never stage a file that the command
  builds or upgrades.
- Its size and contents differ. To *ccache*, a staged compiler is a different
  compiler, and *cp* copies the realigned contents.
- It is a different inode, on a different filesystem. *ln* fails, and *flock*
  does not exclude a process outside that locks the original.

## Upgrades

An upgrade from outside the namespace succeeds, and running processes continue.
Restart them afterwards, for these reasons:

- If the new file is renamed into place, as package managers do, later children
  run the new code on small pages. The kernel then shows the path of the old
  code as _/_. A process that first looks up its own path after the upgrade gets
  that wrong path. The first *dlopen* that uses *$ORIGIN* may do that.
- If the file is overwritten, as *cp* does, later children still run the old
  code.

One idle process, *hugealign-watch*, runs until the last user of the copies ends.
After either kind of upgrade it writes a line to the system log and deletes the
old copy, which makes needrestart flag the process. It has no capabilities, and
none of the command's arguments or file descriptors. It is not started if the
launcher is process 1 or a subreaper.

## As an ordinary user

Only root may mount. For any other user, *--tmpfs* therefore runs the command in
a user namespace, and says so on stderr. The command gains no capability there.
But the namespace maps only that one user and group, and shows all others as
_nobody_:

- A server sees every other local user connect as _nobody_. PostgreSQL's peer
  authentication then admits all of them to a role of that name, and none to
  their own.
- Root's files appear to belong to nobody. A server refuses a key file that root
  owns, and *ssh* refuses its configuration.
- *fakeroot* fails, and so do package builds.
- A file cannot be given to another of the user's groups, so *sed -i* changes a
  file's group.
- *sudo* and other setuid programs do not work.
- Root cannot attach with *jcmd*.
- A staged file appears to belong to the user.

So do not run a server or a package build like this. Use *hugealign-service*(1),
or start the launcher as root with *--user*. *--heap* and *--shared* never put
the command in a namespace.

# CODE BY A PRELOADED LIBRARY

With *--code=preload*, a library runs the stub on the program, on its libraries,
on those that it opens later, and in its children. That needs no namespace. The
default methods are file,copy here. Few files are aligned for *file*, so the
result is usually a private copy of the code at each start, which can cost more
than it gains.

*dlopen* is not interposed, so its search is unchanged. The library learns of a
new object by defining *\_\_gmon\_start\_\_*, which glibc's start files call in
each object.

- A PIE, as distributions build it, loads at an unaligned address. Only windows
  that lie wholly inside its code can then be huge, and only as a copy.
- Libraries that are opened later stay on small pages under musl, in a namespace
  of *dlmopen*, and in a program built with *-pg*.

To do without the launcher, set *HUGEALIGN* to the runtime options, and
*LD\_PRELOAD* to the path that this prints:

	hugealign-run --code=preload printenv LD\_PRELOAD

# ENVIRONMENT

The launcher appends to the variables below, and keeps what they held. So a
launcher that runs under another adds to what the first one set up.

*LD\_PRELOAD*
	On x86-64 the path of our library contains ${PLATFORM}, which the loader
	expands. A 32-bit child thereby loads an empty library, and prints no error.
	A 32-bit Arm or x32 child does print one, and runs on.

	If a script overwrites this variable, our library is lost. If it sets the
	variable only where it is unset, as many container images do for jemalloc,
	the script's library is lost. Start *hugealign* in the last line of such a
	script, or pass it as the script's arguments. The launcher warns if _COMMAND_
	itself is such a script. It cannot see one that is started later.

*ASAN\_OPTIONS*
	AddressSanitizer's shared runtime refuses to start after a preloaded library,
	unless it has the option verify\_asan\_link\_order=0. Our libraries give it
	that through *\_\_asan\_default\_options*. The launcher adds it to this
	variable only if that is set already, or if _COMMAND_ itself links that
	runtime, since test harnesses omit their own defaults where it is set.

	A child that defines *\_\_asan\_default\_options* overrides ours, and stops
	with ASan's message about the library order. Add the option to that function
	or to the variable.

*GLIBC\_TUNABLES*
	Only for *--heap=malloc*.

*HUGEALIGN\_RUN\_DATA*
	The settings for the heap and shared memory. See *hugealign-heap*(7).

# AS ANOTHER USER

With *--user*, root changes to that user before it searches for or reads any
file. It keeps only CAP\_SYS\_ADMIN, to mount, and CAP\_CHOWN, to give a copy its
owner, and drops both before the command starts. No user namespace is made, and
no process of root is left.

The command gets the user's own groups, *HOME*, *USER* and *LOGNAME*, and no
capabilities. If the launcher was started with ambient capabilities, additional
groups or a different *HOME*, it warns that these are not passed on.

# RUNTIME OPTIONS

*hugealign*(7) lists the runtime options. They come from *--options*, or else
from *HUGEALIGN*. These also affect the launcher:

*heap*, *shared*
	The same as *--heap* and *--shared*. *no-heap* and *no-shared* override those
	flags, and the default.

*pack*, *spare*=_SIZE_
	Are passed to the library for the heap. *pack* implies *--heap*.

*file*, *copy*, *hugetlb*, *widen*, *libs*, *hot*
	These ask for huge code. Without *--code* or *--tmpfs*, they
	mean *--code=preload*.

*off*
	As *--code=none*, but also switches off any stub. The heap and shared memory
	are still made huge if you name them.

*require*
	Exit with 125, and do not run the command, unless the plan delivers every
	part that was asked for. Code is delivered if the program gets huge pages or,
	where the program is too small, its libraries do. With *--tmpfs*, no large or
	named file may be left out. For the heap and shared memory, it means that the
	command will load our library.

	This option does not apply to children, except that a static program with a
	stub of its own passes it on.

*log*
	Report on each part, also where it works.

# CAUSES

A cause is the name under which the launcher reports a failure. These concern one
file:

*too-small*
	It has too little code for a huge page. That alone is no failure.

*needs-widen*
	Each of its windows also holds read-only data, as in Debian's Python and
	PHP. The message says what *widen* would give.

*unreadable*
	It is missing, is no ELF file, or this user may not read it.

*privileged-file*, *noexec*, *signed*
	The file is setuid or has capabilities, is on a noexec mount, or has
	fs-verity or an IMA signature. A copy would bypass the noexec mount, or lose
	the privileges or the signature.

*not-realigned*
	It cannot be realigned, perhaps because data is appended to its ELF contents.
	It is staged unchanged if that gives huge pages, and is otherwise left out.

*file-size-limit*
	The copy would exceed *ulimit -f*.

*copy-failed*
	The copy could not be written or mounted. The message says why.

*upgraded*
	It changed while it was being copied.

*libraries-unknown*
	Its loader cannot list its libraries. Name them with *--with*.

These concern the command:

*no-large-file*
	Neither it nor any of its libraries has enough code.

*static*, *setuid*, *other-architecture*
	No library of ours can be preloaded into it. Its children still get one. For
	its heap, use *hugealign-collapse*(1).

*manual-stub*
	No library can be preloaded into it, and its own stub waits for the program
	to call it.

*privileged*
	It is setuid or has capabilities, which have no effect in a user namespace.

*musl*
	It uses musl, whose malloc makes no call that a library can intercept. Use
	*hugealign-collapse*(1).

*tunable-idle*
	This glibc lacks the tunable, or ignores it because transparent huge pages
	are set to *always*.

These concern the machine:

*thp-missing*, *thp-never*, *thp-disabled*
	The kernel has no transparent huge pages, they are set to *never*, or a
	parent process turned them off. The option *force* overrides *never* for code
	and shared memory.

*shmem-deny*
	*shmem\_enabled* is *deny*, so no tmpfs gets huge pages.

*no-free-huge-page*
	Memory is short or fragmented.

*memory-short*
	The copies would take over half of the machine's available memory, or of what
	the cgroup has left below its *memory.max* or *memory.high*.

*namespace-denied*
	A setting, a security module or the lack of CAP\_SYS\_ADMIN forbids the
	mounts, as on Ubuntu and in most containers. The remedy names which.

*seccomp*
	A seccomp filter forbids them.

*process-limit*, *descriptor-limit*
	The launcher cannot start a helper process, or open another file.

*library-missing*, *library-path*
	A library of hugealign cannot be read, or is at a path with a colon or a
	space, which *LD\_PRELOAD* cannot name.

*unknown*
	None of these fits. Ask *hugealign-doctor*(1).

# JSON

*schema*
	1.

*command*, *program*
	The file that would be run, and the ELF file that it resolves to. They differ
	for a script or a symbolic link.

*user\_namespace*
	Whether the command would be put in one.

*code*, *heap*, *shared*
	The three parts. Each has *delivered*, and *way*: tmpfs or preload for code,
	all or malloc for the heap, all for shared memory, or *none* if the part was
	not asked for. Each also has *cause*, *message* and *remedy*, which may be
	null, and the *path* of the file that the cause is about.

*files*
	Each has *path*, *size*, *code\_bytes*, *coverage* and *widened\_coverage*
	from 0 to 1, *chosen*, and the same keys for a cause as a part has.

*notes*
	Lines of text: what else the launcher would say.

# EXIT STATUS

That of _COMMAND_. 125 on misuse or if *require* is not met, 126 if _COMMAND_
cannot be run, and 127 if it is not found.

# SEE ALSO

*hugealign*(1), *hugealign-collapse*(1), *hugealign-service*(1),
*hugealign-status*(1), *hugealign*(7), *hugealign-heap*(7)
