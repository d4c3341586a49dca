AC_INIT([server], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AM_PROG_AR
LT_INIT
AX_HUGEALIGN([stub], [], [], [], [file])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
