FROM my-server
COPY hugealign/ /opt/hugealign/
ENTRYPOINT ["/opt/hugealign/hugealign-run", "--code=none", "--heap", "--", "/usr/bin/server"]
