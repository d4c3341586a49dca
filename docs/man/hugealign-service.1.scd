hugealign-service(1)

# NAME

hugealign-service - put a systemd service on huge pages

# SYNOPSIS

*hugealign-service enable* [_OPTION_]... _UNIT_++
*hugealign-service disable* [*--print*] (_UNIT_ | *--all*)++
*hugealign-service check* _UNIT_++
*hugealign-service list*

# DESCRIPTION

```
hugealign-service enable redis-server
hugealign-service check redis-server
```

With no options, *enable* runs *hugealign-collapse*(1) beside the service, now
and whenever it starts. That moves the _dense_ parts of its heap, those that are
nearly all resident, to huge pages from outside. The service is not restarted,
and its namespaces, files, environment and system calls stay as they are. It
needs Linux 6.1.

Most code and shared memory cannot be collapsed from outside. The options for
those, *--tmpfs* and *--shared*, add bind mounts and a preloaded library to the
service. That needs a restart, and does not suit every service: see *REFUSALS*.

```
hugealign-service enable --tmpfs --heap --shared postgresql@15-main
systemctl restart postgresql@15-main
```

_UNIT_ is a system service, named as for *systemctl*(1). A template, such as
postgresql@, stands for each of its instances that is not enabled by itself.

*enable*
	Write two unit files, and have systemd read them. One is a drop-in for the
	service. The other is its _companion_, a helper unit that systemd starts,
	restarts and stops with the service. *enable* never restarts the service. It
	prints the command for that if one is needed, or else which further options
	could help. To change the settings, run it again.

*disable*
	Remove all that *enable* has written or caused. A running service keeps its
	huge pages. Removing the package disables every service.

*check*
	Show what the page tables of the running service have on huge pages, as
	*hugealign-status*(1) measures it. Exit with 1 if something that was enabled is
	missing, and say why. Memory that is absent, sparse or too small for a huge
	page is not missing. This needs root.

*list*
	Print each enabled service with its settings.

# OPTIONS

The three _parts_ are the heap, shared memory and code. If you name none,
*enable* puts the heap on huge pages. Otherwise you get only the parts that you
name. *--with* implies code, and so does a runtime option that concerns code.

*--heap*
	Collapse the heap from outside. Code and shared memory are collapsed too,
	where they are aligned already. On a kernel before 6.1, a service that gets
	bind mounts for another part gets the library of *hugealign-heap*(7) instead.

*--shared*
	Preload a library that puts large shared memory on huge pages.

*--code* _MODE_
	*tmpfs* runs the service from copies of its large files, on a tmpfs with huge
	pages, each bind-mounted over its original. This is called staging. *preload*
	loads the stub of *hugealign*(7) into each process. *none* leaves the code
	alone. See *hugealign-run*(1).

	The files are those that the running service has mapped, and that have enough
	code for a huge page. For a stopped service only the program of ExecStart=, or
	that script's interpreter, and their libraries are known. So enable a service
	while it runs, or use *--with*.

*--tmpfs*
	The same as *--code=tmpfs*.

*--with* _FILE_
	Also the code of _FILE_ and of its libraries. May be repeated.

*--options* _STRING_
	Runtime options: see *hugealign*(7). *pack* preloads the library of
	*hugealign-heap*(7), so that Node's heap lies together and can be collapsed.
	*require* is refused, since the service must always start, and so is *off*.
	Options for the stub are passed in *HUGEALIGN*, so a command that clears the
	environment loses *widen* and the methods.

*--force*
	Enable the service in spite of *REFUSALS*.

*--all*
	Disable every service. This also works where systemd is not running.

*--print*
	Change nothing. For *enable*, print each file after a comment with its path.
	systemd must be running. It needs no root, but only root can read most running
	services. Whoever installs the files must then run systemctl daemon-reload.

*--format* _FORMAT_
	*text* or *json*.

*--user*
	Refused. User units are not supported, because the companion must run as root.

# REFUSALS

*enable* reads the unit first, and exits with 2 and the reason if it could do
harm. Some refusals apply only with bind mounts, which huge code and every
preloaded library need. *--force* overrides these:

- A job (Type=oneshot, or started by a timer), or a service with an instance for
  each connection (Accept=yes). Each run would start a companion, and be over
  before it gains.
- With bind mounts: a service that may start logins, jobs or containers, which
  would inherit the mounts. That is one with KillMode=process or none, PAMName=,
  UtmpIdentifier= or Delegate=, such as ssh, cron or docker.
- With bind mounts: a service that may mount filesystems, and has no mount
  namespace yet. systemd would give each of its commands a mount namespace of
  its own, so no other process would see what it mounts. This applies to a
  service with ExecCondition=, ExecStartPre= or ExecStartPost=, to one with a
  process that holds *CAP_SYS_ADMIN*, and to a stopped one that would start with
  that capability.
- When preloading: a service whose SystemCallFilter= forbids a call that our
  libraries make. The filter is read again at each start.

These cannot be overridden:

- A unit that only groups others, such as Debian's postgresql. The message names
  the real ones.
