"""The panel beside the plot: the selected design, the typed one, or the attribute in brief."""

import numpy as np
from markupsafe import Markup

from eraca_dash.kinds import registry
from eraca_dash.shell.components import template
from eraca_dash.study.study import Study
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.state import stored_designs
from eraca_dash.surprise.timeline import Indices

_HIGHLIGHTS = 5
_MOST_FOLLOWERS = 30


def reading(study: Study, view: AnalysisView) -> Markup:
    if view.focus is not None:
        return _design(study, view, view.focus)
    if view.state.drafted.keys() & view.analysis.designs.titles.keys():
        return _draft(view)
    return _attribute(study, view)


def _design(study: Study, view: AnalysisView, place: int) -> Markup:
    analysis, attribute = view.analysis, view.state.attribute
    designs, scores = analysis.designs, view.scores
    row, stored = designs.frame.index[place], stored_designs(study).frame
    variants = designs.folded_into.index[designs.folded_into == row] if view.state.fold else [row]
    z = scores.trend.z[place]
    sentences = [
        words.judgement(z, scores.rarity[place]) if np.isfinite(z) else "",
        words.hindsight(analysis, attribute, place),
        words.lead(analysis, attribute, place),
    ]
    novelty, nearest = analysis.novelty[0][place], analysis.novelty[1][[place]]
    has_a_face = study.subject.has_makers or study.kind != "text"
    return template(
        "surprise/design.html",
        title=analysis.names(np.array([place]))[0],
        itself=registry.render(study, study.artifacts.loc[row].to_dict()) if has_a_face else "",
        sentence=words.sentence(analysis, attribute, place),
        sentences=[each for each in sentences if each],
        attributes={name: _score_of(view, name, place) for name in designs.attributes},
        followers=_links(view, view.followers[:_MOST_FOLLOWERS]),
        follower_count=len(view.followers),
        novelty=words.number(novelty, 2),
        nearest=_links(view, nearest[nearest >= 0]),
        variants=stored.loc[variants, "text"].fillna("").tolist(),
        excluding=[*view.state.excluded, *stored.loc[variants, "id"]],
        view=view,
    )


def _score_of(view: AnalysisView, attribute: str, place: int) -> tuple[str, str, str, bool]:
    scores = view.analysis.scores(attribute)
    trend = scores.trend
    value, expected = words.contrast(trend.values[place], trend.expected[place])
    return value, expected, words.signed(trend.z[place]), bool(scores.surprising[place])


def _draft(view: AnalysisView) -> Markup:
    analysis, period = view.analysis, view.draft_period
    results = []
    for attribute, value in view.state.drafted.items():
        if attribute in analysis.designs.titles:
            expected, z, rarity = analysis.scores(attribute).trial(period, value)
            if np.isfinite(z):
                sentence = words.comparison(analysis, attribute, period, value, expected)
                results.append((sentence, words.judgement(z, rarity)))
            else:
                unscored = f"{analysis.designs.titles[attribute]} is unscored."
                results.append((unscored, words.why_unscored(analysis, attribute, value)))
    return template("surprise/trial.html", results=results, noun=analysis.designs.noun)


def _attribute(study: Study, view: AnalysisView) -> Markup:
    analysis, attribute, scores = view.analysis, view.state.attribute, view.scores
    ahead = scores.ranked[scores.ahead[scores.ranked]]
    highlights = (ahead if len(ahead) else scores.ranked)[:_HIGHLIGHTS]
    known = scores.trend.values[scores.trend.usable]
    may_stand_in = not study.subject.has_makers and len(known) and known.min() == 0 < known.max()
    return template(
        "surprise/attribute.html",
        view=view,
        are_ahead=bool(len(ahead)),
        highlights=[
            (*link, *_score_of(view, attribute, place)[:2])
            for link, place in zip(_links(view, highlights), highlights, strict=True)
        ],
        notes=[*words.table_notes(analysis), *words.attribute_notes(analysis, attribute)],
        zeros=int(np.sum(known == 0)) if may_stand_in else 0,
    )


def _links(view: AnalysisView, places: Indices) -> list[tuple[str, str, str]]:
    """Each design's id, name and period."""
    timeline = view.analysis.timeline
    periods = map(timeline.name, timeline.of_design[places])
    return list(zip(view.ids(places), view.analysis.names(places), periods, strict=True))
