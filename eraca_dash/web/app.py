"""The app factory."""

import mimetypes

from dash import Dash
from flask import Flask, Response
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from eraca_dash.figures import theme
from eraca_dash.figures.text import number
from eraca_dash.plurals import counted
from eraca_dash.resources import ASSETS
from eraca_dash.web.access import Access
from eraca_dash.web.cache import SharedCache
from eraca_dash.web.components import toast
from eraca_dash.web.faults import explain_faults, explanation
from eraca_dash.web.internals import plotly_js_path
from eraca_dash.web.local_key import KeyAccess
from eraca_dash.web.monitoring import monitor
from eraca_dash.web.settings import Settings
from eraca_dash.web.shell import install_shell
from eraca_dash.web.site import Site
from eraca_dash.web.studies import Studies

# Dash loads every other script and style sheet in assets/ into the researcher's page.
_NOT_FOR_THE_DASHBOARD = "standalone"


def create_app(settings: Settings) -> Dash:
    # Windows' registry may call these plain text, which browsers refuse under nosniff.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("image/svg+xml", ".svg")
    server = Flask(__package__, static_folder=None)
    access, studies = guard(server, settings), Studies(settings)
    monitor(server, settings, access, studies)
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
        index_string=server.jinja_env.get_template("index.html").render(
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


def guard(server: Flask, settings: Settings) -> Access:
    if settings.login:
        # Loaded here so that a local start does not pay for the login libraries.
        from eraca_dash.web.login import LoginAccess

        return LoginAccess(server, settings)
    return KeyAccess(server, settings) if settings.key else Access(server, settings)


def _tell_the_visitor(error: Exception) -> None:
    if isinstance(error, HTTPException):
        raise error
    toast(explanation(error)[0])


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
