"""The Dash app, with every feature's pages."""

import mimetypes
import time
from pathlib import Path

from dash import Dash, set_props
from flask import Flask, Response
from jinja2 import FileSystemLoader, PrefixLoader
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

import eraca_dash
from eraca_dash.phrases import counted
from eraca_dash.plotting import theme
from eraca_dash.plotting.text import number
from eraca_dash.resources import ASSETS
from eraca_dash.shell.access import Access
from eraca_dash.shell.cache import SharedCache
from eraca_dash.shell.faults import explain_faults, explanation
from eraca_dash.shell.frame import install_shell
from eraca_dash.shell.internals import plotly_js_path
from eraca_dash.shell.settings import Settings
from eraca_dash.shell.site import Site
from eraca_dash.shell.studies import Studies

# Dash loads every other script and style sheet in assets/ into the researcher's page.
_NOT_FOR_THE_DASHBOARD = "standalone"


def add_dashboard(server: Flask, settings: Settings, access: Access, studies: Studies) -> Dash:
    """`access` must guard the server already, so that it runs before any of Dash's routes."""
    # Windows' registry may call these plain text, which browsers refuse under nosniff.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("image/svg+xml", ".svg")
    server.jinja_loader = template_loader()
    explain_faults(server)
    server.jinja_env.filters |= {"number": number, "counted": counted}
    server.jinja_env.globals |= {
        "colours": len(theme.LIGHT.palette),
        "shapes": len(theme.SYMBOLS),
        "theme_css": Markup(theme.css_variables()),
    }
    server.config |= {"COMPRESS_LEVEL": 1, "COMPRESS_ZSTD_LEVEL": 1}
    app = Dash(
        __package__,
        server=server,  # type: ignore[arg-type]
        title="eraca",
        update_title="",
        index_string=server.jinja_env.get_template("shell/index.html").render(
            prefix=settings.prefix, plotly=plotly_js_path()
        ),
        meta_tags=[{"name": "viewport", "content": "width=device-width, initial-scale=1"}],
        assets_folder=str(ASSETS),
        assets_path_ignore=[_NOT_FOR_THE_DASHBOARD],
        routes_pathname_prefix="/",
        requests_pathname_prefix=settings.prefix,
        serve_locally=True,
        compress=settings.login,  # on loopback it only costs time
        suppress_callback_exceptions=True,  # pages come and go; this also keeps them out of "/"
        add_log_handler=False,
        enable_mcp=False,
        hooks={"callback_resolved": "window.eracaCallbackResolved"},  # in assets/access.js
        on_error=_tell_the_visitor,
    )
    site = Site(app, settings, access, studies, SharedCache(server, settings))
    server.extensions["eraca"] = site
    install_shell(site)
    _add_security_headers(app)
    return app


def template_loader() -> PrefixLoader:
    """Finds "explore/table.html" in explore/templates/."""
    folders = Path(eraca_dash.__file__).parent.glob("**/templates")
    return PrefixLoader({folder.parent.name: FileSystemLoader(folder) for folder in folders})


def _tell_the_visitor(error: Exception) -> None:
    if isinstance(error, HTTPException):
        raise error
    # The time makes each a change, so that the same fault can show twice.
    set_props("fault", {"data": {"message": explanation(error)[0], "at": time.time()}})


def _add_security_headers(app: Dash) -> None:
    policy = "; ".join(
        [
            "default-src 'self'",
            # Plotly's WebGL traces, used for thousands of markers, compile code as they run.
            f"script-src 'self' 'unsafe-eval' {' '.join(app.csp_hashes())}",
            "style-src 'self' 'unsafe-inline'",  # Plotly and Mantine style elements directly
            "img-src 'self' data: blob:",  # the backdrop and artifacts' images are data URLs
            "frame-ancestors 'none'",
            "form-action 'self'",
            "base-uri 'none'",
        ]
    )

    @app.server.after_request
    def secure(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", policy)
        response.headers.setdefault("Referrer-Policy", "same-origin")
        response.headers.setdefault("X-Content-Type-Options", "nosniff")
        return response
