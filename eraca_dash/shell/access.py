"""The guard before every route. A route is closed unless it is marked `public`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeVar
from wsgiref.types import WSGIApplication

from flask import Flask, Response, current_app, request
from flask.typing import ResponseReturnValue
from werkzeug.middleware.proxy_fix import ProxyFix

from eraca_dash.limits import MAX_UPLOAD_BYTES, MEGABYTE
from eraca_dash.shell.internals import ASSETS_ENDPOINT
from eraca_dash.shell.origin import from_another_site, from_this_machine, served_at
from eraca_dash.shell.settings import Settings

if TYPE_CHECKING:
    from eraca_dash.study.study import Study

Role = Literal["viewer", "editor"]
View = TypeVar("View", bound=Callable[..., ResponseReturnValue])

PUBLIC_BODY_BYTES = MEGABYTE
RESEARCHER_BODY_BYTES = 4 * MEGABYTE


def public(view: View) -> View:
    """Open a route to people with no account. It must check its own token, if it needs one."""
    view.is_public = True  # type: ignore[attr-defined]
    return view


def takes_uploads(view: View) -> View:
    """Let an editor send this route a large body. It must stream the body to disk."""
    view.takes_uploads = True  # type: ignore[attr-defined]
    return view


def is_public(server: Flask, endpoint: str | None) -> bool:
    view = server.view_functions.get(endpoint or "")
    return endpoint == ASSETS_ENDPOINT or getattr(view, "is_public", False)


def is_page_load() -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("Accept", "")


def text_response(message: str, status: int) -> Response:
    return Response(message + "\n", status, mimetype="text/plain")


class Access:
    """Who is asking, and what they may do. Build it before Dash, so that its guard runs first.

    This class lets anyone on the machine do anything. `KeyAccess` and `LoginAccess` narrow that.
    """

    def __init__(self, server: Flask, settings: Settings) -> None:
        self._settings = settings
        application: WSGIApplication = server.wsgi_app
        if settings.url:
            application = served_at(settings.url, application)
        if settings.proxies:
            application = ProxyFix(application, x_for=settings.proxies, x_proto=0)
        server.wsgi_app = application  # type: ignore[method-assign, assignment]
        server.before_request(self._guard)
        server.after_request(_keep_private)

    @property
    def user_name(self) -> str | None:
        """The account behind this request; None for a participant, or with login off."""
        return None

    def is_known(self) -> bool:
        """Whether the visitor has signed in, or has the server's key."""
        return True

    def may_look_for(self, study_name: str) -> bool:
        """Whether to open a study at all: a fault in a private one must not tell that it exists."""
        return True

    def role(self, study: "Study") -> Role | None:
        return "editor"

    def may_create(self) -> bool:
        return self.is_known()

    def may_upload(self) -> bool:
        return self.is_known()

    def grant_creator(self, study: "Study") -> None:
        """Give a new study to this request's user alone, whoever once had one of that name."""

    def body_limit(self) -> int:
        """The most bytes that this visitor may send to this route."""
        if is_public(current_app, request.endpoint) or not self.is_known():
            return PUBLIC_BODY_BYTES
        view = current_app.view_functions.get(request.endpoint or "")
        is_upload = getattr(view, "takes_uploads", False) and self.may_upload()
        return MAX_UPLOAD_BYTES if is_upload else RESEARCHER_BODY_BYTES

    def _refusal(self) -> ResponseReturnValue | None:
        """The answer to a request that may not go on to a closed route."""
        return None

    def _guard(self) -> ResponseReturnValue | None:
        if not self._settings.login and not from_this_machine(request):
            return text_response(
                "This server has no login, so it answers only at localhost on its own machine. "
                "To let others in, start it with: eraca serve --login",
                403,
            )
        if from_another_site(request):
            return text_response(
                f"Refused: the request did not come from a page of {request.url_root}. "
                "Behind a proxy, set ERACA_URL to the address that people type.",
                403,
            )
        # Flask holds a body of unstated length to the limit as it is read.
        limit = request.max_content_length = self.body_limit()
        if (request.content_length or 0) > limit:
            return text_response(
                f"That is too much to send here: the limit is {limit >> 20:,} MB.", 413
            )
        return None if is_public(current_app, request.endpoint) else self._refusal()


def _keep_private(response: Response) -> Response:
    # Only static files bring a lifetime; data must not outlive a sign-out in any cache.
    if not response.cache_control.max_age and request.endpoint != ASSETS_ENDPOINT:
        response.headers["Cache-Control"] = "no-store"
    return response
