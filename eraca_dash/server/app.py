"""The app factory."""

from dash import Dash
from flask import Flask

from eraca_dash.server.local_key import KeyAccess
from eraca_dash.server.monitoring import monitor
from eraca_dash.shell.access import Access
from eraca_dash.shell.app import add_dashboard
from eraca_dash.shell.settings import Settings
from eraca_dash.shell.studies import Studies


def create_app(settings: Settings) -> Dash:
    server = Flask(__package__, static_folder=None)
    access, studies = guard(server, settings), Studies(settings)
    monitor(server, settings, access, studies)
    return add_dashboard(server, settings, access, studies)


def guard(server: Flask, settings: Settings) -> Access:
    if settings.login:
        # Loaded here so that a local start does not pay for the login libraries.
        from eraca_dash.server.login import LoginAccess

        return LoginAccess(server, settings)
    return KeyAccess(server, settings) if settings.key else Access(server, settings)
