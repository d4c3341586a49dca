# SPDX-License-Identifier: 0BSD
AC_INIT([server], [1.0])
AM_INIT_AUTOMAKE([foreign])
m4_include([hugealign/ax_hugealign.m4])
AC_PROG_CC
AX_HUGEALIGN([stub], [hugealign], [], [], [file])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
