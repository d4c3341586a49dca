hugealign-run(1)

# NAME

hugealign-run - run an untouched program on huge pages

# SYNOPSIS

*hugealign-run* [_OPTION_]... [*--*] _COMMAND_ [_ARG_]...

# DESCRIPTION

Starts _COMMAND_ with its heap, its shared memory or its code on huge pages, and
changes none of its files. Child processes get the same. The process id,
signals, descriptors and exit status are the command's own.

Most of the gain is in the heap, so begin with this:

	hugealign-run --code=none --heap -- make -j8

That is what *hugealign -- make -j8* does. *hugealign-bench*(1) finds out which
further flags pay for your program.

The launcher first makes a _plan_. For each of code, heap and shared memory, the
plan either delivers what was asked for, or names a cause. The launcher says
each cause in one line on stderr, and runs the command all the same.

It appends to *LD\_PRELOAD*, *ASAN\_OPTIONS* and *GLIBC\_TUNABLES*, and keeps what
they held. So a launcher below another adds to what the first one set up.

# OPTIONS

*--heap*[*=malloc*]
	Put large private memory on huge pages, whoever allocates it. See
	*hugealign-heap*(7). With *=malloc*, nothing is preloaded, and only the
	tunable glibc.malloc.hugetlb is set. That reaches the first thread's
	malloc, from glibc 2.35 on. A static program gets the tunable either way.

*--shared*
	Put large shared memory on huge pages, such as PostgreSQL's buffers. See
	*hugealign-heap*(7).

*--code* _WAY_
	How to treat code. *none* leaves it alone, and a stub that the program has
	works as it would without the launcher. *tmpfs* and *preload* have a
	section each below. The default is *preload*.

*--tmpfs*
	The same as *--code=tmpfs*.

*--with* _FILE_
	Under *--tmpfs*, stage _FILE_ and its libraries too: a program that
	_COMMAND_ starts, or a library that it opens. A name that is no file here
	is looked for in *PATH*. May be repeated.

*--user* _NAME_
	As root, run _COMMAND_ as this user. See *AS ANOTHER USER*.

*--options* _STRING_
	The option words of *hugealign*(7), in place of those in *HUGEALIGN*. See
	*OPTION WORDS*. May be repeated.

*--dry-run*
	Print the plan, and run nothing. It lists each file with its size, the
	share of its code that would be huge with and without *widen*, and why it
	is left out, if it is. Under *preload* the shares are for the worst address
	that the loader may pick.

*--format* _FORMAT_
	*text* or *json*, for *--dry-run*.

# CODE FROM A PRIVATE TMPFS

Under *--tmpfs* the launcher _stages_ the large files. It enters a mount
namespace of its own, writes a realigned copy of each file to a tmpfs with huge
pages, and binds that copy over the original. This works from Linux 5.10 on, on
any filesystem, and for static programs too. Nothing on disk changes, and the
memory goes with the last process, even after *kill -9*.

It stages the command's file, or the interpreter of a script, and the libraries
that the loader finds for it. A file needs at least one whole window of code.
*hugealign*(7) defines windows. The default method is then *file*, and nothing
is preloaded unless *widen* or a method that copies is asked for.

Staging takes about as long as *cp*, and the files' size in memory. All children
share the copies. So start one launcher around a whole job, and not one for each
short process.

No mount goes out of the namespace. Later mounts of the host come in wherever
the host shares them, as systemd does.

## What a staged file looks like

To the command, a staged file is another file at the same path. It keeps the
original's mode and time, and where root stages it, its owner, ACL and SELinux
label. But:

- It cannot be written, replaced or removed. Never stage what the command builds
  or upgrades.
- It has another size and other bytes. *ccache* takes a staged compiler for
  another compiler, and *cp* copies the realigned bytes.
- It is another inode, on another filesystem. *ln* fails, and *flock* does not
  exclude a process outside that locks the original.

## Upgrades

An upgrade from outside succeeds, and running processes go on. Restart them
afterwards, because:

- If the new file is renamed into place, as package managers do, later children
  get the new code, on small pages. The kernel then shows the path of the old
  code as _/_. A process that only now asks where it is, as the first *dlopen*
  by *$ORIGIN* may, gets the wrong answer.
- If the file is overwritten, as by *cp*, later children still run the old code.

One idle process, *hugealign-watch*, stays until the last user of the copies
ends. After either kind of upgrade it writes a line to the system log, and
deletes the old copy, which is what makes needrestart flag the process. It has
no capability, and none of the command's arguments or descriptors. There is none
if the launcher is process 1 or a subreaper.

## As an ordinary user

Only root may mount. So for anyone else, *--tmpfs* puts the command in a user
namespace, and says so. The command gains no capability there. But the namespace
knows only that one user and group, and shows all others as _nobody_:

- A server sees every other local user connect as _nobody_. PostgreSQL's peer
  login then admits all of them to a role of that name, and none to their own.
- Root's files seem to be nobody's. A server refuses a key file that root owns,
  and *ssh* refuses its configuration.
- *fakeroot* fails, and with it the building of packages.
- A file cannot be given to another of the user's groups, so *sed -i* changes a
  file's group.
