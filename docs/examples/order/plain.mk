# SPDX-License-Identifier: 0BSD
CFLAGS += $(shell hugealign-flags --cflags --order hot.txt)

server: server.o hot.txt
	$(CC) $(LDFLAGS) -o $@ server.o \
	  `hugealign-flags --options file,hot --order hot.txt -- $(CC) $(LDFLAGS)`

check: server
	hugealign-check --form stub --order hot.txt server

.PHONY: check
