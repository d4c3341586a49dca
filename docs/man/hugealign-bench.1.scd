hugealign-bench(1)

# NAME

hugealign-bench - measure whether huge pages pay, and with which command

# SYNOPSIS

*hugealign-bench* [_OPTION_]... [*--*] _COMMAND_ [_ARG_]...

*hugealign-bench* [_OPTION_]... *--server* _CMD_ *--ready* _CMD_ *--load* _CMD_

# DESCRIPTION

Times a command that exits, or a load on a server, on small pages and with code,
heap and shared memory on huge pages. It ends with one sentence: the gain and
the *hugealign-run*(1) command that gives it, or that it does not pay, or how
many more rounds it needs. An _arm_ is one way to run the program.

The command, or the server, is started about 200 times, so it must be safe to
repeat. It gets no input, and its output is discarded. Whatever it leaves
running gets SIGTERM, and later SIGKILL. A server is stopped that way too.

# OPTIONS

*--server* _CMD_
	A shell command that starts the server. It may leave a daemon.

*--ready* _CMD_
	A shell command that is repeated until it succeeds. It may also warm the
	server up.

*--load* _CMD_
	A shell command that gives the server a fixed amount of work. It is timed.

*--rounds* _N_
	Time all arms _N_ times, and then the best one twice as often again. The default
	is 16.

*--turns*
	Start all arms at once, and let them take turns of 20 ms. That cancels most
	of a shared machine's noise. It suits work that never waits, and whose runs do
	not disturb each other. *HUGEALIGN\_ARM* holds a number for each, to choose a
	port or a directory by.

*--timeout* _SECONDS_
	Give up on a run, or on a server that is not ready, after this long. The
	default is 600.

*--with* _FILE_
	Stage _FILE_ even if the first run is not seen to map it.

*--arm* _NAME_=_WORDS_
	Also time the command on small pages behind these shell words, such as
	*env LD\_PRELOAD=...*. It runs behind *hugealign-run --options off*, so
	*HUGEALIGN=copy* is an arm too. Such an arm is shown, and never recommended.

*--format* _FORMAT_
	*text* or *json*.

# EXIT STATUS

0 on any verdict, and 2 on misuse or if a run fails or hangs.

# SEE ALSO

*hugealign*(7), *hugealign-doctor*(1), *hugealign-run*(1)
