"""The one-process server behind `eraca serve`."""

import socket
from copy import copy
from typing import Any

import waitress
from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from eraca_dash.study.reading.limits import MAX_UPLOAD_BYTES
from eraca_dash.web.access import PUBLIC_BODY_BYTES

THREADS = 8


def create_server(app: Flask, listener: socket.socket) -> Any:
    server: Any = waitress.create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MAX_UPLOAD_BYTES,
        # The guard must see these to notice a proxy in front of a server with no login.
        clear_untrusted_proxy_headers=False,
    )
    if app.extensions["eraca"].settings.login:
        server.channel_class = _wary_of_strangers(app, server.adj)
    return server


def _wary_of_strangers(app: Flask, usual: Any) -> type[HTTPChannel]:
    """waitress stores a whole body before the app's guard runs, so its size is judged here."""
    for_strangers = copy(usual)
    for_strangers.max_request_body_size = PUBLIC_BODY_BYTES + 1  # waitress refuses this size too

    def is_signed_in(cookie: str) -> bool:
        with app.test_request_context(environ_overrides={"HTTP_COOKIE": cookie}):
            return app.extensions["eraca"].access.user_name is not None

    class Parser(HTTPRequestParser):
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            may_be_large = self.chunked or self.content_length > PUBLIC_BODY_BYTES
            if may_be_large and not is_signed_in(self.headers.get("COOKIE", "")):
                self.adj = for_strangers
                self.expect_continue = False  # or waitress would ask for the body after all

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
