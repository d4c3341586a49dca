AC_INIT([database], [1.0])
m4_include([hugealign/ax_hugealign.m4])
AC_PROG_CC
AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-14 llvm-config])
AX_HUGEALIGN([manual], [hugealign], [], [], [file,copy])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
