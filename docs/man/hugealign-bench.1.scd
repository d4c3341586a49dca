hugealign-bench(1)

# NAME

hugealign-bench - measure whether huge pages make a program faster, and how to run it

# SYNOPSIS

*hugealign-bench* [_OPTION_]... [*--*] _COMMAND_ [_ARG_]...

*hugealign-bench* [_OPTION_]... *--server* _CMD_ *--ready* _CMD_ *--load* _CMD_

# DESCRIPTION

Huge pages can gain 20%, gain nothing, or lose, depending on the program and the
machine. *hugealign-bench* times a command that exits, or a load on a server, on
small pages and with its code, heap and shared memory on huge pages. Within
three minutes it prints one of three answers: the gain, with the
*hugealign-run*(1) command that gives it; that there is no gain; or the bounds
that are known so far.

Run it on the kind of machine that the program will run on, with no other load.
A run of 0.5 to 2 seconds is best. The command, or the server, is started again
and again, so it must be safe to repeat, and must exit with 0. No shell reads
_COMMAND_; each _CMD_ is one argument, which */bin/sh* reads.

Output is discarded, but its last 2,000 bytes are shown if a run fails. Whatever
a run leaves running gets SIGTERM, and SIGKILL 30 seconds later, or after 2 if it
ignores SIGTERM. A server is stopped in the same manner. Once SIGKILL has been
necessary, later runs get it at once.

Ctrl-C ends the current run, prints what is known, and leaves no process behind.

# EXAMPLES

A command, a build and a filter:

```
hugealign-bench -- gcc -O2 -c big.c -o /dev/null
hugealign-bench --prepare 'make clean' -- make -j4
hugealign-bench --input data.tar -- xz -6
```

A new build against today's:

```
hugealign-bench --against 'old/server 100000' -- new/server 100000
```

A server, as root, judged by the load tool's own figure. Stop the installed
service first, since this starts the same cluster:

```
hugealign-bench --user postgres \\
  --server '/usr/lib/postgresql/15/bin/postgres -D /etc/postgresql/15/main' \\
  --ready pg_isready --load 'pgbench -nS -T 2' --metric 'tps = ([0-9.]+)'
```

Patterns for other load tools:

```
--load 'wrk -d2s URL'               --metric 'Requests/sec:'
--load 'wrk -d2s URL'               --metric 'Latency ' --lower-is-better
--load 'redis-benchmark -q -t get'  --metric '([0-9.]+) requests per second'
```

# OPTIONS

*--prepare* _CMD_
	Run _CMD_ before each run, and before each start of a server. It is not timed.

*--input* _FILE_
	Each run of the command, or of the load, reads _FILE_ on standard input. The
	default is the file that the standard input of *hugealign-bench* is
	redirected from, or else nothing. A pipe cannot be read twice, so it does not
	count.

*--metric* _REGEX_
	Judge by a number in the output of the command or the load, and not by the
	clock. Higher is better. _REGEX_ is a POSIX extended regular expression, in
	which *\\d* is a digit too. It must match exactly once in all lines of standard
	output and standard error. The figure is the number in the first parentheses;
	or else the one in the match; or else the next one on that line. It must be
	above 0.

	A figure may have thousands separators or a decimal comma. A unit right after
	it is applied, so that 980us is less than 1.02ms: ns, us, µs, ms, k, K, M, G,
	KB, MB or GB.

*--lower-is-better*
	The figure of *--metric* is a latency or another cost.

*--against* _CMD_
	Compare two commands, with _CMD_ as the baseline. With *--server*, _CMD_ starts
	the other server. Both run just as they are, with no launcher and no staging,
	and each with the stub that it was built with.

*--server* _CMD_
	Starts the server, anew for every run. It may leave a daemon.

*--ready* _CMD_
	Is repeated until it succeeds. It may also warm the server up. If that takes
	over 3 seconds, what it and the server have written is shown once.

