"""The participant's page, and a debrief as a file that works offline."""

import base64
import hashlib
import json
import os
from pathlib import Path

from markupsafe import Markup

from eraca_dash.debrief.figures import debrief_of
from eraca_dash.debrief.questions import questions, screen_questions
from eraca_dash.debrief.still import opening_still
from eraca_dash.errors import EracaError, writing
from eraca_dash.kinds.registry import style_sheet
from eraca_dash.plotting.theme import css_variables
from eraca_dash.resources import ASSETS
from eraca_dash.study.study import Study, StudyLike, open_study

# Always light, so that every participant sees the same picture and "darker" always means more.
_PAGE = Markup("""<!doctype html>
<html lang="en" data-theme="light" class="debrief-screen">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
<title>What you made</title>
<link rel="icon" href="data:,">
{head}
<style>{style}</style>
</head>
<body>
<main><debrief-view>{still}</debrief-view></main>
{scripts}
</body>
</html>
""")


_NEEDS_SCRIPTS = Markup(
    "<noscript>This page needs JavaScript. Please open it in a web browser.</noscript>"
)


def screen_page(scripts: Markup, head: Markup | None = None, still: Markup = _NEEDS_SCRIPTS) -> str:
    """The participant's page. Its scripts make it live or offline, and replace `still`."""
    style = css_variables() + style_sheet() + _asset("debrief/view.css")
    return str(_PAGE.format(head=head or "", style=Markup(style), scripts=scripts, still=still))


def debrief_html(study: StudyLike, participant: str) -> str:
    debrief = debrief_of(open_study(study), participant)
    data = json.dumps({"deck": debrief.deck, "questions": screen_questions(debrief)})
    script = _asset("debrief/view.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    scripts = Markup(
        '<script type="application/json" id="debrief-data">{}</script><script>{}</script>'
    )
    return screen_page(
        scripts.format(Markup(data.replace("<", "\\u003c")), Markup(script)),
        Markup('<meta http-equiv="Content-Security-Policy" content="{}">').format(policy),
        opening_still(debrief),
    )


def write_debrief(study: StudyLike, participant: str, file: str | os.PathLike[str]) -> Path:
    """Write one participant's debrief as an HTML file that holds nothing about anyone else.

    eraca.write_debrief(study, "P1", "P1.html")
    """
    path = Path(file).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise EracaError(f"A debrief is a web page: end its name in .html, unlike {path.name}.")
    content = debrief_html(study, participant).encode()
    with writing(path):
        path.write_bytes(content)
    return path


def crib_sheet(study: Study, participant: str) -> str:
    """For the researcher: the questions in the order that the file asks them, and why."""
    debrief, lines = debrief_of(study, participant), []
    titles = [f"{debrief.title(p.x)} and {debrief.title(p.y)}" for p in debrief.pictures]
    for pair, title in enumerate(titles or ["No picture: there are not two metrics to draw"]):
        lines.append(title)
        for question in questions(debrief, pair):
            subject = "Made by the tool" if question.at is None else f"Number {question.at + 1}"
            reasons = " ".join(f"{heading}: {sentence}" for heading, sentence in question.reasons)
            lines.append(f"  - {f'{subject}. {reasons}' if reasons else question.prompt}")
    return "\n".join(lines)


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")
