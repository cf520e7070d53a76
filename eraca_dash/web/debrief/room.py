"""The researcher's side of a debrief. Each route takes `study`, and most a `person`, by id."""

import io
import time
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from eraca_dash.errors import EracaError
from eraca_dash.figures.debrief import debrief_of
from eraca_dash.figures.debrief_questions import questions, screen_questions
from eraca_dash.study.csv_out import write_csv
from eraca_dash.study.debrief_plan import save_debrief_plan
from eraca_dash.study.notes import Note, list_notes, notes_and_log, save_note
from eraca_dash.study.scenes import NoSuchParticipant, Scene, participant_name, record_scene
from eraca_dash.study.study import Study
from eraca_dash.study.withdrawal import holdings
from eraca_dash.web.access import plain
from eraca_dash.web.debrief.copies import clear_copies
from eraca_dash.web.debrief.screen import answer, changes_sent
from eraca_dash.web.participants import sent
from eraca_dash.web.site import Refused, Site
from eraca_dash.workflows.debrief import debrief_html
from eraca_dash.workflows.debrief_scenes import changed_scene
from eraca_dash.workflows.withdrawal import BEYOND_REACH, in_words, withdraw

_REVEALS = {
    "at": int,
    "pair": int,
    "backdrop": bool,
    "path": bool,
    "question": int,
    "prompt": str,
    "example": int,
}


def room_routes(site: Site) -> Blueprint:
    routes = Blueprint("debrief_room", __name__, url_prefix="/debrief/room")
    routes.register_error_handler(Refused, lambda error: plain(str(error), 403))
    routes.register_error_handler(NoSuchParticipant, lambda error: plain(str(error), 410))

    def the_study() -> Study:
        return site.study_named(request.args.get("study", ""), edit=request.method == "POST")

    def the_person() -> tuple[Study, int, str]:
        study, person = the_study(), request.args.get("person", 0, type=int)
        return study, person, participant_name(study, person)

    def who() -> str:
        return site.access.user_name or "researcher"

    @routes.route("/scene", methods=["GET", "POST"])
    def scene() -> ResponseReturnValue:
        study, person, name = the_person()
        changes = changes_sent(_REVEALS)
        return answer(debrief_of(study, name), person, changes, who=who())

    @routes.post("/recording")
    def recording() -> ResponseReturnValue:
        study, person, name = the_person()
        debrief = debrief_of(study, name)
        record_scene(
            study, person, lambda now: changed_scene(debrief, now, {}), event="recording", who=who()
        )
        return "", 204

    @routes.get("/questions")
    def without_reasons() -> list[Any]:
        study, _, name = the_person()
        return screen_questions(debrief_of(study, name))

    @routes.get("/reasons")
    def with_reasons() -> list[Any]:
        study, _, name = the_person()
        debrief = debrief_of(study, name)
        offered = screen_questions(debrief)
        for pair, listed in enumerate(offered):
            for entry, question in zip(listed, questions(debrief, pair), strict=True):
                entry["reasons"] = question.reasons
        return offered

    @routes.route("/notes", methods=["GET", "POST"])
    def notes() -> ResponseReturnValue:
        study, person, _ = the_person()
        if request.method != "POST":
            return [asdict(note) for note in list_notes(study, person)]
        save_note(study, person, _note_sent(who()), base=sent("base", str, ""))
        return "", 204

    @routes.get("/notes.csv")
    def notes_file() -> Response:
        study = the_study()
        name = the_person()[2] if "person" in request.args else None
        text = io.StringIO()
        write_csv(notes_and_log(study, name), text)
        return _download(text.getvalue().encode("utf-8-sig"), f"notes-{name or study.name}.csv")

    @routes.get("/debrief.html")
    def offline_file() -> Response:
        study, _, name = the_person()
        return _download(debrief_html(study, name).encode(), f"debrief-{name}.html")

    @routes.post("/plan")
    def plan() -> dict[str, Any]:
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
    def withdrawal() -> dict[str, str]:
        study, _, name = the_person()
        if request.method != "POST":
            return {"message": f"This deletes {in_words(holdings(study, name))}, for good."}
        if sent("name", str).strip() != name.strip():
            raise EracaError(f"Nothing was deleted. To confirm, type the name exactly: {name}")
        deleted = withdraw(study, name, lambda: clear_copies(site.settings, site.cache))
        return {"message": f"Deleted {in_words(deleted)}. {BEYOND_REACH}"}

    return routes


def _note_sent(who: str) -> Note:
    """The browser says how old a note is, not when it began: its clock may be wrong."""
    return Note(
        id=sent("id", str),
        time=time.time() - max(sent("age", float), 0),
        who=who,
        scene=Scene(**{key: sent(key, type(bare), bare) for key, bare in asdict(Scene()).items()}),
        text=sent("text", str),
        writer=sent("writer", str),
        edit=sent("edit", int),
    )


def _download(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=secure_filename(name))
