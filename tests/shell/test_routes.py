"""Every route and every callback of the real app, tried by each kind of visitor.

Routes and callbacks are found, not listed. The editor's walk is the control: it shows that these
same requests do reach the study, and do write to it.
"""

import json
import re
import shutil
from base64 import b64encode
from dataclasses import dataclass, replace
from types import SimpleNamespace

import pandas as pd
import pytest

from eraca_dash import add_answers
from eraca_dash.redactionist.api import erasure_study
from eraca_dash.server.accounts import Accounts
from eraca_dash.server.app import create_app
from eraca_dash.shell.access import is_public
from eraca_dash.shell.frame import all_pages
from eraca_dash.shell.settings import Settings
from eraca_dash.shell.studies import Studies
from eraca_dash.study.links import create_link
from eraca_dash.study.study import open_study
from tests.lab import PASSWORD, callback_body, plot_body
from tests.studies import append_artifacts

TEXT = "The old dogs chase the small cats and the quiet birds sing sweet songs in green fields."
STUDY, FIRST, SECOND = "secret-study", "P1-secret", "P2-secret"

OPEN_TO_ALL = {
    "/health",
    "/login",
    "/assets/<path:filename>",
    "/compose",
    "/compose/<any(start, status, draft, finish, jump, save):step>",
    "/debrief",
    "/debrief/scene",
}
# These serve the app itself, an account, or an upload that only its owner's token names.
NO_STUDY = (
    r"(/$|/<path|/_|/assets|/health|/log|/account|/import/(?!start|preview|run)"
    r"|/demos|/new-text|new_text\.)"
)
WRITES = {
    "POST /answers/add",
    "POST /answers/remove",
    "POST /debrief/room/notes",
    "POST /debrief/room/plan",
    "POST /debrief/room/recording",
    "POST /debrief/room/scene",
    "POST /debrief/room/withdrawal",
    "POST /export/views",
    "POST /links",
    "POST /findings/exclude",
    "POST /findings/include",
    "POST /findings/not-a-task",
    "POST /findings/not-drafts",
    "POST /findings/plan",
    "POST /nudges",
    "POST /surprise/exclude",
    "POST /surprise/include",
    "POST /surprise/zeros",
    "POST /data/metrics",
    "POST /data/parameters",
    "POST /new-text",
}

KEY = "f" * 32
# One request holds what any route asks for.
QUERY = {"study": STUDY, "person": KEY, "purpose": "debrief"}
FORM = {"here": f"study={STUDY}&page=pair", "name": "A view", "suffix": ".csv"}
BODY = {
    **{"study": STUDY, "name": FIRST, "participant": FIRST, "hours": 1, "afresh": True},
    **{"id": "n1", "writer": "w", "edit": 1, "age": 0, "text": "A note"},
    **{"pairs": [], "prompts": "Why this one?", "names": {}, "kept": [], "key": "k"},
    "tables": ["artifacts"],
    **plot_body(f"study={STUDY}&page=findings"),
}
FIELDS = {  # of an action
    **{"here": f"study={STUDY}&page=findings", "study": STUDY, "typed": "not its name/"},
    **{"person": "1", "artifact": "*", "reason": "A reason", "label": "words"},
    **{"nudge": "jump", "checked": "yes", "name": "made-in-the-walk", "text-source": TEXT},
    **{"answer": "fun", "content": b64encode(f"who,fun\n{SECOND},3\n".encode()).decode()},
    "draft": json.dumps({"text": TEXT, "corrections": {}}),
}
POSTS = [{"json": BODY}, {"json": FIELDS}, {"data": FORM}]
VALUES = {
    "theme": "light",
    "revision": "old",
    "exclude-who": "1",
    "text-source": TEXT,
    "text-draft": {"text": TEXT, "corrections": {}, "shown": None},
}


@dataclass(frozen=True)
class Step:
    name: str
    rule: str
    method: str
    path: str
    sends: dict


