FROM python:3.11.16-slim-trixie AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY sampler sampler
COPY scorers scorers
RUN python -m venv /opt/judgewatch \
    && /opt/judgewatch/bin/pip install --no-cache-dir --only-binary :all: \
        --constraint constraints.txt '.[avro,msk,postgresql]' \
    && /opt/judgewatch/bin/pip uninstall --yes pip setuptools

FROM python:3.11.16-slim-trixie
COPY --from=build /opt/judgewatch /opt/judgewatch
# Group 0 may write too, for platforms that choose the user themselves.
RUN install --directory --owner 65534 --group 0 --mode 0775 /var/lib/judgewatch
# The volume is all that is written to. SQLite's large sorts follow TMPDIR.
ENV PATH="/opt/judgewatch/bin:$PATH" TMPDIR=/var/lib/judgewatch
# An exit would only be a restart.
ENV JUDGEWATCH_KAFKA__WAIT_AT_START=true
WORKDIR /var/lib/judgewatch
VOLUME /var/lib/judgewatch
USER 65534:65534
EXPOSE 8750 9750
# /healthz stays up through an outage of Kafka, the store or the judge, which no restart would cure.
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.getenv('JUDGEWATCH_METRICS__PORT') or 9750)); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["judgewatch"]
CMD ["run"]
