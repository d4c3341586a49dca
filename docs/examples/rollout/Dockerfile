FROM my-server
COPY hugealign/ /opt/hugealign/
CMD ["/opt/hugealign/hugealign", "--", "/usr/bin/server"]
