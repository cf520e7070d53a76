"""The panel beside the plot: the selected design, the typed one, or the attribute in brief."""

import numpy as np
from markupsafe import Markup

from eraca_dash.kinds import registry
from eraca_dash.shell.components import template
from eraca_dash.study.study import Study
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.scene import Scene
from eraca_dash.surprise.state import stored_designs
from eraca_dash.surprise.timeline import Indices

_HIGHLIGHTS = 5
_MOST_FOLLOWERS = 30


def reading(study: Study, scene: Scene) -> Markup:
    if scene.focus is not None:
        return _design(study, scene, scene.focus)
    if scene.state.drafted.keys() & scene.analysis.designs.titles.keys():
        return _draft(scene)
    return _attribute(study, scene)


def _design(study: Study, scene: Scene, place: int) -> Markup:
    analysis, attribute = scene.analysis, scene.state.attribute
    designs, scores = analysis.designs, scene.scores
    row, stored = designs.frame.index[place], stored_designs(study).frame
    variants = designs.folded_into.index[designs.folded_into == row] if scene.state.fold else [row]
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
        attributes={name: _score_of(scene, name, place) for name in designs.attributes},
        followers=_links(scene, scene.followers[:_MOST_FOLLOWERS]),
        follower_count=len(scene.followers),
        novelty=words.number(novelty, 2),
        nearest=_links(scene, nearest[nearest >= 0]),
        variants=stored.loc[variants, "text"].fillna("").tolist(),
        excluding=[*scene.state.excluded, *stored.loc[variants, "id"]],
        scene=scene,
    )


def _score_of(scene: Scene, attribute: str, place: int) -> tuple[str, str, str, bool]:
    scores = scene.analysis.scores(attribute)
    trend = scores.trend
    value, expected = words.contrast(trend.values[place], trend.expected[place])
    return value, expected, words.signed(trend.z[place]), bool(scores.surprising[place])


def _draft(scene: Scene) -> Markup:
    analysis, period = scene.analysis, scene.draft_period
    results = []
    for attribute, value in scene.state.drafted.items():
        if attribute in analysis.designs.titles:
            expected, z, rarity = analysis.scores(attribute).trial(period, value)
            if np.isfinite(z):
                sentence = words.comparison(analysis, attribute, period, value, expected)
                results.append((sentence, words.judgement(z, rarity)))
            else:
                unscored = f"{analysis.designs.titles[attribute]} is unscored."
                results.append((unscored, words.why_unscored(analysis, attribute, value)))
    return template("surprise/trial.html", results=results, noun=analysis.designs.noun)


def _attribute(study: Study, scene: Scene) -> Markup:
    analysis, attribute, scores = scene.analysis, scene.state.attribute, scene.scores
    ahead = scores.ranked[scores.ahead[scores.ranked]]
    highlights = (ahead if len(ahead) else scores.ranked)[:_HIGHLIGHTS]
    known = scores.trend.values[scores.trend.usable]
    may_stand_in = not study.subject.has_makers and len(known) and known.min() == 0 < known.max()
    return template(
        "surprise/attribute.html",
        scene=scene,
        are_ahead=bool(len(ahead)),
        highlights=[
            (*link, *_score_of(scene, attribute, place)[:2])
            for link, place in zip(_links(scene, highlights), highlights, strict=True)
        ],
        notes=[*words.table_notes(analysis), *words.attribute_notes(analysis, attribute)],
        zeros=int(np.sum(known == 0)) if may_stand_in else 0,
    )


def _links(scene: Scene, places: Indices) -> list[tuple[str, str, str]]:
    """Each design's id, name and period."""
    timeline = scene.analysis.timeline
    periods = map(timeline.name, timeline.of_design[places])
    return list(zip(scene.ids(places), scene.analysis.names(places), periods, strict=True))
