bin_PROGRAMS = server
server_LDFLAGS = $(HUGEALIGN_LDFLAGS)
server_LDADD = $(HUGEALIGN_LIBS)

# The same code as a shared library.
lib_LTLIBRARIES = libserver.la
libserver_la_SOURCES = server.c
libserver_la_CPPFLAGS = -Dmain=serve
libserver_la_LDFLAGS = $(HUGEALIGN_LDFLAGS)
libserver_la_LIBADD = $(HUGEALIGN_LIBS)

check-local: server libserver.la
	$(LIBTOOL) --mode=execute $(HUGEALIGN_CHECK) $(HUGEALIGN_CHECKFLAGS) server
	$(HUGEALIGN_CHECK) $(HUGEALIGN_CHECKFLAGS) libserver.la