*--load* _CMD_
	Gives the server work, and is timed. Without *--metric*, that must be a fixed
	amount of work, and not a fixed time.

*--user* _NAME_
	As root, run every command as this user, those of *--prepare*, *--ready* and
	*--load* included. Files are staged as root, so no user namespace is needed.

*--time* _SECONDS_
	The budget, such as 90, 90s or 5m. The default is 180, or no limit with
	*--rounds*. No round starts unless it should fit, but a run is never cut off.

*--rounds* _N_
	Run exactly _N_ rounds of screening, and twice as many of confirmation: see
	*METHOD*. No arm is dropped, and only *--time* ends it early. For a verdict,
	_N_ must be 3 or more.

*--turns*
	Start all arms at once, and let them take turns of 20 ms. That cancels most of
	a shared machine's noise. It suits work that never waits, and whose runs do not
	disturb each other. Only this option pauses a run with SIGSTOP, and keeps all
	runs on one CPU unless the work keeps several busy. Both can change how a
	program behaves. It cannot go with *--metric*.

*--timeout* _SECONDS_
	Give up on a run, or on a server that is not ready, after this long. The
	default is 600.

*--with* _FILE_
	Stage _FILE_ (see *ARMS*) even if the first run is not seen to map it.

*--arm* _NAME_=_WORDS_
	Also time the command on small pages, prefixed with _WORDS_, such as *env
	LD\_PRELOAD=...*. The stub of *hugealign*(7) is preloaded but switched off,
	so the prefix *HUGEALIGN=copy* works too. Such an arm is shown, and never
	recommended.

*--format* _FORMAT_
	*text* or *json*.

# ARMS

An _arm_ is one configuration in which the program is run. A _round_ runs each
arm once. To _stage_ a file is to copy it to a tmpfs and bind-mount the copy
over the original, as the launcher, *hugealign-run*(1), does.

*small*
	The baseline: small pages, with any stub of the program's own switched off.

*control*
	The baseline once more. It shows what noise alone does.

*code*
	*hugealign-run --tmpfs*. That cannot be measured if namespaces are denied, if
	the command fails in one, or for an ordinary user's server, which a user
	namespace would break. The report then says why, and this arm uses a private
	copy of the code (*--options copy*). The baseline then runs the original
	files, on whatever pages the page cache has for them.

*widen*
	The same with *--options widen*. It is tried where a quarter or more of the
	code that can be huge needs it, as with Python, PHP and PostgreSQL.

*heap*
	*hugealign-run --code=none --heap*.

*shared*
	*hugealign-run --code=none --shared*.

*against*, *command*
	The baseline and the other arm of *--against*.

Combinations have names such as _code+heap_. Widening is tried alone, and with
all the other parts together.

Each arm shows its peak resident memory, and the share of that which was huge.
Both come from one run that is sampled through _/proc_, and cover all processes
of the command or the server. A page that several of them share counts once in
the peak.

# VERDICTS

A speed is a ratio to the baseline, so 1.05 is 5% faster.

*gain*
	The arm's whole interval is above 1.005, and above the control. The sentence
	ends with the command line that was timed.

*loss*
	Even the best arm is slower, by the same measure.

*none*
	The best arm does not gain as much as 2%; or no arm could be tried, and the
	sentence says so.

*noisy*
	The intervals are too wide, or there are none yet. The sentence gives the bound
	that is known, such as "at most 3% either way", and the *--time* or *--rounds*
	to try.

The simplest command line is preferred. An arm with *code* or *widen* is
recommended only if its whole interval is 0.5% above the same arm without that
part. The verdict then says what that part costs.
The verdict also names a rise in memory of over 10%.

# WORK THAT CANNOT BE JUDGED

- If the second run does far less than the first, as *make* does, it exits with
  2 and names *--prepare*. Far less is a quarter of the time on the CPU, or a
  tenth of the clock time. A run under 50 ms gets a remark.