- *sudo* and other setuid programs do not work.
- Root cannot attach with *jcmd*.
- A staged file shows as the user's own.

So do not run a server or a package build this way. Use *hugealign-service*(1),
or start the launcher as root with *--user*. *--heap* and *--shared* never put
the command in a namespace.

# CODE BY A PRELOADED LIBRARY

Under *preload*, a library treats the program, its libraries, those that it
opens later, and its children. That needs no namespace. But it mostly ends in a
private copy of the code at each start, which can cost more than it gains. If
you name neither a way nor a method, and stderr is a terminal, one line says
when that has happened.

*dlopen* is not interposed, so it searches as before. The library learns of a
new object through *\_\_gmon\_start\_\_*, which glibc's start files call in each
object that they are linked into.

- A PIE as distributions build it loads at a random address. Only the windows in
  its middle can then be huge, and only as a copy.
- Under musl, in a namespace of *dlmopen*, or in a program built with *-pg*,
  libraries that are opened later are not treated.
- A 32-bit child prints a warning that it cannot preload the library.

The launcher can be left out: set *LD\_PRELOAD* to the path that
*hugealign-run printenv LD\_PRELOAD* prints, and *HUGEALIGN* to the words.

# AS ANOTHER USER

With *--user*, root becomes that user before it searches for or reads any file.
It keeps only the capabilities to mount and to give a copy its owner, and drops
those before the command starts. No user namespace is made, and no process of
root is left.

The command gets the user's own groups, *HOME*, *USER* and *LOGNAME*, and no
capability. If the launcher was started with ambient capabilities, further
groups or another *HOME*, it says that these are not passed on.

# OPTION WORDS

These words mean something to the launcher itself:

*require*
	Exit with 125, and do not run the command, unless every part that was asked
	for is delivered. Code is delivered if the program gets huge pages, or where
	that is too small, its libraries do. Under *--tmpfs*, no large or named file
	may be left out. Children are not bound, with one exception: a static
	program that has a stub of its own hands the word down.

*log*
	Report on all three parts, also where they work.

*off*
	As *--code=none*, but also switch off any stub. *--heap* and *--shared*
	still hold.

*heap*
	As *--heap*.

A word is left out, with a line that says so, if the stub in the program or in
one of its libraries is too old to know it.

# CAUSES

Of one file:

*too-small*
	It has too little code for a huge page. That alone is no failure.

*needs-widen*
	Each of its windows also holds read-only data, as in Debian's Python and
	PHP. The message says what *widen* would give.

*unreadable*
	It is missing, is no ELF file, or this user may not read it.

*privileged-file*, *noexec*, *signed*
	A copy could do more than the original, or would lack something. The file
	is setuid or has capabilities, is on a noexec mount, or has fs-verity or an
	IMA signature.

*not-realigned*
	It cannot be rewritten, perhaps because a payload follows its ELF contents.
	It is staged as it is where that gives huge pages, and else left out.

*file-size-limit*
	The copy would exceed *ulimit -f*.

*copy-failed*
	The copy could not be written or mounted. The message says why.

*upgraded*
	It changed while it was being copied.

*libraries-unknown*
	Its loader cannot list its libraries. Name them with *--with*.

Of the command:

*no-large-file*
	Neither it nor any of its libraries has enough code.

*static*, *setuid*, *other-architecture*
	No library of ours can be preloaded into it. Its children still get one.

*manual-stub*
	The same, and its own stub waits for the program to call it.

*privileged*
	It is setuid or has capabilities, which a user namespace would take away.

*musl*
	Its malloc cannot be reached.

*tunable-idle*
	This glibc lacks the tunable, or ignores it because transparent huge pages
	are set to *always*.

Of the machine:

*thp-missing*, *thp-never*, *thp-disabled*
	The kernel has no transparent huge pages, they are set to *never*, or a
	parent process turned them off. The word *force* overrides *never* for code
	and shared memory.

*shmem-deny*
	*shmem\_enabled* is *deny*, so no tmpfs gets huge pages.

*no-free-huge-page*
	Memory is short or fragmented.

*memory-short*
	The copies would take over half of what the machine has to spare, or the
	cgroup below its *memory.max* or *memory.high*.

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
	The file that would be run, and the ELF file behind it. They differ for a
	script or a symbolic link.

*user\_namespace*
	Whether the command would be put in one.

*code*, *heap*, *shared*
	The three parts. Each has *way*, which is *none* if it was not asked for,
	and *delivered*. Each also has *cause*, *message* and *remedy*, which may
	be null, and the *path* of the file that the cause is about.

*files*
	Each has *path*, *size*, *code\_bytes*, *coverage* and *widened\_coverage*
	from 0 to 1, *chosen*, and a cause as a part has.

*notes*
	Lines of text: what else the launcher would say.

# EXIT STATUS

That of _COMMAND_. 125 on misuse or if *require* is not met, 126 if _COMMAND_
cannot be run, and 127 if it is not found.

# SEE ALSO

*hugealign*(1), *hugealign-service*(1), *hugealign-status*(1), *hugealign*(7),
*hugealign-heap*(7)
