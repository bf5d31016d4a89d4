FROM python:3.15-slim

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md ./
COPY dealer dealer
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 10001 --home-dir /data --no-create-home dealer \
    && install -d -o dealer -m 700 /data

# The journal, the host token and the compiled solver all live in the volume.
ENV XDG_DATA_HOME=/data NUMBA_CACHE_DIR=/data/numba DEALER_HOST=0.0.0.0 DEALER_HOSTED=1 PORT=5000
USER dealer
WORKDIR /data
VOLUME /data
EXPOSE 5000
# http.client ignores proxy variables. Kubernetes may set DEALER_PORT to a tcp:// address.
HEALTHCHECK --interval=15s --timeout=5s CMD ["python", "-c", "import http.client, os; port = os.environ.get('DEALER_PORT', ''); client = http.client.HTTPConnection('127.0.0.1', int(port if port.isdecimal() else os.environ['PORT'])); client.request('GET', '/healthz'); assert client.getresponse().status == 200"]
CMD ["dealer", "serve"]
