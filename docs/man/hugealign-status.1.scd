hugealign-status(1)

# NAME

hugealign-status - show what of a process is on huge pages, and why the rest is not

# SYNOPSIS

*hugealign-status* [_OPTION_]... (_PID_... | *--all* | *--cgroup* _PATH_)

# DESCRIPTION

Shows how much of a process's code, heap and shared memory the kernel's page
tables have on huge pages, and gives a reason for the rest:

```
$ hugealign-status $(pidof server)
4711 server
   36.4% of 5.5 MiB    file    shared  /srv/server [.F.]
      0x400000, 1 window: shared with read-only data, and widen is off
      0x800000, 1 window: shared with read-only data, and widen is off
  2 libraries smaller than a huge page, with 1.5 MiB of code
  total: code 36.4% of 5.5 MiB, heap 0.0% of 64.1 MiB
      heap, 62 MiB: nothing asked for huge pages. Remedy: hugealign-run --heap
      62 MiB of the small heap is dense. To make it huge now, run as root: hugealign-collapse 4711
```

The process is neither stopped nor traced, and needs nothing of hugealign in it.
You need no root for your own processes. Files in another mount namespace are
read through _/proc/PID/root_.

## Terms

An _object_ is a loaded program or library. A _window_ is an aligned range of
the size of a huge page that holds some of its code. A _stray_ window holds less
than 4 KiB of code, which is not counted. The _heap_ is all private, writable
anonymous memory, except the main thread's stack. _Shared memory_ is all shared,
writable memory. Of these two, only resident pages count. A range of the huge
page size is _dense_ if nearly all of it is resident and not shared
copy-on-write, so that *hugealign-collapse*(1) can make it huge. The _stub_ is
hugealign's code that asks for huge pages at startup, and *hugealign*(7)
explains its methods. The _launcher_ is *hugealign-run*(1).

## An object's line

It has the share of the code that is huge, the size of the code, and the method.
Then comes *shared* if other processes can use the same pages, *private* for a
copy in this process, or *staged* for a copy on a huge tmpfs that is
bind-mounted over the file's path. Copied code is listed under the file that it
came from.

The picture in brackets has a letter for each window. *F*, *C* and *H* are huge
by the methods file, copy and hugetlb. A dot is small, and an apostrophe is
stray. Before Linux 6.7 the kernel may tell only how many windows of a mapping
are huge; those show as *?*.

In a forked worker or a staged program, a window is mapped only once it has run.
Such an _untouched_ window is never reported as huge. But as long as all windows
that have run are huge, it does not count against a threshold or raise an alert.

When an upgrade replaces a staged file, the kernel forgets the path of the
running copy. A program is then named by how it was started, and a library by
its soname, with _(deleted)_ appended. Only root can read that soname.

# OPTIONS

*--all*
	Show every process that may be read. With *--object*, only those that have
	such an object. _hugealign-watch_ and the helper units of
	*hugealign-service*(1) are left out.

*--children*
	Also show the descendants of each process, and then the sums of all, counted
	as under *UNITS*. The format *prometheus* has no such sums.

*--cgroup* _PATH_
	The same for this cgroup and those below it. _PATH_ is in _/sys/fs/cgroup_, or
	relative to that. A stopped service has no cgroup. That is an error, except in
	the format *prometheus*, which reports no processes.

*--by* _GROUP_
	*process*, which is the default, or *unit* for the sums of each service or
	container. See *UNITS*. Thresholds still apply to each process.

*--min-coverage* _PCT_
	Fail if the main program has less of its code on huge pages.

*--min-heap* _PCT_
	Fail if less of the heap is on huge pages. A process that is not named by its
	_PID_ is tested only if it has 16 MiB of heap or more. If no process is
	tested, that is a failure too.

*--min-shared* _PCT_
	The same for shared memory, in processes with a huge page's worth or more.

*--object* _GLOB_
	Show the objects whose name or path matches, and apply *--min-coverage* to
	them.

*--format* _FORMAT_
	*text*, *json*, or *prometheus* for a textfile collector.

# WHY CODE IS SMALL

The kernel keeps no record of why a page is small, so each cause is inferred from
what can be seen now. The text shows a cause as a sentence. JSON also has its
name.

## The layout rules it out

Relinking or *hugealign-patch*(1) fixes most of these. The sentence also says if
the load address is not aligned.

*stray*
	The window has too little code to count.

*tiny*
	The whole object is smaller than a huge page.

*mixed*
	The window also holds read-only data. The option *widen* includes it.

*beside-data*
	The window also holds writable data.

*at-edge*
	The window reaches outside the object.

*needs-copy*
	The window cannot be mapped from the file in one piece, and the options allow
	no copy.

*in-the-way*
	Another mapping lies in the window.