def route_steps(server):
    for rule in server.url_map.iter_rules():
        choices = re.search(r"<any\((.*?)\)", rule.rule)
        for filling in choices[1].split(", ") if choices else ["x"]:
            path = re.sub("<.*?>", filling, rule.rule)
            for method in sorted(rule.methods - {"OPTIONS"}):
                for sends in POSTS if method[0] == "P" else [{}]:
                    sends = sends | {"query_string": QUERY}
                    yield Step(f"{method} {rule.rule}", rule.rule, method, path, sends)


def callback_steps(app, listed):
    for callback in listed:
        if callback["clientside_function"]:
            continue
        function = app.callback_map[callback["output"]]["callback"]
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        for page in all_pages() if name == "frame.open_page" else [None]:
            view = f"study={STUDY}&page={page.name if page else 'findings'}"
            values = VALUES | {"view": view, "settled": view, "route": {"fragment": view}}
            body = callback_body(callback, values)
            path = "/_dash-update-component"
            yield Step(f"callback {name}", name, "POST", path, {"json": body})


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    study = erasure_study(home / "studies" / STUDY, TEXT)
    append_artifacts(study, study.backdrop.take(range(8)).assign(participant=[FIRST, SECOND] * 4))
    add_answers(study, pd.DataFrame({"who": [FIRST, SECOND], "fun": [1, 2]}))
    with study.write() as db:
        db.execute("UPDATE participants SET key = ? WHERE name = ?", (KEY, FIRST))
    shutil.copytree(study.folder, home / "studies" / "another")
    links = {use: create_link(study, FIRST, use) for use in ("debrief", "compose")}
    accounts = Accounts(home)
    for name, role, shared in [
        ("editor", "editor", STUDY),
        ("viewer", "viewer", STUDY),
        ("outsider", "editor", "another"),
    ]:
        accounts.add(name, PASSWORD, role)
        accounts.share(name, open_study(home / "studies" / shared))
    app = create_app(replace(Settings.local([home / "studies"], home=home), login=True))
    listed = signed_in(app.server, "editor").get("/_dash-dependencies").json
    FIELDS.update(attribute=next(iter(study.metrics)), designs=study.artifacts["id"][0])
    # Signing out comes last.
    steps = sorted(
        [*route_steps(app.server), *callback_steps(app, listed)], key=lambda s: s.rule == "/logout"
    )
    return SimpleNamespace(server=app.server, study=study, steps=steps, links=links)


def signed_in(server, name):
    client = server.test_client()
    token = re.search(r'name="csrf_token" value="([^"]+)"', client.get("/login").text)[1]
    client.post("/login", data={"name": name, "password": PASSWORD, "csrf_token": token})
    client.get("/")
    client.environ_base["HTTP_X_CSRFTOKEN"] = client.get_cookie("_csrf_token").value
    return client


@pytest.fixture
def walk(lab, monkeypatch):
    """Make every request. Note the answer, and whether it opened, changed or made a study."""
    opened, get = [], Studies.get
    monkeypatch.setattr(Studies, "get", lambda self, name: opened.append(name) or get(self, name))
    database, shelf = lab.study.folder / "study.sqlite", lab.study.folder.parent

    def run(client, **headers):
        original, outcomes = database.read_bytes(), []
        upload = client.post("/import/start", json={}).get_json(silent=True) or {"token": ""}
        headers |= {"X-Requested-With": "fetch", "X-Upload": upload["token"]}
        headers |= {"X-Table": "artifacts", "X-Name": "made.csv"}
        for step in lab.steps:
            opened.clear()
            with client.open(step.path, method=step.method, headers=headers, **step.sends) as it:
                answer = {"status": it.status_code, "text": it.data.decode(errors="replace")}
            changed, made = database.read_bytes() != original, shelf / FIELDS["name"]
            effects = {"opened": STUDY in opened, "changed": changed, "made": made.exists()}
            outcomes.append(SimpleNamespace(name=step.name, rule=step.rule, **answer, **effects))
            shutil.rmtree(made, ignore_errors=True)
            if changed:
                database.write_bytes(original)
        return outcomes

    return run


