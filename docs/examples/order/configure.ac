# SPDX-License-Identifier: 0BSD
AC_INIT([server], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AX_HUGEALIGN([stub], [], [], [], [file,hot], [hot.txt])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
