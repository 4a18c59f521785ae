FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
# pip compiles the bytecode, which halves start-up: the bot's user could not write it later.
RUN python -m venv /opt/netbox-bot \
 && /opt/netbox-bot/bin/pip install --no-cache-dir --compile --constraint constraints.txt .

FROM python:3.11-slim
# The base image ships the standard library without bytecode.
RUN python -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)" \
 && useradd --uid 10001 --create-home --home-dir /var/lib/netbox-bot netbox-bot
COPY --from=build /opt/netbox-bot /opt/netbox-bot
ENV PATH=/opt/netbox-bot/bin:$PATH \
    NETBOX_BOT_STATE_DIR=/var/lib/netbox-bot \
    NETBOX_BOT_HTTP_HOST=0.0.0.0 \
    NETBOX_BOT_HTTP_PORT=8080
USER 10001
WORKDIR /var/lib/netbox-bot
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['NETBOX_BOT_HTTP_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["netbox-bot"]
CMD ["run"]
