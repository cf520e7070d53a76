"""The one-process server behind `eraca serve`."""

import socket
from copy import copy

import waitress
from flask import Flask
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer

from eraca_dash.shell.access import PUBLIC_BODY_BYTES

THREADS = 8
_CREDENTIALS = ("COOKIE", "AUTHORIZATION")


def create_server(app: Flask, listener: socket.socket) -> BaseWSGIServer:
    server = waitress.create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        # The guard must see these to notice a proxy in front of a server with no login.
        clear_untrusted_proxy_headers=False,
    )
    assert isinstance(server, BaseWSGIServer)  # as it is for one socket
    server.channel_class = _size_limited_channel(app, server.adj)
    return server


def _size_limited_channel(app: Flask, usual: Adjustments) -> type[HTTPChannel]:
    """waitress stores a whole body before the app's guard runs, so its size is judged here."""
    site = app.extensions["eraca"]

    def body_limit(head: HTTPRequestParser) -> int:
        environ = {f"HTTP_{name}": head.headers.get(name, "") for name in _CREDENTIALS} | {
            "REQUEST_METHOD": head.command,
            "PATH_INFO": "/" + head.path.removeprefix(site.settings.prefix).lstrip("/"),
            "QUERY_STRING": head.query,
        }
        with app.test_request_context(environ_overrides=environ):
            return int(site.access.body_limit())

    class Parser(HTTPRequestParser):
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.chunked or self.content_length > PUBLIC_BODY_BYTES:
                limit = body_limit(self)
                self.adj = copy(usual)
                self.adj.max_request_body_size = limit + 1  # waitress refuses this size too
                if self.content_length > limit:
                    self.expect_continue = False  # or waitress would ask for the body after all

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
