"""The participant's screen: its page, and the one route by which a link follows the debrief."""

import hashlib
from typing import TypedDict

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from eraca_dash.debrief.api import screen_page
from eraca_dash.debrief.figures import Debrief, debrief_of
from eraca_dash.debrief.screen_scenes import SceneChanges, changed_scene, on_screen
from eraca_dash.debrief.storage import current_scene, record_scene
from eraca_dash.debrief.web.participants import admit, sent_fields
from eraca_dash.errors import EracaError
from eraca_dash.shell.access import public, text_response
from eraca_dash.shell.site import Site

_SCRIPTS = ("ask.js", "debrief/view.js", "debrief/live.js")


class _Step(TypedDict, total=False):
    """A participant steps through their own work, and can reveal nothing."""

    at: int
    draft: int


class _Opening(TypedDict, total=False):
    afresh: bool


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
        step = sent_fields(_Step)
        changes: SceneChanges = {**step, "example": -1} if step else {}
        return answer(debrief, link.participant_id, changes, who="participant", link_id=link.id)

    return routes


def answer(
    debrief: Debrief, person: int, changes: SceneChanges, *, who: str, link_id: int | None = None
) -> ResponseReturnValue:
    """Make the changes, then tell the screen what it lacks: nothing, the scene, or the deck too."""
    version = debrief.deck["version"]
    current = request.args.get("version") == version
    opening = sent_fields(_Opening)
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
    # A hash of the scene, because its number in the log would reveal other people's activity.
    seen = hashlib.sha256(scene.to_json().encode()).hexdigest()[:16]
    if current and request.args.get("seen") == seen:
        return "", 204
    reply = {"seen": seen, "scene": on_screen(debrief, scene)}
    if current:
        return reply
    # The researcher's notes name what is on show. A participant's screen gets no ids.
    pairs = [[each.x, each.y] for each in debrief.pictures]
    names = {"ids": debrief.ids, "pairs": pairs, "backdropHash": debrief.backdrop_hash}
    return {**reply, "deck": debrief.deck, **(names if link_id is None else {})}
