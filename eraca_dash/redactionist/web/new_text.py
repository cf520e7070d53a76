"""Paste a text, correct its tags, and start a study from it."""

import json
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import TypedDict

import dash_mantine_components as dmc
from dash import Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate
from markupsafe import Markup

from eraca_dash.errors import EracaError
from eraca_dash.plotting.view import ViewState
from eraca_dash.redactionist.grammar import READINGS
from eraca_dash.redactionist.poemspace import Poemspace
from eraca_dash.redactionist.sentences import NO_WORD
from eraca_dash.redactionist.tagging import tag_text
from eraca_dash.redactionist.words import MOST_WORDS, Word, paragraphs_of
from eraca_dash.shell import controls
from eraca_dash.shell.actions import Done, Fields, action
from eraca_dash.shell.components import VIEW, Html, in_browser, template
from eraca_dash.shell.new_studies import check_may_create, new_study_folder
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site

_EXAMPLES = 3
_DRAFT_FIELD = Markup('<input type="hidden" name="draft" value="{}">')


class Draft(TypedDict):
    """Kept by the browser."""

    text: str
    corrections: dict[str, list[str]]  # readings, by the word's position
    shown: int | None  # the word whose readings are in the select


@dataclass(frozen=True)
class TextState(ViewState):
    word: int | None = None  # whose tags are being corrected


def layout(site: Site, study: None, state: TextState) -> html.Div:
    source = [
        html.H2("1. Paste a text"),
        dmc.Textarea(
            id="text-source",
            label="English prose",
            description=f"A paragraph is plenty; the limit is {MOST_WORDS:,} words. "
            "After a blank line, poems take another sentence.",
            autosize=True,
            minRows=4,
            maxRows=6,
        ),
        html.Button("Tag the text", id="text-tag", className="button"),
        Html(id="text-words"),
    ]
    options = [{"value": key, "label": reading.title} for key, reading in READINGS.items()]
    start = [
        dmc.MultiSelect(
            id="text-readings", data=options, searchable=True, disabled=True, label="Read as"
        ),
        html.H2("3. Start the study"),
        controls.form(
            "new-text",
            Html(id="text-poems"),
            Html(template("redactionist/start.html")),
            include="text-source",
            wait="Finding and scoring the poems…",
        ),
    ]
    parts = [
        html.Section(source),
        html.Section(start, id="text-steps", hidden=True),
        dcc.Store("text-draft"),
        dcc.Store("text-restored"),
    ]
    return html.Div(parts, className="sheet erasure-sheet")


def register(site: Site) -> None:
    def words_of(draft: Draft | None) -> list[Word]:
        check_may_create(site)
        text, corrections = (draft["text"], draft["corrections"]) if draft else ("", {})
        return [
            replace(word, readings=tuple(key for key in READINGS if key in corrections[str(at)]))
            if str(at) in corrections
            else word
            for at, word in enumerate(tag_text(text or ""))
        ]

    @site.app.callback(
        Output("text-draft", "data"),
        Output("text-words", "html"),
        Output("text-poems", "html"),
        Output("text-steps", "hidden"),
        Output("text-readings", "value"),
        Output("text-readings", "label"),
        Output("text-readings", "disabled"),
        Input("text-tag", "n_clicks"),
        Input("text-readings", "value"),
        Input("text-restored", "data"),
        VIEW,
        State("text-source", "value"),
        State("text-draft", "data"),
        prevent_initial_call=True,
    )
    def tag(
        _: int,
        readings: list[str] | None,
        restored: Draft | None,
        fragment: str,
        text: str,
        draft: Draft | None,
    ) -> tuple[Draft, Markup, Markup, bool, list[str], str, bool]:
        draft = draft or restored
        if draft and draft["shown"] is not None:
            draft["corrections"][str(draft["shown"])] = readings or []
        if "text-tag.n_clicks" in ctx.triggered_prop_ids and (not draft or draft["text"] != text):
            check_may_create(site)
            corrections = _carried_to(text or "", draft) if draft else {}
            draft = Draft(text=text, corrections=corrections, shown=None)
        if not draft:
            raise PreventUpdate
        words, at = words_of(draft), TextState.parse(fragment).word
        word = words[at] if at is not None and 0 <= at < len(words) else None
        draft["shown"] = at if word else None
        label = f"Read “{word.bare}” as" if word else "Choose a word to correct its tag"
        chosen = list(word.readings) if word else []
        return (
            draft,
            _tags(words, draft["shown"]),
            _poems(words) + _DRAFT_FIELD.format(json.dumps(draft)),
            False,
            chosen,
            label,
            not word,
        )

    source, restored = Output("text-source", "value"), Output("text-restored", "data")
    in_browser(site, "newText.restore", source, restored, Input("text-draft", "id"), at_start=True)
    in_browser(site, "newText.keep", Input("text-source", "value"), Input("text-draft", "data"))

    @action(site, "new-text")
    def start(fields: Fields) -> Done:
        from eraca_dash.redactionist.api import erasure_study

        draft = json.loads(fields["draft"] or "null")
        words = words_of(draft)
        if draft and fields["text-source"] != draft["text"]:
            raise EracaError("The text has changed since it was tagged. Tag it again first.")
        study = erasure_study(new_study_folder(site, fields["name"]), words)
        site.access.grant_creator(study)
        return Done(link=ViewState(study=study.name, page="compose").link())


def _carried_to(text: str, draft: Draft) -> dict[str, list[str]]:
    """The corrections of the words that an edit has left, at their new positions."""
    old, new = ([word.spelling for word in tag_text(each)] for each in (draft["text"], text))
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    moved = {str(was + n): str(now + n) for was, now, size in blocks for n in range(size)}
    return {moved[at]: readings for at, readings in draft["corrections"].items() if at in moved}


def _tags(words: list[Word], chosen: int | None) -> Markup:
    labels = [" / ".join(_short_title(key) for key in word.readings) for word in words]
    return template(
        "redactionist/tags.html",
        words=words,
        labels=labels,
        paragraphs=paragraphs_of(words),
        chosen=chosen,
    )


def _short_title(key: str) -> str:
    return READINGS[key].tags[-1 if key in ("plural", "a", "the") else 0]


def _poems(words: list[Word]) -> Markup:
    try:
        space = Poemspace(words)
    except EracaError as error:
        return Markup('<p class="warning" role="status">{}</p>').format(error)
    examples = [
        " ".join(words[at].text for at in poem[poem != NO_WORD]) for poem in space.poems(_EXAMPLES)
    ]
    return template("redactionist/poemspace.html", space=space, examples=examples)


PAGES = [Page("new-text", "New text", layout, place=60, state=TextState, needs_study=False)]
