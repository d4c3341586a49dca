hugealign-service(1)

# NAME

hugealign-service - put a systemd service on huge pages

# SYNOPSIS

*hugealign-service enable* [_OPTION_]... _UNIT_++
*hugealign-service disable* [*--print*] _UNIT_++
*hugealign-service check* _UNIT_

# DESCRIPTION

Puts the code, the heap and the shared memory of a service on huge pages. The
service keeps its command, user, environment and sandbox.

```
hugealign-service enable postgresql@15-main
systemctl restart postgresql@15-main
hugealign-service check postgresql@15-main
```

_UNIT_ is a service of the system, named as for *systemctl*(1). A template, such
as postgresql@, stands for each of its instances that is not enabled by itself.

*enable*
	Write two files, and have systemd read them. It does not restart the
	service, and prints the command that does. To change the settings, run it
	again.

	It takes the service's programs and libraries from the running processes, and
	keeps those with enough code for a huge page. Of a stopped service it knows
	only the program of ExecStart=, or that script's interpreter, and their
	libraries. So enable a service while it runs, or use *--with*.

*disable*
	Remove all that *enable* has written or caused. A running service keeps its
	huge pages until it stops.

*check*
	Show what the page tables of the running service have on huge pages. Exit with
	1 if it lacks something that was enabled, and say why. Memory that is absent
	or too small for a huge page is not lacking. This takes root.

# OPTIONS

With none of the first four, *enable* treats code, heap and shared memory. Else
it treats the code as *--code* says, and only the other memory that is named.

*--code* _MODE_
	*tmpfs*, the default, stages the large files: the service runs from copies
	that are on a tmpfs with huge pages, each at the path of its original.
	*preload* loads the stub into each process. *none* leaves the code alone. See
	*hugealign-run*(1).

*--tmpfs*
	The same as *--code=tmpfs*.

*--heap*
	Treat the heap. That takes more memory: see *hugealign-heap*(7).

*--shared*
	Treat large shared memory.

*--with* _FILE_
	Treat the code of _FILE_ and of its libraries too. May be repeated.

*--options* _STRING_
	The stub's options, such as *widen*. See *hugealign*(7). *require* is refused,
	since the service must always start, and so is *off*. Options that concern the
	stub itself travel in *HUGEALIGN*, so a command that clears the environment
	loses *widen* and the methods.

*--print*
	Change nothing. For *enable*, print each file behind a comment with its path.
	It asks systemd about the unit, so that must be running. It needs no root, but
	only root can read most running services. Whoever installs the files must then
	run systemctl daemon-reload.

*--format* _FORMAT_
	*text* or *json*.

*--user*
	Refused, since only the system's services can have binds of root's.

# HOW IT WORKS

The service gets a drop-in, and a companion: a second unit that systemd starts
before the service, and restarts and stops with it. The companion runs
hugealign-service *prepare*, which is for it alone. That stages the files anew,
outside the service's sandbox. The drop-in has systemd bind the copies over their
originals, read-only, and for this service only.

Heap and shared memory take a preloaded library. The drop-in binds a list over
_/etc/ld.so.preload_, again for this service only, with that library behind
whatever the machine lists there. So it reaches a server whose starter clears the
environment, as pg_ctlcluster does. A bind needs a file to cover, so the companion
creates an empty _/etc/ld.so.preload_ if there is none. The last *disable* removes
it if it is still empty. A scanner for rootkits may remark on that file.

Each bind is optional. If preparing fails, or hugealign has been removed, the
service starts on small pages, and journalctl -u _UNIT_ says why.

The companion leaves one idle process with no capabilities, hugealign-watch. When
an original is upgraded, it deletes the copy, which makes needrestart flag the
service. The copies are deleted too if the companion alone is stopped or restarted.

Root reads and binds only files that nobody else can change: the file and each
folder above it must belong to root, and be writable by root alone. That is tested
again before each start. The one place that the service can write is an empty
noexec tmpfs for its shared memory. Other services and users cannot reach it, and
root never reads it.

# LIMITS

- The service has a mount namespace, as with most of systemd's sandbox settings.
  What it mounts does not show outside of it.
- The copies take their size in memory while the service runs. That counts for the
  companion, and not against the service's MemoryMax=.
- A file that is upgraded to another path is no longer treated. Enable the service
  again.
- Every program of the service loads the library, and the loader warns in one that
  cannot: a 32-bit program, or one that a sandbox or AppArmor denies it. A program
  that is built with AddressSanitizer needs
  ASAN_OPTIONS=verify_asan_link_order=0. Static programs and those of musl do not
  load it, nor does a service whose name has a colon.
- A program can switch huge pages off for itself, and is obeyed. Redis does where
  they are set to always, unless its configuration says disable-thp no. MariaDB
  does once it has started, so only the memory that it has used until then is
  huge.
- A user's unit, a transient unit, and one with RootDirectory= or RootImage= are
  refused. Put *hugealign-run*(1) in front of its command, with *--code=none* or
  *--code=preload*.
- It is tested with systemd 252, and not under SELinux or AppArmor.

# CAUSES

*check* gives one of these for each thing that is lacking.

*not-enabled*, *not-running*
	There is nothing to check.

*not-restarted*
	The service is older than its drop-in.

*not-prepared*
	The companion has failed, left this out, or been stopped. See the journal.

*upgraded*
	The service runs code from before an upgrade.

*unused*
	It runs none of the files that were enabled.

*not-loaded*
	None of its processes has loaded the library.

*thp-disabled*
	It has switched transparent huge pages off for itself, and more is small for
	that reason than is huge.

*small-pages*
	All is in place, and yet a window of code is on small pages, or most of the
	other memory that could be huge.

# JSON

Each report has *schema*, which is 1.

For *enable* and *disable*: *unit*; *files*, each with *path* and *text*, which is
null for a file that is removed; and *restart*, the command that makes the change
take effect, or null if the service is not running.

For *check*: *ok*, and *findings*. Each has *unit*; *part*, which is service, code,
heap or shared; *path*, for code; *ok*; *resident_bytes* and *huge_bytes*; and
*cause*, *message* and *remedy*, which are null if all is well. Memory that the
processes share counts once.

# FILES

_/etc/systemd/system/UNIT.d/hugealign.conf_
	The drop-in. Its section [X-Hugealign], which systemd ignores, records what was
	enabled: *Version* (1), *Code*, *Heap*, *Shared*, *Options*, and a *File* for
	each file. A file of this name without that section is never changed.

_/etc/systemd/system/hugealign-for-UNIT_
	The companion.

_/run/hugealign-for-UNIT/_
	What the companion has prepared, while the service runs.

# EXIT STATUS

0 if all is well. 1 if *check* finds something lacking, or *enable* finds nothing
to enable. 2 on misuse or trouble.

# SEE ALSO

*hugealign*(7), *hugealign-heap*(7), *hugealign-run*(1), *hugealign-status*(1),
*systemd.exec*(5)
