"""The health endpoint and the server's log, which holds no token and no participant's name."""

import logging
import shutil
import time
import traceback
from pathlib import Path

from flask import Flask, Response, g, jsonify, request

from eraca_dash.errors import EracaError
from eraca_dash.shell.access import Access, public
from eraca_dash.shell.settings import Settings
from eraca_dash.shell.studies import Studies

log = logging.getLogger(__name__)

_SERVER_LOGS = ("eraca_dash.server", "eraca_dash.shell", "eraca_dash.importing.uploads")

LEAST_FREE_BYTES = 20 << 20
SLOW_SECONDS = 2.0
_NO_TRACEBACK = {"exc_info": None, "exc_text": None}


def monitor(server: Flask, settings: Settings, access: Access, studies: Studies) -> None:
    """Add /health, and log each request by its route's pattern, never by its path."""

    @server.get("/health")
    @public
    def health() -> tuple[Response, int]:
        problem = _problem([settings.home, *studies.given])
        return jsonify(status=problem or "ok"), 503 if problem else 200

    def start_clock() -> None:
        g.started = time.perf_counter()

    # Ahead of the guard, so that refusals are timed too.
    server.before_request_funcs.setdefault(None, []).insert(0, start_clock)

    @server.after_request
    def log_request(response: Response) -> Response:
        seconds = time.perf_counter() - g.started
        notable = response.status_code >= 400 or seconds > SLOW_SECONDS
        level = logging.INFO if notable else logging.DEBUG
        if log.isEnabledFor(level):
            route = request.url_rule.rule if request.url_rule else "(no route)"
            who = f"{request.remote_addr} {access.user_name or '-'}"
            status, milliseconds = response.status_code, seconds * 1000
            log.log(level, "%s %s %s %d %.0f ms", who, request.method, route, status, milliseconds)
        return response


def _problem(folders: list[Path]) -> str | None:
    try:
        free = min(shutil.disk_usage(path).free for path in folders)
    except OSError:
        return "a data folder is missing"
    return "the disk is full" if free < LEAST_FREE_BYTES else None


class DiscreetFormatter(logging.Formatter):
    """Gives a traceback's frames and type but not its message, which may quote the data."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s [%(process)d] %(levelname)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(logging.makeLogRecord(vars(record) | _NO_TRACEBACK))
        if not record.exc_info:
            return line
        _, error, trace = record.exc_info
        code = getattr(error, "sqlite_errorname", None) or getattr(error, "strerror", None)
        kind = type(error).__name__ + (f" ({code})" if code else "")
        return f"{line}\nTraceback:\n{''.join(traceback.format_tb(trace))}{kind}"


def start_logging(level: str | None = None) -> None:
    """Send the server's log to stderr. Notices about a study's content stay with the study."""
    level = (level or "info").upper()
    if level not in logging.getLevelNamesMapping():
        raise EracaError(f"ERACA_LOG_LEVEL is {level!r}. Use debug, info, warning or error.")
    handler = logging.StreamHandler()
    handler.setFormatter(DiscreetFormatter())
    handler.addFilter(
        lambda record: (
            record.name.startswith(_SERVER_LOGS) or not record.name.startswith("eraca_dash")
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("eraca_dash").handlers.clear()
    for name in _SERVER_LOGS:
        logging.getLogger(name).setLevel(level)