- If input is waiting in a pipe, a remark names *--input*.
- If a load's runs all end just past a whole second, or all take the same time,
  the load probably runs for a fixed time, and timing it is useless. The verdict
  is *noisy*, and names *--metric*.
- If *--metric* finds the same figure in every run, the verdict is *noisy* too.

# METHOD

. It watches a first run through _/proc_, and so finds the large files, those of
  children and of later *dlopen* calls too. A process that lives for less than a
  few percent of the run may be missed: name its file with *--with*.
. It works out, as *hugealign-run --dry-run* does, what can be done for those
  files, the heap and shared memory. It then watches one run of each arm, and
  leaves the arm out unless smaps shows its huge pages. For the heap and for
  shared memory, the huge share must be 10 points above the baseline's.
. Every arm runs from staged copies of the large files, on a tmpfs with or
  without huge pages. So the baseline is small whatever the page cache holds. The
  copies are made before the clock starts, and the launcher finds them in place.
  Where staging would cancel the gain of a single run, the verdict says so.
. Some virtual machines give free huge pages back to their host within seconds,
  and the next use of one is then slow. Runs that directly follow one another
  mostly avoid that delay. To match them, *hugealign-bench* touches and frees as
  many huge pages as an arm uses, up to 1 GiB, before each run of a command. If
  that costs over 2% of a run, a *gain* comes with a remark that says what a run
  after a pause loses.
. Two starts of one program differ by as much as the effect. So each round stages
  and starts every arm anew, in shuffled order, and only runs of one round are
  compared. A speed is the Hodges-Lehmann estimate over the rounds, with the
  interval of Wilcoxon's signed-rank test. That takes 6 rounds; with fewer, no
  interval is shown.
. _Screening_ picks a finalist, in a third of the time and 40 rounds at most. An
  arm drops out once its whole interval is below the leader.
. The best of several arms owes some of its lead to luck. So the verdict comes
  from fresh rounds, which _confirm_ the finalist. They run the finalist, the
  same arm without widening and without code, the baseline and the control.
. It checks whether it can stop early after 12, 18 and 27 fresh rounds, and so
  on by a factor of 1.5, ten times at most. Each of these checks uses a 99.9%
  interval, and the last one a 96% interval. So the interval that is printed
  holds in 95% of all measurements, wherever they stop.

# JSON

*schema*
	1.

*verdict*, *best*
	The verdict, and the name of the arm that it is about, or null.

*command*
	The line to use, or null unless the verdict is *gain*.

*message*
	Any remarks, a line each, and then the sentence.

*more\_rounds*
	How many more *--rounds* a *noisy* verdict would need, or 0.

*staged*, *staging\_seconds*, *files*
	Whether the arms ran from staged copies, how long staging takes, and the paths
	of the large files.

*arms*
	A list that starts with the baseline and the control. It is empty if no arm
	could be tried. Each entry has the keys that follow.

*name*, *rounds*, *confirmed*
	The arm, the number of rounds that its figures come from, and whether those
	were fresh ones.

*speed*, *low*, *high*, *has\_interval*
	Its speed and the interval. Without an interval, *low* is 0 and *high* is 1e9.

*seconds*, *metric*
	The median time of a run, and the median figure of *--metric* or null.

*resident\_bytes*, *huge\_share*
	Its peak resident memory, and the share of that which was huge, from 0 to 1.

*huge\_code\_bytes*, *huge\_heap\_bytes*, *huge\_shared\_bytes*
	The most that smaps has shown huge in any one process.

# ENVIRONMENT

*HUGEALIGN\_ARM*
	Is set for every command to the number of its arm, from 0. Under *--turns*,
	choose a port or a directory by it.

# EXIT STATUS

0 on any verdict, and 2 on misuse or if a run fails or hangs. After Ctrl-C it
prints its report, and then ends by SIGINT.

# SEE ALSO

*hugealign*(7), *hugealign-doctor*(1), *hugealign-run*(1)
