"""Read by `gunicorn app:server` when it starts in this folder. See docs/deployment.md."""

import os

bind = os.environ.get("ERACA_BIND", "127.0.0.1:8000")
workers = int(os.environ.get("ERACA_WORKERS") or min(max(os.cpu_count() or 1, 2), 8))
# With threads, a slow upload or a long analysis holds one thread rather than a whole worker.
worker_class = "gthread"
threads = int(os.environ.get("ERACA_THREADS") or 8)
preload_app = True
timeout = 120
graceful_timeout = 30
keepalive = 5
# Studies are confidential, whatever the mask of the shell that started the server.
umask = 0o077
# The product logs routes itself; an access log would hold whole paths.
accesslog = None
control_socket_disable = True
