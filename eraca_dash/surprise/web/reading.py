"""The panel beside the plot: the selected design, the typed one, or the attribute in brief."""

from typing import Any

import numpy as np
from markupsafe import Markup

from eraca_dash.arrays import Indices
from eraca_dash.kinds import registry
from eraca_dash.shell.components import template
from eraca_dash.study.study import Study
from eraca_dash.study.zeros import ZEROS_ARE_GAPS
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.state import stored_designs
from eraca_dash.surprise.web.meaning import override

_HIGHLIGHTS = 5


def reading(study: Study, view: AnalysisView, may_edit: bool) -> Markup:
    if view.focus is not None:
        return _design(study, view, view.focus, may_edit)
    if view.state.drafted.keys() & view.analysis.designs.titles.keys():
        return _draft(view)
    if view.state.plot == "firsts":
        return template("surprise/firsts.html", noun=view.analysis.designs.noun)
    return _attribute(study, view, may_edit)


def _design(study: Study, view: AnalysisView, place: int, may_edit: bool) -> Markup:
    analysis, attribute = view.analysis, view.state.attribute
    designs, scores = analysis.designs, view.scores
    row, stored = designs.frame.index[place], stored_designs(study).frame
    variants = designs.folded_into.index[designs.folded_into == row] if view.state.fold else [row]
    z = scores.trend.z[place]
    sentences = [
        words.judgement(z, scores.rarity[place]) if np.isfinite(z) else "",
        words.hindsight(analysis, attribute, place),
        words.equalled(analysis, attribute, place),
        words.lead(analysis, attribute, place),
    ]
    sentence = words.sentence(analysis, attribute, place)
    if view.state.plot == "firsts" and len(firsts := view.firsts_of_focus.head(_HIGHLIGHTS)):
        sentence, *sentences = (words.first(analysis, row) for row in firsts.to_dict("records"))
    novelty, nearest = analysis.novelty[0][place], analysis.novelty[1][[place]]
    has_a_face = study.subject.has_makers or study.kind != "text"
    return template(
        "surprise/design.html",
        title=analysis.names(np.array([place]))[0],
        itself=registry.render(study, _artifact(study, stored.at[row, "id"])) if has_a_face else "",
        sentence=sentence,
        sentences=[each for each in sentences if each],
        attributes={name: _score_of(view, name, place) for name in designs.attributes},
        followers=_links(view, view.followers),
        novelty=words.number(novelty, 2),
        nearest=_links(view, nearest[nearest >= 0]),
        variants=stored.loc[variants, "text"].fillna("").tolist(),
        ids=stored.loc[variants, "id"].tolist(),
        may_edit=may_edit,
        view=view,
    )


def _artifact(study: Study, wanted: object) -> dict[Any, Any]:
    return study.artifacts[study.artifacts["id"] == wanted].iloc[0].to_dict()


def _score_of(view: AnalysisView, attribute: str, place: int) -> tuple[str, str, str, bool]:
    scores = view.analysis.scores(attribute)
    trend = scores.trend
    value, expected = words.contrast(trend.values[place], trend.expected[place])
    return value, expected, words.signed(trend.z[place]), bool(scores.surprising[place])


def _draft(view: AnalysisView) -> Markup:
    analysis, period = view.analysis, view.draft_period
    when, year = words.during(analysis, period), view.state.draft_time
    if analysis.timeline.years is not None and year is not None:
        when = f"in {year:g} ({analysis.timeline.name(period)})"
    given = [view.state.drafted.get(name, np.nan) for name in view.state.given]
    results = []
    for attribute, value in view.state.drafted.items():
        if attribute in analysis.designs.titles:
            expected, z, rarity = analysis.scores(attribute).trial(period, value, given)
            if np.isfinite(z):
                sentence = words.comparison(analysis, attribute, when, value, expected)
                results.append((sentence, words.judgement(z, rarity)))
            else:
                unscored = f"{analysis.designs.titles[attribute]} is unscored."
                why = words.why_unscored(analysis, attribute, period, value)
                results.append(
                    (unscored, words.needs_given(analysis) if np.isnan(given).any() else why)
                )
    return template("surprise/trial.html", results=results, noun=analysis.designs.noun)


def _attribute(study: Study, view: AnalysisView, may_edit: bool) -> Markup:
    analysis, attribute, scores = view.analysis, view.state.attribute, view.scores
    ahead = scores.ranked[(scores.ahead & ~scores.slips)[scores.ranked]]
    highlights = (ahead if len(ahead) else scores.ranked)[:_HIGHLIGHTS]
    known = scores.trend.values[scores.trend.usable]
    state, gaps = view.state, analysis.designs.gaps.get(attribute, 0)
    is_answered = attribute in (*study.setting(ZEROS_ARE_GAPS), *state.zeros, *state.no_zeros)
    may_stand_in = not study.subject.has_makers and len(known) and known.min() == 0 < known.max()
    zeros = gaps or (int(np.sum(known == 0)) if may_stand_in else 0)
    return template(
        "surprise/attribute.html",
        view=view,
        milestones=_milestones(view),
        is_opening=attribute == stored_designs(study).attributes[0] and state.plot == "projection",
        slips=_links(view, np.flatnonzero(scores.slips & (analysis.timeline.codes >= 0))),
        are_ahead=bool(len(ahead)),
        highlights=[
            (*link, *_score_of(view, attribute, place)[:2])
            for link, place in zip(_links(view, highlights), highlights, strict=True)
        ],
        notes=[*words.table_notes(analysis), *words.attribute_notes(analysis, attribute)],
        zeros=0 if is_answered else zeros,
        are_gaps=bool(gaps),
        overrides={each: override(state, attribute, each) for each in (True, False)},
        may_edit=may_edit,
    )


def _milestones(view: AnalysisView) -> list[tuple[str, str, str, dict[str, str | None]]]:
    """Each one's name, period and sentence, and the view that shows why."""
    listed = []
    for place, column, sentence in words.mattered_most(view.analysis):
        ((design, name, when),) = _links(view, np.array([place]))
        shown: dict[str, str | None] = {"plot": "firsts", "category": column}
        if column in view.analysis.designs.titles:
            shown = {"attribute": column, "plot": None}
        listed.append((name, when, sentence, shown | {"focus": design, "when": None, "rows": None}))
    return listed


def _links(view: AnalysisView, places: Indices) -> list[tuple[str, str, str]]:
    """Each design's id, name and period."""
    timeline = view.analysis.timeline
    periods = map(timeline.name, timeline.of_design[places])
    return list(zip(view.ids(places), view.analysis.names(places), periods, strict=True))
