"""The lab server's entry point: `gunicorn app:server`. Login is always on here."""

import os

from eraca_dash.errors import EracaError
from eraca_dash.server.app import create_app
from eraca_dash.server.monitoring import start_logging
from eraca_dash.shell.settings import Settings

try:
    start_logging(os.environ.get("ERACA_LOG_LEVEL"))
    server = create_app(Settings.from_environment()).server
except (EracaError, OSError) as error:
    raise SystemExit(f"Error: {error}") from None
