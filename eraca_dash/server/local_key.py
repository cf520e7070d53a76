"""The key that keeps the machine's other accounts out of a server with no login."""

import hashlib
import secrets
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from flask import Flask, redirect, render_template, request
from flask.typing import ResponseReturnValue

from eraca_dash.shell.access import Access, Role, is_page_load, text_response
from eraca_dash.shell.settings import Settings, private_folder

if TYPE_CHECKING:
    from eraca_dash.study.study import Study

FILE_NAME = "key"
_KEPT_FOR = timedelta(days=30)


def stored_key(home: Path) -> str:
    """Made on first use and then kept, so that open tabs and bookmarks outlast a restart."""
    file = private_folder(home) / FILE_NAME
    file.touch(mode=0o600)
    if not (key := file.read_text("ascii").strip()):
        file.write_text(key := secrets.token_hex(24), "ascii")
    return key


class KeyAccess(Access):
    """Whoever has the key may do anything. Everyone else on the machine gets only the demos."""

    def __init__(self, server: Flask, settings: Settings) -> None:
        super().__init__(server, settings)
        self._key = settings.key
        self._single_use_key = ""
        # Browsers share cookies between ports, where a server with another key may be.
        self._cookie = f"eraca_key_{hashlib.sha256(self._key.encode()).hexdigest()[:8]}"

    def single_use_key(self) -> str:
        """For the address that starts a browser, since other accounts can read a command line."""
        self._single_use_key = secrets.token_hex(24)
        return self._single_use_key

    def is_known(self) -> bool:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        offered = request.cookies.get(self._cookie, ""), request.args.get("key", ""), bearer
        return any(_matches(each, self._key) for each in offered)

    def may_look_for(self, study_name: str) -> bool:
        return self.is_known() or any(demo.name == study_name for demo in self._settings.demos)

    def role(self, study: "Study") -> Role | None:
        return "editor" if self.is_known() or study.folder in self._settings.demos else None

    def _refusal(self) -> ResponseReturnValue | None:
        # People paste the whole address where the page asks for the key.
        offered = request.args.get("key", "").rpartition("key=")[2].partition("#")[0].strip()
        if _matches(offered, self._single_use_key):
            self._single_use_key = ""
            return self._remember_key()
        if is_page_load() and offered and (_matches(offered, self._key) or self.is_known()):
            return self._remember_key()
        if self.is_known():
            return None
        if self._settings.demos and not offered and request.blueprint != "importing":
            return None
        if not is_page_load():
            return text_response("Open the address that eraca serve printed, with its key.", 401)
        problem = "That is not this server’s key." if offered else None
        page = render_template(
            "server/key.html",
            prefix=self._settings.prefix,
            problem=problem,
            query=_query_without_key(),
        )
        return page, 401

    def _remember_key(self) -> ResponseReturnValue:
        """Move the key from the address to a cookie, so that a copied address does not hold it."""
        address = self._settings.prefix + quote(request.path.lstrip("/"))
        query = urlencode(_query_without_key())
        response = redirect(f"{address}?{query}" if query else address, 303)
        response.set_cookie(self._cookie, self._key, _KEPT_FOR, httponly=True, samesite="Lax")
        return response


def _matches(offered: str, key: str) -> bool:
    return bool(key) and secrets.compare_digest(offered.encode(), key.encode())


def _query_without_key() -> list[tuple[str, str]]:
    return [(name, value) for name, value in request.args.items(multi=True) if name != "key"]
