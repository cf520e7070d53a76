"""What a visitor is told when the server itself fails."""

import errno
import logging
import sqlite3

from flask import Flask, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from eraca_dash.errors import EracaError
from eraca_dash.shell.access import text_response

log = logging.getLogger(__name__)


def explain_faults(server: Flask) -> None:
    """Stand in for Flask's own handler, which explains nothing and logs the request's path."""

    @server.errorhandler(Exception)
    def explain(error: Exception) -> ResponseReturnValue:
        return error if isinstance(error, HTTPException) else text_response(*explanation(error))


def explanation(error: Exception) -> tuple[str, int]:
    """A message and a status. What the visitor cannot mend is logged for whoever can."""
    if _disk_is_full(error) or _disk_is_full(error.__cause__):
        log.error("The disk is full, in %s", request.endpoint)
        return (
            "The server's disk is full, so this was not saved. Earlier work is safe. "
            "Ask whoever runs the server to free some space, then try again."
        ), 507
    if isinstance(error, EracaError) and not isinstance(error.__cause__, sqlite3.Error):
        return str(error), 400
    log.error("Failed in %s", request.endpoint, exc_info=error)
    if isinstance(error, EracaError):
        return str(error), 503
    return "The server could not do that. Try again; if it fails again, its log says where.", 500


def _disk_is_full(error: BaseException | None) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
