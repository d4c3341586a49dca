AC_INIT([server], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT([disable-static])
AX_HUGEALIGN
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
