"""The participant's screen: its page, and the one route by which a link follows the debrief."""

import hashlib
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from eraca_dash.debrief.api import screen_page
from eraca_dash.debrief.figures import Debrief, debrief_of
from eraca_dash.debrief.scenes import current_scene, record_scene
from eraca_dash.debrief.screen_scenes import changed_scene, on_screen
from eraca_dash.debrief.web.participants import admit, sent
from eraca_dash.errors import EracaError
from eraca_dash.shell.access import public, text_response
from eraca_dash.shell.site import Site

_SCRIPTS = ("access.js", "ask.js", "debrief/view.js", "debrief/live.js")


def screen_routes(site: Site) -> Blueprint:
    routes = Blueprint("debrief", __name__)

    @routes.get("/debrief")
    @public
    def page() -> str:
        tag = Markup('<script src="{}assets/{}"></script>')
        return screen_page(
            Markup().join(tag.format(site.settings.prefix, name) for name in _SCRIPTS)
        )

    @routes.route("/debrief/scene", methods=["GET", "POST"])
    @public
    def scene() -> ResponseReturnValue:
        study, link = admit(site, "debrief")
        try:
            debrief = debrief_of(study, link.participant)
        except EracaError:
            return text_response(
                "There is nothing to show yet. This page will update by itself.", 409
            )
        # A participant steps through their own work, and can reveal nothing.
        step = changes_sent({"at": int})
        changes = step and step | {"example": -1}
        return answer(debrief, link.participant_id, changes, who="participant", link_id=link.id)

    return routes


def changes_sent(allowed: Mapping[str, type]) -> dict[str, Any]:
    body = request.get_json() if request.method == "POST" else None
    given = body if isinstance(body, dict) else {}
    return {name: sent(name, kind) for name, kind in allowed.items() if name in given}


def answer(
    debrief: Debrief,
    person: int,
    changes: Mapping[str, Any],
    *,
    who: str,
    link_id: int | None = None,
) -> ResponseReturnValue:
    """Make the changes, then tell the screen what it lacks: nothing, the scene, or the deck too."""
    version = debrief.deck["version"]
    current = request.args.get("version") == version
    opening = changes_sent({"afresh": bool})
    # Positions in a deck that has since changed would name the wrong artifact.
    changes = changes if current else {}
    if changes or opening:
        scene = record_scene(
            debrief.study,
            person,
            lambda before: changed_scene(debrief, before, changes),
            event="opened" if opening else "shown",
            who=who,
            link_id=link_id,
            afresh=opening.get("afresh", False),
        )
    else:
        scene = current_scene(debrief.study, person)
    # Made of the scene itself: a line's number in the log would count other people's lines.
    seen = hashlib.sha256(scene.to_json().encode()).hexdigest()[:16]
    if current and request.args.get("seen") == seen:
        return "", 204
    deck: dict[str, Any] = {} if current else {"deck": debrief.deck}
    if deck and link_id is None:  # what a note needs, to name what is on show
        deck |= {"ids": debrief.ids, "pairs": [[each.x, each.y] for each in debrief.pictures]}
        deck["backdropHash"] = debrief.backdrop_hash
    return {"seen": seen, "scene": on_screen(debrief, scene)} | deck
