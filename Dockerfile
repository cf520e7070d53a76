FROM python:3.11-slim-bookworm

# Chromium draws exported figures. Its version follows Debian's security updates.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium fonts-liberation \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home eraca \
    && install -d -o eraca -g eraca -m 700 /data /backups

WORKDIR /app
COPY requirements.txt ./
RUN pip install --no-cache-dir -r requirements.txt
COPY . /source
# The requirements file holds the versions.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir "/source[embed,redis]" \
    && cp /source/app.py /source/gunicorn.conf.py ./

ENV ERACA_HOME=/data ERACA_BIND=0.0.0.0:8000
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
CMD ["gunicorn", "app:server"]
