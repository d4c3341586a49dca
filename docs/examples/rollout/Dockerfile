FROM postgres:15 AS patched
COPY hugealign-patch /usr/local/bin/
RUN apt-get update && apt-get install -y libelf1 libjansson4
RUN cp -R /usr/lib/postgresql/15/bin /huge-bin && hugealign-patch --options file --in-place /huge-bin/postgres

FROM postgres:15
COPY --from=patched /huge-bin /huge-bin
ENTRYPOINT ["sh", "-c", "cp -R /huge-bin/. /usr/lib/postgresql/15/bin && exec \"$@\"", "sh", "docker-entrypoint.sh"]
CMD ["postgres"]
