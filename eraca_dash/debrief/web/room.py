"""The researcher's side of a debrief. Each route takes `study`, and most a `person`, by key."""

import io
import re
import time
from dataclasses import asdict

from flask import Blueprint, Response, request, send_file
from flask.typing import ResponseReturnValue

from eraca_dash.debrief.api import debrief_html
from eraca_dash.debrief.figures import debrief_of
from eraca_dash.debrief.notes import notes_csv, what_is_gone
from eraca_dash.debrief.plan import save_debrief_plan
from eraca_dash.debrief.questions import questions, screen_questions
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.screen_scenes import SceneChanges
from eraca_dash.debrief.storage import (
    Interviewee,
    NoSuchParticipant,
    Note,
    list_notes,
    mark_recording,
    save_note,
)
from eraca_dash.debrief.web.interviewee import UnknownParticipant, interviewee, subject_of_queued
from eraca_dash.debrief.web.participants import sent, sent_fields
from eraca_dash.debrief.web.screen import answer
from eraca_dash.debrief.withdrawal import BEYOND_REACH, MAY_NAME_THEM, in_words, withdraw
from eraca_dash.errors import EracaError
from eraca_dash.server import clear_copies
from eraca_dash.shell.access import text_response
from eraca_dash.shell.site import Refused, Site
from eraca_dash.study.study import Study
from eraca_dash.study.withdrawal import holdings

_NOT_DELETED = "Someone else has changed that note, so it was not deleted. Here is their text."


def room_routes(site: Site) -> Blueprint:
    routes = Blueprint("debrief_room", __name__, url_prefix="/debrief/room")
    routes.register_error_handler(Refused, lambda error: text_response(str(error), 403))
    routes.register_error_handler(NoSuchParticipant, lambda error: text_response(str(error), 410))
    routes.register_error_handler(UnknownParticipant, lambda error: text_response(str(error), 409))

    def the_study() -> Study:
        return site.study_named(request.args.get("study", ""), edit=request.method == "POST")

    def named() -> tuple[str, str]:
        return request.args.get("study", ""), request.args.get("person", "")

    def the_person() -> Interviewee:
        return interviewee(site, *named(), edit=request.method == "POST")

    def the_queued_person() -> Interviewee:
        """For what waited in a browser, where someone else may have signed in since."""
        if sent("user", str, "") not in ("", site.access.user_name):
            raise Refused("Another account is signed in.")
        name, artifact = sent("name", str, ""), sent("artifact", str, "")
        return subject_of_queued(site, *named(), name=name, artifact=artifact)

    def who() -> str:
        return site.access.user_name or "researcher"

    @routes.route("/scene", methods=["GET", "POST"])
    def scene() -> ResponseReturnValue:
        study, person, name = the_person()
        try:
            debrief = debrief_of(study, name)
        except EracaError as error:
            return text_response(str(error), 409)
        return answer(debrief, person, sent_fields(SceneChanges), who=who())

    @routes.post("/recording")
    def recording() -> ResponseReturnValue:
        study, person, _ = the_queued_person()
        mark_recording(
            study, person, _scene_sent(), mark=sent("id", str), at=_time_sent(), who=who()
        )
        return "", 204

    @routes.get("/questions")
    def without_reasons() -> ResponseReturnValue:
        study, _, name = the_person()
        return screen_questions(debrief_of(study, name))

    @routes.get("/reasons")
    def with_reasons() -> ResponseReturnValue:
        study, _, name = the_person()
        debrief = debrief_of(study, name)
        return [
            [
                {**shown, "reasons": question.reasons}
                for shown, question in zip(listed, questions(debrief, pair), strict=True)
            ]
            for pair, listed in enumerate(screen_questions(debrief))
        ]

    @routes.route("/notes", methods=["GET", "POST"])
    def notes() -> ResponseReturnValue:
        if request.method != "POST":
            study, person, name = the_person()
            return [
                asdict(note) | {"gone": what_is_gone(study, name, note.scene)}
                for note in list_notes(study, person)
            ]
        study, person, _ = the_queued_person()
        saved = save_note(study, person, _note_sent(who()), base=sent("base", str, ""))
        return ("", 204) if saved else {"conflict": _NOT_DELETED}

    @routes.get("/notes.csv")
    def notes_file() -> Response:
        study, _, name = the_person() if "person" in request.args else (the_study(), 0, None)
        return _download(
            notes_csv(study, name).encode("utf-8-sig"), f"notes-{name or study.name}.csv"
        )

    @routes.get("/debrief.html")
    def offline_file() -> Response:
        study, _, name = the_person()
        return _download(debrief_html(study, name).encode(), f"debrief-{name}.html")

    @routes.post("/plan")
    def plan() -> ResponseReturnValue:
        study = the_study()
        pairs = [pair for pair in sent("pairs", list) if isinstance(pair, list)]
        saved = save_debrief_plan(
            study,
            pairs=[[str(name) for name in pair] for pair in pairs],
            prompts=sent("prompts", str).splitlines(),
            names={name: str(text) for name, text in sent("names", dict).items()},
        )
        return asdict(saved)

    @routes.route("/withdrawal", methods=["GET", "POST"])
    def withdrawal() -> ResponseReturnValue:
        study, _, name = the_person()
        if request.method != "POST":
            held = holdings(study, name)
            message = f"This deletes {in_words(study, held)}, for good."
            return {"message": message, "advice": MAY_NAME_THEM, "mentions": held.mentions}
        if sent("name", str).strip() != name.strip():
            raise EracaError(f"Nothing was deleted. To confirm, type the name exactly: {name}")
        deleted = withdraw(study, name, lambda: clear_copies(site.settings, site.cache))
        left = [MAY_NAME_THEM, "; ".join(deleted.mentions)] if deleted.mentions else []
        said = f"Deleted {in_words(study, deleted)}."
        return {"message": " ".join([said, BEYOND_REACH, *left])}

    return routes


def _time_sent() -> float:
    """The browser says how old a note or mark is, not when it began: its clock may be wrong."""
    return time.time() - max(sent("age", float), 0)


def _scene_sent() -> Scene:
    return Scene(**{key: sent(key, type(bare), bare) for key, bare in asdict(Scene()).items()})


def _note_sent(who: str) -> Note:
    return Note(
        id=sent("id", str),
        time=_time_sent(),
        who=who,
        scene=_scene_sent(),
        text=sent("text", str),
        writer=sent("writer", str),
        edit=sent("edit", int),
    )


def _download(content: bytes, name: str) -> Response:
    allowed = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "_", name)
    return send_file(io.BytesIO(content), as_attachment=True, download_name=allowed)