def named(outcomes, wrong):
    return {outcome.name for outcome in outcomes if wrong(outcome)}


def test_only_these_routes_are_open(lab):
    rules = lab.server.url_map.iter_rules()
    assert {rule.rule for rule in rules if is_public(lab.server, rule.endpoint)} == OPEN_TO_ALL


def test_the_walk_takes_an_editor_everywhere(lab, walk):
    """If this fails for a new route or callback, add what it needs to POSTS or VALUES."""
    outcomes = walk(signed_in(lab.server, "editor"))
    closed = [each for each in outcomes if each.rule not in OPEN_TO_ALL]
    about_studies = named(closed, lambda each: not re.match(NO_STUDY, each.rule))
    assert about_studies - named(closed, lambda each: each.opened) == set()
    assert WRITES - named(closed, lambda each: each.changed or each.made) == set()
    wrote = named(closed, lambda each: each.changed or each.made)
    assert {name for name in wrote if not name.startswith("POST ")} == set()
    assert named(outcomes, lambda each: SECOND in each.text)


def test_a_stranger_gets_nothing(lab, walk):
    outcomes = walk(lab.server.test_client(), **{"X-Eraca-Link": f"study={STUDY}&key=wrong"})
    assert named(outcomes, lambda it: it.rule not in OPEN_TO_ALL and it.status != 401) == set()
    assert named(outcomes, lambda it: it.changed or it.made or "secret" in it.text) == set()


@pytest.mark.parametrize("purpose", ["debrief", "compose"])
def test_a_participant_gets_only_their_own_page(lab, walk, purpose):
    link = {"X-Eraca-Link": f"study={STUDY}&key={lab.links[purpose]}"}
    outcomes = walk(lab.server.test_client(), **link)
    assert named(outcomes, lambda it: it.rule not in OPEN_TO_ALL and it.status != 401) == set()
    assert named(outcomes, lambda it: SECOND in it.text or it.made) == set()
    admitted = {it.rule.split("/")[1] for it in outcomes if it.opened and it.status != 403}
    assert admitted == {purpose}


@pytest.mark.parametrize("demos", [[], ["another"]])
def test_a_visitor_without_the_key_gets_at_most_the_demo(lab, walk, demos):
    shelf = lab.study.folder.parent
    local = Settings.local([shelf], home=shelf.parent)
    app = create_app(replace(local, key="right", demos=tuple(shelf / name for name in demos)))
    outcomes = walk(app.server.test_client(), Authorization="Bearer wrong")
    assert named(outcomes, lambda it: it.opened or it.changed or it.made) == set()
    closed = [it for it in outcomes if it.rule not in OPEN_TO_ALL]
    admitted = {it.rule for it in closed if it.status != 401}
    assert ("frame.open_page" in admitted, "/import/file" in admitted) == (bool(demos), False)
    link = {"X-Eraca-Link": f"study={STUDY}&key={lab.links['compose']}"}
    assert app.server.test_client().post("/compose/start", json={}, headers=link).status_code == 200


def test_a_viewer_reads_and_changes_nothing(lab, walk):
    outcomes = walk(signed_in(lab.server, "viewer"))
    assert named(outcomes, lambda it: SECOND in it.text)
    assert named(outcomes, lambda it: it.changed or it.made) == set()
    uploads = [it for it in outcomes if it.rule in ("/import", "/import/start", "/import/run")]
    assert named(uploads, lambda it: it.status < 400) == set()


def test_a_user_of_another_study_never_reaches_this_one(lab, walk):
    outcomes = walk(signed_in(lab.server, "outsider"))
    assert named(outcomes, lambda it: it.opened or it.changed) == set()
    opening = next(step for step in lab.steps if step.rule == "frame.open_page")
    route = {"id": "route", "property": "data", "value": {"fragment": "page=home"}}
    body = opening.sends["json"] | {"inputs": [route]}
    home = signed_in(lab.server, "outsider").post(opening.path, json=body).text
    assert ("another" in home, STUDY in home) == (True, False)
