"""Signing in and out, and the checks on each signed-in request."""

import logging
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import quote

import flask_login
from flask import Blueprint, Flask, Response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf, validate_csrf
from wtforms import ValidationError

from eraca_dash.errors import EracaError
from eraca_dash.server.accounts import SESSION_SECONDS, SHORTEST_PASSWORD, Accounts, User, fold
from eraca_dash.server.attempts import Attempts
from eraca_dash.shell.access import Access, Role, is_page_load, public, text_response
from eraca_dash.shell.settings import Settings

if TYPE_CHECKING:
    from eraca_dash.study.study import Study

log = logging.getLogger(__name__)

# Dash copies this cookie into this header on every callback.
CSRF_COOKIE = "_csrf_token"
CSRF_HEADER = "X-CSRFToken"
TOO_MANY = "Too many attempts. Wait 15 minutes, then try again."


@dataclass
class _Session(flask_login.UserMixin):
    id: str
    """The session's token rather than the account's name, so that the server can end it."""
    user: User | None = None


class LoginAccess(Access):
    """People sign in, and see only the studies that are shared with them."""

    def __init__(self, server: Flask, settings: Settings) -> None:
        super().__init__(server, settings)
        self.accounts = Accounts(settings.home)
        self._attempts = Attempts(self.accounts)
        self._prefix = settings.prefix
        self._secure = (settings.url or "").startswith("https:")
        server.config.update(
            SECRET_KEY=self.accounts.secret_key(),
            SESSION_COOKIE_NAME="eraca_session",
            SESSION_COOKIE_PATH=self._prefix,
            SESSION_COOKIE_SAMESITE="Lax",
            SESSION_COOKIE_SECURE=self._secure,
            SESSION_PROTECTION=None,  # It only marks sessions as stale, which nothing here reads.
            PERMANENT_SESSION_LIFETIME=timedelta(seconds=SESSION_SECONDS),
            WTF_CSRF_TIME_LIMIT=None,  # The token ends with its session, not during an interview.
        )
        manager = flask_login.LoginManager(server, add_context_processor=False)
        manager.user_loader(self._load)
        pages = Blueprint("login", __name__)
        pages.add_url_rule("/login", "sign_in", self._sign_in, methods=["GET", "POST"])
        pages.add_url_rule("/logout", "sign_out", self._sign_out, methods=["POST"])
        pages.add_url_rule("/account", "account", self._account, methods=["GET", "POST"])
        pages.context_processor(lambda: {"csrf_token": generate_csrf, "prefix": self._prefix})
        server.register_blueprint(pages)
        server.after_request(self._offer_csrf_token)

    @property
    def user(self) -> User | None:
        return getattr(flask_login.current_user, "user", None)

    @property
    def user_name(self) -> str | None:
        return self.user.name if self.user else None

    def is_known(self) -> bool:
        return self.user is not None

    def may_look_for(self, study_name: str) -> bool:
        return self.user is not None and study_name in self.user.studies

    def role(self, study: "Study") -> Role | None:
        share = self.user.studies.get(study.name) if self.user else None
        return share.role if share and share.identity == study.identity else None

    def may_create(self) -> bool:
        return self.user is not None and self.user.role == "editor"

    def may_upload(self) -> bool:
        shares = self.user.studies.values() if self.user else ()
        return self.may_create() or any(share.role == "editor" for share in shares)

    def grant_creator(self, study: "Study") -> None:
        if self.user:
            self.accounts.claim(self.user.name, study)

    def _refusal(self) -> ResponseReturnValue | None:
        if self.user:
            if request.method in ("GET", "HEAD", "OPTIONS") or _has_csrf_token():
                return None
            return text_response("This page is out of date. Reload it, then try again.", 403)
        # An open debrief goes blank on a 401, also when its user was the last.
        if self.accounts.is_empty() and (is_page_load() or not request.cookies):
            return _no_accounts()
        if not is_page_load():
            return text_response("You are signed out. Sign in, then try again.", 401)
        # Rebuilt from the path alone, so it cannot lead to another site.
        session["after_login"] = self._prefix + quote(request.path.lstrip("/")[:200])
        return redirect(url_for("login.sign_in"))

    def _load(self, token: str) -> _Session | None:
        user = self.accounts.signed_in(token)
        return _Session(token, user) if user else None

    @public
    def _sign_in(self) -> ResponseReturnValue:
        if self.accounts.is_empty():
            return _no_accounts()
        if request.method != "POST":
            return redirect(self._prefix) if self.user else render_template("server/login.html")
        name = request.form.get("name", "")
        destination = session.get("after_login", self._prefix)
        if not _has_csrf_token():
            problem, status = "The form had expired, or cookies are blocked. Try again.", 400
        elif not self._attempts.allow(name, _address()):
            log.warning("Too many sign-in attempts from %s", _address())
            problem, status = TOO_MANY, 429
        elif self._start_session(name, request.form.get("password", "")):
            return redirect(destination, 303)
        else:
            problem, status = "That name and password do not match.", 401
        return render_template("server/login.html", name=name, problem=problem), status

    def _start_session(self, name: str, password: str) -> bool:
        token = self.accounts.sign_in(name, password)
        if token is None:
            log.warning("Failed sign-in from %s", _address())
            return False
        log.info("%s signed in from %s", fold(name), _address())
        self._attempts.succeeded(name, _address())
        session.clear()
        flask_login.login_user(_Session(token, self.accounts.signed_in(token)))
        return True

    def _sign_out(self) -> ResponseReturnValue:
        self.accounts.sign_out(flask_login.current_user.get_id())
        session.clear()
        return redirect(url_for("login.sign_in"), 303)

    def _account(self) -> ResponseReturnValue:
        problem = None
        if request.method == "POST" and self.user:
            try:
                self._change_password(self.user.name)
                return redirect(url_for("login.account", changed=1), 303)
            except EracaError as error:
                problem = str(error)
        page = render_template(
            "server/account.html", user=self.user, problem=problem, shortest=SHORTEST_PASSWORD
        )
        return page, 400 if problem else 200

    def _change_password(self, name: str) -> None:
        password = request.form.get("new", "")
        if password != request.form.get("again"):
            raise EracaError("The two new passwords differ, so nothing was changed.")
        if not self._attempts.allow(name, _address()):
            raise EracaError(TOO_MANY)
        if not self.accounts.sign_in(name, request.form.get("current", "")):
            raise EracaError("That is not your current password.")
        self.accounts.set_password(name, password)
        self._start_session(name, password)

    def _offer_csrf_token(self, response: Response) -> Response:
        if response.mimetype == "text/html" and response.status_code == 200 and self.user:
            response.set_cookie(
                CSRF_COOKIE, generate_csrf(), path=self._prefix, secure=self._secure, samesite="Lax"
            )
        return response


def _has_csrf_token() -> bool:
    try:
        # The header comes first: reading the form would consume a streamed upload.
        validate_csrf(request.headers.get(CSRF_HEADER) or request.form.get("csrf_token"))
    except ValidationError:
        return False
    return True


def _address() -> str:
    return request.remote_addr or "unknown"


def _no_accounts() -> Response:
    return text_response(
        "This server has no accounts yet. On the server, run: eraca user add NAME --role editor",
        503,
    )