## Nothing asked for it

*no-stub*
	The file has no stub, is not staged, and the launcher's library is not loaded.

*no-libs*
	The library has no stub, and the program's options do not say *libs*.

*moved-headers*
	The library's program headers were moved, so a stub that was patched into the
	program cannot find them. Patch the library itself.

*loaded-late*
	The library was loaded after the program's stub had run, or no method worked
	for it. *HUGEALIGN=log* tells which.

*not-worth-it*
	The object has no stub, and too little code to be worth a huge page.

*off*
	The options say *off*.

*manual*
	The stub waits for the program to call it.

## It could be huge

*thp-disabled*
	Transparent huge pages are disabled for this process.

*thp-never*
	They are set to never on this machine.

*modified*
	A breakpoint, a uprobe or a text relocation has changed a page of the window.

*untold*
	Some of these windows are huge, but the kernel does not tell which.

*unknown*
	No other cause applies. Start the program with *HUGEALIGN=log*, or ask
	*hugealign-doctor*(1).

## It cannot be determined

*unused*
	No page of the window is mapped yet.

*unreadable*
	The object's file cannot be read.

# WHY DATA IS SMALL

Each byte of heap or shared memory that is on small pages is assigned to one of
these causes. The text leaves out a cause that accounts for less than a huge
page, unless it is the largest. The kernel does not say where in a mapping its
small pages are, so they are assigned first to its dense ranges, and then to its
two ends.

## It is expected to stay small

*stacks*
	The stacks of glibc's threads, which hugealign never touches.

*small-pieces*
	Mappings, and ends of mappings, that hold no whole aligned huge page.

*too-little*
	The process has under 16 MiB of heap, or less shared memory than a huge page.

*turned-off*
	The mapping has *MADV_NOHUGEPAGE*, or the process has *PR_SET_THP_DISABLE*,
	which Ruby sets and children inherit. hugealign obeys both. The library of
	*hugealign-heap*(7) also sets *MADV_NOHUGEPAGE*, on memory that the program
	has released with *madvise*(2), and in a forked child.

*sparse*
	Part of the range was never used or was released by *MADV_DONTNEED*, or its
	mapping has pages released by *MADV_FREE*. A huge page would take more
	memory.

*copy-on-write*
	A forked process shares the range, or some of it was only ever read. A huge
	page would need a private copy of it.

*in-a-file*
	Shared memory that is a named file or a memfd. Its file system chooses the
	pages.

*out-of-reach*
	The program is static, or it has the library of *hugealign-heap*(7), which
	has not given this memory *MADV_HUGEPAGE* or collapsed it. Either the program
	mapped it by a direct system call, or the library held back, to save memory
	or because huge pages were slow to get. The memory is dense, so
	*hugealign-collapse*(1) can make it huge.

## It could be huge

*forbidden*
	Transparent huge pages are set to never on this machine, or _shmem_enabled_ is
	set to deny.

*not-advised*
	Nothing asked for huge pages with *MADV_HUGEPAGE*. Use
	*hugealign-collapse*(1), *--heap* or *--shared* of *hugealign-run*(1), or
	link with the options *heap* or *shared*.

*not-granted*
	Huge pages were asked for, or the machine is set to always. But the memory was
	in use before that, a huge page has been split since, or the kernel had none
	free.

# UNITS

With *--by unit*, processes are grouped by their cgroup. A _unit_ is a systemd
service or scope, such as _redis-server.service_ or _docker-ID.scope_. All that
runs in a user's sessions is one unit, such as _user-1000.slice_. Where systemd
does not manage the cgroups, a container is named by its path, such as
_docker/ID_. Processes in the root cgroup are in _-.slice_.

What a unit's processes share counts once. A page of heap or shared memory that
_N_ processes map counts 1/_N_ in each. Where a mapping is partly huge, that
share is divided in the same proportion, so the huge part is an estimate. Code
and shared hugetlb memory count once for each file, with the highest figure that
any process shows.

_Missing_ memory is what was expected on huge pages and is not. Memory is
expected if a stub, the launcher or *hugealign-service*(1) asked for it. Only
the causes under "It could be huge" count, and for an enabled service
*out-of-reach* too. The first 16 MiB of each process's heap do not count. If a
service was enabled with huge code for a file, and that file is neither staged
nor has the stub, all of its code is missing. That is the case until the service
is first restarted.

With *--all*, a service that *hugealign-service*(1) has enabled is listed even when
it is stopped. The stopped instances of an enabled template are not.

# MONITORING

```
systemctl enable --now hugealign-status.timer
```

Once a minute, this writes the metrics of *--all --by unit* to _hugealign.prom_ in
_/var/lib/prometheus/node-exporter_, where Debian's node exporter reads them. For
another folder, run *systemctl edit hugealign-status.service* and set
*WorkingDirectory=*. Only the default folder is created if it is absent.

