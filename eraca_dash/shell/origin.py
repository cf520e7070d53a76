"""Where a request came from, and the address under which it was made."""

import re
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Request

PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def from_this_machine(request: Request) -> bool:
    """False also for a name rebound to 127.0.0.1, and for a proxy or tunnel that says so."""
    return (
        is_loopback(request.remote_addr or "")
        and is_loopback(re.sub(r":\d+$", "", request.host).strip("[]"))
        and not any(header in request.headers for header in PROXY_HEADERS)
    )


def from_another_site(request: Request) -> bool:
    """Whether another site's page made this request. Following a link from one is fine."""
    headers = request.headers
    origin = headers.get("Origin")
    site = headers.get("Sec-Fetch-Site")
    # A form's own page may withhold its origin, if the browser vouches for it.
    withheld = origin == "null" and site == "same-origin"
    if origin and not withheld and origin.partition("://")[2].lower() != request.host.lower():
        return True
    followed_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    return site in ("cross-site", "same-site") and not followed_link


def served_at(url: str, application: WSGIApplication) -> WSGIApplication:
    """Make every request look as if made to `url`, so that no proxy header needs trusting."""
    parts = urlsplit(url)
    mount = parts.path.rstrip("/")

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if f"{path}/".startswith(f"{mount}/"):
            environ["PATH_INFO"] = path.removeprefix(mount)
        environ.update(
            {"SCRIPT_NAME": mount, "HTTP_HOST": parts.netloc, "wsgi.url_scheme": parts.scheme}
        )
        return application(environ, start_response)

    return mounted
