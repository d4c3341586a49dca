HUGEALIGN_ARGS = $(shell hugealign-flags --options file -- $(CC) $(LDFLAGS))

server: server.o
	$(CC) $(LDFLAGS) -o $@ server.o $(HUGEALIGN_ARGS)

check: server
	hugealign-check --form stub --options file server

.PHONY: check
