"""The participant's side of Compose: a plain page, and the few requests that its link allows."""

from functools import lru_cache
from typing import TypeVar

from flask import Blueprint, abort, render_template

from eraca_dash.debrief import admit, sent
from eraca_dash.redactionist.compose import Answer, ComposeSession
from eraca_dash.redactionist.composing import Composer
from eraca_dash.redactionist.source import source_of
from eraca_dash.shell.access import public
from eraca_dash.shell.site import Site

_TEXTS_KEPT = 16
T = TypeVar("T")


def compose_blueprint(site: Site) -> Blueprint:
    routes = Blueprint("compose", __name__)
    composers = lru_cache(_TEXTS_KEPT)(Composer)

    @routes.get("/compose")
    @public
    def page() -> str:
        return render_template("redactionist/participant.html", prefix=site.settings.prefix)

    @routes.post("/compose/<any(start, status, draft, finish, jump, save):step>")
    @public
    def act(step: str) -> Answer:
        study, link = admit(site, "compose")
        session = ComposeSession(study, link, composers(source_of(study).words))
        kept = _listed("kept", int)
        if step == "start":
            return session.start()
        if step == "status":
            return session.status()
        if step == "draft":
            return session.show(kept, *_listed("near", int)[:1])
        if step == "save":
            return session.save(kept, _listed("helps", str), sent("key", str))
        return session.finish(kept) if step == "finish" else session.jump(kept)

    return routes


def _listed(name: str, kind: type[T]) -> list[T]:
    values = sent(name, list, [])
    if any(type(value) is not kind for value in values):
        abort(400)
    return values
