# See docs/deployment.md. The port is for a TLS proxy on this machine.
services:
  eraca:
    build: .
    restart: unless-stopped
    init: true
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      ERACA_URL: ${ERACA_URL:-}
      ERACA_PROXIES: ${ERACA_PROXIES:-0}
      ERACA_WORKERS: ${ERACA_WORKERS:-2}
    volumes:
      - data:/data
      - backups:/backups
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    shm_size: 256mb
    stop_grace_period: 40s

volumes:
  data:
  backups:
