# Go's linker takes none of the flags, so the finished program is patched.
server: main.go
	go build -o $@.linked main.go
	hugealign-patch --options file $@.linked -o $@

# hugealign-patch prints the coverage to ask for.
check: server
	hugealign-check --min-coverage 40 --form stub server

.PHONY: check
