# SPDX-License-Identifier: 0BSD
HUGEALIGN_OPTIONS = file
include hugealign/hugealign.mk

server: server.o $(HUGEALIGN_OBJS)
	$(CC) $(LDFLAGS) $(HUGEALIGN_LDFLAGS) -o $@ $^

check: server hugealign-gate
	$(HUGEALIGN_GATE) server

.PHONY: check