Add _share/hugealign/alerts.yml_, below the prefix of the installation, to Prometheus's *rule_files*. Each of its
alerts fires after half an hour:

*HugePagesMissing*
	Of a unit's code, heap or shared memory, more is missing than is huge, and
	over 1 MiB.

*HugePagesUnreadable*
	An enabled service has processes that may not be read.

*HugePagesMetricsStale*
	The timer has stopped writing the file.

# METRICS

All are gauges.

*hugealign_processes*
	The number of processes, with the label _state_, which is _read_ or
	_unreadable_. It is there even when nothing else is.

## With --by unit

Each has the label _unit_. The first three also have _memory_, which is _code_,
_heap_ or _shared_. That makes twelve series for a unit, whatever its processes
do.

*hugealign_unit_bytes*, *hugealign_unit_huge_bytes*
	The unit's memory, and the part that is huge.

*hugealign_unit_missing_bytes*
	What was expected on huge pages and is not. Alert on this.

*hugealign_unit_processes*
	Its processes, by _state_ as above. Both are 0 for a stopped service.

*hugealign_unit_enabled*
	1 if *hugealign-service*(1) has enabled the unit, else 0.

## For each process

Each has the labels _pid_ and _command_, so these series come and go, and what
processes share counts in each of them.

*hugealign_code_bytes*, *hugealign_code_huge_bytes*, *hugealign_code_small_bytes*
	An object's code without stray windows, the part that is huge, and the rest
	without untouched windows. That rest includes code that can never be huge. The
	further labels are _path_ and _main_, and _instance_of_path_ for a file that is
	loaded more than once.

*hugealign_process_code_bytes*, *hugealign_process_code_huge_bytes*, *hugealign_process_code_small_bytes*
	The sums of those for the process.

*hugealign_heap_bytes*, *hugealign_heap_huge_bytes*
	The heap, and the part that is huge.

*hugealign_shared_bytes*, *hugealign_shared_huge_bytes*
	The same for shared memory.

# JSON

## The report

*schema*
	1.

*processes*, *units*
	A list of processes, or with *--by unit* a list of units.

*total*
	With *--children*, the sums, in the form of a unit named _all_.

## A process

*pid*, *command*
	Its id and name.

*error*
	Why it cannot be read. It then has only its id, and no objects.

*code_bytes*, *huge_bytes*, *untouched_bytes*, *coverage*
	As for an object, over all objects that are at least as large as a huge page.

*heap*, *shared_memory*
	Its data of each kind.

*objects*
	A list.

## Data

*resident_bytes*, *huge_bytes*
	All of it, and the part that is huge.

*dense_bytes*
	How much of the rest *hugealign-collapse*(1) would make huge. It is 0 for a
	process that has too little memory: see the cause _too-little_.

*small*
	The rest, as a list of parts.

## A part

*bytes*, *cause*, *reason*
	Its size, the name of its cause, and the sentence for that.

## An object

*path*, *main*
	Its file, and whether it is the program.

*code_bytes*, *huge_bytes*, *untouched_bytes*
	Its code, the part that is huge, and the part in untouched windows.

*coverage*
	The huge share of the code outside stray windows, from 0 to 1.

*method*
	A method, several joined by +, or null if nothing is huge.

*shared*, *staged*
	Whether other processes can use the same pages, and whether it is staged.

*second_mapping_bytes*
	Code that the program has mapped again by itself, as V8 does. It is not
	counted.

*hot_range*
	The addresses *start* and *end* of the functions that were linked in order, or
	null.

*windows*
	A list.

## A window

*address*, *code_bytes*
	Where it starts, and how much code it holds.

*kind*
	_code_, _padded_, _mixed_, _stray_ or _blocked_. See *hugealign*(7).

*huge*, *method*
	Whether it is huge, or null if the kernel does not tell; and by which method.

*cause*, *reason*
	The name of the cause and its sentence, or null if it is huge.

## A unit

*unit*, *enabled*
	Its name, and whether *hugealign-service*(1) has enabled it.

*read_processes*, *unreadable_processes*
	How many of its processes were read, and how many could not be.

*code*, *heap*, *shared*
	Its memory of each kind.

## A unit's memory

*bytes*, *huge_bytes*, *missing_bytes*
	As in the metrics.

# EXIT STATUS

0 on success. 1 if a figure is below its threshold, if there is nothing to apply
a threshold to, or if no object matches. 2 on misuse, or if a process that was
named cannot be read; the others are still shown.

# SEE ALSO

*hugealign*(7), *hugealign-collapse*(1), *hugealign-heap*(7), *hugealign-doctor*(1),
*hugealign-service*(1)
