"""Letting a participant in by their link. Its token comes in a header, so no log sees it."""

from typing import Any, TypeVar, get_type_hints
from urllib.parse import parse_qsl

from flask import request
from werkzeug.exceptions import HTTPException

from eraca_dash.errors import EracaError
from eraca_dash.shell.access import text_response
from eraca_dash.shell.site import Site
from eraca_dash.study.links import Link, find_link, link_address
from eraca_dash.study.study import Study

T = TypeVar("T")

HEADER = "X-Eraca-Link"
"""Holds the fragment of the link, without its "#"."""
ENDED = "This link has ended, or is not complete. Please ask the researcher for a new one."


def admit(site: Site, purpose: str) -> tuple[Study, Link]:
    """The study and link of this request. Every refusal is the same, so none tells what exists."""
    fields = dict(parse_qsl(request.headers.get(HEADER, "")))
    for study in site.studies.ever_named(fields.get("study", "")):
        if link := find_link(study, fields.get("key", ""), purpose):
            return study, link
    raise HTTPException(response=text_response(ENDED, 403))


def link_url(site: Site, study: Study, purpose: str, token: str) -> str:
    return link_address(site.settings.url or request.url_root, study, purpose, token)


def sent(name: str, kind: type[T], default: T | None = None) -> T:
    """A field of the request's JSON object. Without a default, it must be there."""
    body = request.get_json()
    value: Any = body.get(name, default) if isinstance(body, dict) else None
    given: type = type(value)
    is_number = given in (int, float)
    if not (given is kind or (kind is float and is_number)) or (
        is_number and not abs(value) < 2**53
    ):
        raise EracaError(f"The request has no usable {name!r}. Reload the page, then try again.")
    # Half an emoji, as a browser can send it, is not text that SQLite takes.
    return value.encode(errors="replace").decode() if given is str else value


def sent_fields(shape: type[T]) -> T:
    """Those fields of this TypedDict that the request has. Other fields are ignored."""
    body = request.get_json() if request.method == "POST" else None
    given = body if isinstance(body, dict) else {}
    kinds = get_type_hints(shape)
    return shape(**{name: sent(name, kind) for name, kind in kinds.items() if name in given})
