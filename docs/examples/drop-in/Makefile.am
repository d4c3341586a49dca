# SPDX-License-Identifier: 0BSD
EXTRA_DIST =
CLEANFILES =
include hugealign/hugealign.am

bin_PROGRAMS = server
server_LDFLAGS = $(HUGEALIGN_LDFLAGS)
server_LDADD = $(HUGEALIGN_OBJ_FLAGS)
server_DEPENDENCIES = $(HUGEALIGN_OBJS)

check-local: server hugealign-gate
	$(HUGEALIGN_GATE) server