- A transient unit. Use *hugealign-collapse --watch --cgroup*.
- With bind mounts: a service with RootDirectory=, RootImage= or RootMStack=.
  Put *hugealign-run*(1) in front of its command.

# HOW IT WORKS

The companion runs hugealign-service *prepare*, which is an internal command,
and then *hugealign-collapse --watch* on the service's cgroup. Its messages
appear in journalctl -u _UNIT_.

If the service gets bind mounts, the companion starts before it, and stages the
files anew each time, outside the service's sandbox. The drop-in has systemd
bind-mount the copies over their originals, read-only, and for this service
only.

To preload a library, the drop-in mounts a list over _/etc/ld.so.preload_, with
that library after whatever the machine lists there. Unlike *LD_PRELOAD*, this
reaches a server whose start script clears the environment, as pg_ctlcluster
does. A bind mount needs an existing file as its mount point, so the companion
creates an empty _/etc/ld.so.preload_ if there is none. The last *disable*
removes it if it is still empty. A scanner for rootkits may report that file.

Each mount is optional. If preparing fails, or hugealign's files are gone, the
service starts on small pages, and its journal says why.

The companion then leaves an idle process with no capabilities, hugealign-watch.
When an original is upgraded, it deletes the copy, which makes needrestart flag the
service. The copies are also deleted if the companion alone is stopped or restarted.

Root reads and mounts only files that nobody else can change: the file and each
folder above it must belong to root, and be writable by root alone. That is
tested again before each start. The only mount that the service can write to is
a tmpfs for its shared memory, which starts empty. Other services and users
cannot reach that, and root never reads it. It allows execution, as a JIT needs,
except under MemoryDenyWriteExecute=. Under NoExecPaths= there is no such tmpfs,
and shared memory becomes huge by collapsing: see *hugealign-heap*(7).

# LIMITS

A program can turn THP off for itself, and is obeyed. Redis does so where THP is
set to always, unless its configuration says disable-thp no. MariaDB does so once
it has started, so its heap stays small.

For a service that gets bind mounts:

- The copies take their size in memory while the service runs. That is charged to
  the companion, and not to the service's MemoryMax=.
- A file that an upgrade moves to another path is no longer staged. Enable the
  service again. A path with a double quote cannot be staged.
- Every program of the service loads the library, and the loader warns in one that
  cannot: a 32-bit program, or one whose sandbox or AppArmor profile denies it. A
  program that is built with AddressSanitizer needs
  ASAN_OPTIONS=verify_asan_link_order=0. Static programs and those of musl do not
  load it, nor does a service whose name has a colon.

It is tested with systemd 252, and not under SELinux.

# CAUSES

*check* gives one of these for each thing that is missing.

*not-enabled*, *not-running*
	There is nothing to check.

*not-watched*
	No *hugealign-collapse* runs beside the service.

*not-collapsed*
	Most of the dense heap is still small. *hugealign-collapse* waits until a
	process is 10 seconds old, and can take minutes for each gigabyte of a busy
	one.

*memory-limit*, *cgroup-hidden*
	The service is not collapsed, for a reason that *hugealign-collapse*(1)
	explains.

*thp-never*
	THP is set to never on this machine.

*thp-disabled*
	The service has turned THP off for itself, and for that reason has more
	memory on small pages than on huge pages.

*not-restarted*
	The service was started before its drop-in was written.

*not-prepared*
	The companion has failed, or has left this out. See the journal.

*companion-stopped*
	The companion was stopped or restarted alone, which deleted the copy that the
	service runs.

*upgraded*
	The service runs code from before an upgrade.

*unused*
	It runs none of the files that were enabled.

*not-loaded*
	None of its processes has loaded the library.

*small-pages*
	The mounts and the library are in place. Yet some code that could be huge is
	on small pages, or most of the shared memory that could be huge is.

# JSON

Each report has *schema*, which is 1.

For *enable* and *disable*: *unit*, which is null with --all; *files*, each with
*path* and *text*, which is null for a file that is removed; and *restart*, the
command that makes the change take effect, or null if none is needed.

For *check*: *ok*, and *findings*. Each has *unit*; *part*, which is service, code,
heap or shared; *path*, for code; *ok*; *resident_bytes* and *huge_bytes*; and
*cause*, *message* and *remedy*, which are null if all is well. Memory that the
processes share counts once.

For *list*: *units*, each with *unit*, *code*, *heap*, *shared* and *options*.

# FILES

_/etc/systemd/system/UNIT.d/hugealign.conf_
	The drop-in. Its section [X-Hugealign], which systemd ignores, records what was
	enabled: *Version* (1), *Code*, *Heap*, *Shared*, *Force*, *Options*, and a *File*
	for each file. A file of this name without that section is never changed.

_/etc/systemd/system/hugealign-for-UNIT_
	The companion.

_/run/hugealign-for-UNIT/_
	What the companion has prepared, while the service runs.

# EXIT STATUS

0 if all is well. 1 if *check* finds something missing, or *enable* finds nothing
to enable. 2 on misuse, a refusal, or other trouble.

# SEE ALSO

*hugealign*(7), *hugealign-collapse*(1), *hugealign-heap*(7), *hugealign-run*(1),
*hugealign-status*(1), *systemd.exec*(5)
