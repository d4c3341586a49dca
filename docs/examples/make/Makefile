HUGEALIGN_ARGS = $(shell hugealign-flags -- $(CC) $(LDFLAGS))

server: server.o
	$(CC) $(LDFLAGS) -o $@ server.o $(HUGEALIGN_ARGS)

check: server
	hugealign-check --require-stub server

.PHONY: check
