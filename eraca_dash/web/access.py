"""The guard before every route. A route is closed unless it is marked `public`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar
from wsgiref.types import WSGIApplication

from flask import Flask, Response, current_app, request
from flask.typing import ResponseReturnValue
from werkzeug.middleware.proxy_fix import ProxyFix

from eraca_dash.web.origin import from_another_site, from_this_machine, served_at
from eraca_dash.web.settings import Settings

if TYPE_CHECKING:
    from eraca_dash.study.study import Study
    from eraca_dash.web.accounts import Role
    from eraca_dash.web.login import Login

View = TypeVar("View", bound=Callable[..., Any])

# The product's own style sheets, scripts and icons, which hold no data.
ASSETS_ENDPOINT = "_dash_assets.static"
PUBLIC_BODY_BYTES = 1 << 20


def public(view: View) -> View:
    """Open a route to people with no account. It must check its own token, if it needs one."""
    view.is_public = True  # type: ignore[attr-defined]
    return view


def is_public(server: Flask, endpoint: str | None) -> bool:
    view = server.view_functions.get(endpoint or "")
    return endpoint == ASSETS_ENDPOINT or getattr(view, "is_public", False)


def plain(message: str, status: int) -> Response:
    return Response(message + "\n", status, mimetype="text/plain")


class Access:
    """Who is asking, and what they may do. Build it before Dash, so that its guard runs first."""

    def __init__(self, server: Flask, settings: Settings) -> None:
        self._login: Login | None = None
        if settings.login:
            # Loaded here so that a local start does not pay for the login libraries.
            from eraca_dash.web import login

            self._login = login.Login(server, settings)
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
        user = self._login.user if self._login else None
        return user.name if user else None

    def may_look_for(self, study_name: str) -> bool:
        """Whether to open a study at all: a fault in a private one must not tell that it exists."""
        if not self._login:
            return True
        user = self._login.user
        return user is not None and study_name in user.studies

    def role(self, study: "Study") -> "Role | None":
        if not self._login:
            return "editor"
        user = self._login.user
        share = user.studies.get(study.name) if user else None
        return share.role if share and share.identity == study.identity else None

    def may_create(self) -> bool:
        if not self._login:
            return True
        user = self._login.user
        return user is not None and user.role == "editor"

    def grant_creator(self, study: "Study") -> None:
        """Give a new study to this request's user alone, whoever once had one of that name."""
        if self._login and self.user_name:
            self._login.accounts.claim(self.user_name, study)

    def _guard(self) -> ResponseReturnValue | None:
        if not self._login and not from_this_machine(request):
            return plain(
                "This server has no login, so it answers only at localhost on its own machine. "
                "To let others in, start it with: eraca serve --login",
                403,
            )
        if from_another_site(request):
            return plain(
                f"Refused: the request did not come from a page of {request.url_root}. "
                "Behind a proxy, set ERACA_URL to the address that people type.",
                403,
            )
        if is_public(current_app, request.endpoint):
            request.max_content_length = PUBLIC_BODY_BYTES
            return None
        return self._login.refusal() if self._login else None


def _keep_private(response: Response) -> Response:
    # Only static files bring a lifetime; data must not outlive a sign-out in any cache.
    if not response.cache_control.max_age and request.endpoint != ASSETS_ENDPOINT:
        response.headers["Cache-Control"] = "no-store"
    return response
