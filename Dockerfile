FROM python:3.12-slim-bookworm AS build
RUN python -m venv /opt/skillhub
ENV PATH=/opt/skillhub/bin:$PATH
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --no-deps -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

FROM python:3.12-slim-bookworm
# The built-in model's server links against OpenMP. Commands run in bubblewrap.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 bubblewrap && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/skillhub /opt/skillhub
RUN useradd --uid 10001 skillhub && install -d -o skillhub -m 700 /data
ENV PATH=/opt/skillhub/bin:$PATH SKILLHUB_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8000
# Not urllib, which would send this to a proxy that the environment names. The start period allows for an upgrade.
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=8); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["skillhub"]
CMD ["serve", "--host", "0.0.0.0"]
