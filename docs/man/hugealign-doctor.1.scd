hugealign-doctor(1)

# NAME

hugealign-doctor - say which huge page methods work here, and why others do not

# SYNOPSIS

*hugealign-doctor* [_OPTION_]... [_FILE_]

# DESCRIPTION

Lets the stub try each method in a child process, and gives the cause and the
remedy for each that fails. It lists the huge page sizes on offer, and warns of
likely compaction stalls and of a copy that would strain the cgroup. It also
tries the route of *hugealign-run --tmpfs*, and times whether huge pages are slow
on this host.

_FILE_, a program or library, is mapped read-only, and is neither run nor
changed. Without it, a scratch file in *$TMPDIR* or _/var/tmp_ is used. No
setting is changed.

# OPTIONS

*--page-size* _SIZE_
	Try the hugetlb method with this size, and count the pages that _FILE_ needs
	of it.

*--format* _FORMAT_
	*text* or *json*.

# EXIT STATUS

0 if a method works, 1 if none does, and 2 on misuse or unreadable input.
The route by tmpfs does not count as a method.

# SEE ALSO

*hugealign*(7), *hugealign-status*(1)
