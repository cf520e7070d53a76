"""Scores in plain sentences, and the reasons why some designs have none."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from eraca_dash.arrays import Mask
from eraca_dash.phrases import counted, listed, shorten
from eraca_dash.study.metrics import title_from
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.expectation import Expectation
from eraca_dash.surprise.method import BROKEN_FIT_Z, MIN_DESIGNS, MIN_PERIODS, SURPRISING
from eraca_dash.surprise.verdicts import FOLLOWER, MATCHED, ONE_OFF, TOO_RECENT, TRENDSETTER


def number(value: float, digits: int = 3) -> str:
    """A number for reading: whole from 100 up, and to `digits` significant digits below."""
    if not np.isfinite(value):
        return "–"
    rounded = float(f"{value:.{digits}g}") + 0.0
    if 10 ** (digits - 1) <= abs(rounded) < 1e12:
        rounded, digits = round(value), 12
    return f"{rounded:,.{digits}g}".replace("-", "−", 1)


def signed(z: float) -> str:
    return f"{z:+.1f}".replace("-", "−") if np.isfinite(z) else "–"


def percent(rarity: float) -> str:
    if not np.isfinite(rarity):
        return "–"
    if rarity < 0.001:
        return "<0.1%"
    # Rounding down keeps a surprising 1.99% from showing as the cut itself.
    return f"{np.floor(rarity * 1000) / 10:.1f}%" if rarity < 0.1 else f"{rarity:.0%}"


def contrast(value: float, expected: float) -> tuple[str, str]:
    """A value as it was given and its expectation, with digits enough to tell them apart."""
    digits = next((d for d in range(3, 12) if number(value, d) != number(expected, d)), 3)
    given = next((d for d in range(digits, 9) if float(f"{value:.{d}g}") == value), digits)
    return number(value, given), number(expected, digits)


def during(analysis: Analysis, period: float) -> str:
    timeline = analysis.timeline
    return f"{'at' if timeline.unit == 'step' else 'in'} {timeline.name(period)}"


def comparison(analysis: Analysis, attribute: str, when: str, value: float, expected: float) -> str:
    """Such as "Mpg: 46.6 in 1980, where earlier designs pointed to 25.2."."""
    timeline, nouns = analysis.timeline, f"{analysis.designs.noun}s"
    nouns = f"leading {nouns}" if analysis.method.frontier else nouns
    basis = {
        "past": f"earlier {nouns} pointed to",
        "all": f"the line through all {nouns} gives",
        "window": f"the {timeline.span(analysis.method.window)} before pointed to",
    }[analysis.method.fit]
    kind = f" for its {listed(analysis.given_titles)}" if analysis.given_titles else ""
    shown, projected = contrast(value, expected)
    return f"{analysis.designs.titles[attribute]}: {shown} {when}, where {basis} {projected}{kind}."


def sentence(analysis: Analysis, attribute: str, place: int) -> str:
    """One design's score, or why it has none."""
    trend, title = analysis.scores(attribute).trend, analysis.designs.titles[attribute]
    value, period = trend.values[place], analysis.timeline.of_design[place]
    if np.isfinite(trend.z[place]):
        return comparison(
            analysis, attribute, during(analysis, period), value, trend.expected[place]
        )
    if np.isnan(value):
        return f"{title} is not known for this {analysis.designs.noun}."
    if np.isnan(period):
        return f"{title}: {contrast(value, np.nan)[0]}, unscored because it has no time."
    why = why_unscored(analysis, attribute, period, value)
    if _lacks_given(analysis)[place]:
        why = needs_given(analysis)
    return f"{title}: {contrast(value, np.nan)[0]}, unscored. {why}"


def needs_given(analysis: Analysis) -> str:
    return f"A score needs its {listed(analysis.given_titles)}."


def _lacks_given(analysis: Analysis) -> Mask:
    lacks = np.zeros(len(analysis.timeline.codes), bool)
    for name in analysis.method.given:
        lacks |= np.isnan(analysis.values(name))
    return lacks


def why_unscored(analysis: Analysis, attribute: str, period: float, value: float) -> str:
    trend = analysis.scores(attribute).trend.of(period)
    if trend.log_value and value <= 0:
        return f"The {trend.form} form takes only values above zero."
    if abs(value) > trend.largest:
        return f"A value beyond ±{trend.largest:.0e} is too large to fit a line to."
    return needs(analysis)


def judgement(z: float, rarity: float) -> str:
    if abs(z) == BROKEN_FIT_Z:
        return "Surprising: it breaks a perfect fit."
    word = "Surprising" if rarity < SURPRISING else "Not surprising"
    return f"{word}: z {signed(z)}, rarity {percent(rarity)}."


def hindsight(analysis: Analysis, attribute: str, place: int) -> str:
    """A surprising design's verdict."""
    verdicts = analysis.scores(attribute).verdicts
    span, noun = analysis.timeline.span(verdicts.horizon), analysis.designs.noun
    code = verdicts.codes[place]
    if code == FOLLOWER:
        leader = verdicts.leaders[place]
        when = analysis.timeline.name(analysis.timeline.of_design[leader])
        return f"A follower: {analysis.names(np.array([leader]))[0]} ({when}) went this way first."
    if code < 0:
        return ""
    followers = counted(len(verdicts.followers(place)), noun)
    return {
        TRENDSETTER: f"A trendsetter: {followers} went as far within {span}, measurably more than "
        "before. That need not be influence.",
        MATCHED: f"Matched: {followers} went as far within {span}, not measurably more than "
        "before.",
        TOO_RECENT: f"Too recent for a verdict, which takes {span} of hindsight.",
        ONE_OFF: f"A one-off: no {noun} in this table went as far within {span}.",
    }[code]


def equalled(analysis: Analysis, attribute: str, place: int) -> str:
    """When a surprising design's value was next reached."""
    scores = analysis.scores(attribute)
    if not scores.surprising[place]:
        return ""
    if np.isnan(period := scores.equalled[place]):
        return f"No later {analysis.designs.noun} has equalled it."
    return f"It was first equalled {during(analysis, period)}."


def lead(analysis: Analysis, attribute: str, place: int) -> str:
    """How far ahead of its time a design was, if it was."""
    scores, timeline, noun = analysis.scores(attribute), analysis.timeline, analysis.designs.noun
    if not scores.ahead[place]:
        return ""
    periods, reached = scores.lead(place)
    when = timeline.name(timeline.of_design[place] + periods)
    if reached:
        return f"{timeline.span(periods)} ahead of its time: the median {noun} got there in {when}."
    return f"Ahead of its time: by {when} the median {noun} had not got there."


def mattered_most(analysis: Analysis) -> list[tuple[int, str, str]]:
    """In order of time: each design's place, the attribute or category that earned it, and why."""
    found = [(at, name, _why_it_mattered(analysis, name, at)) for at, name in analysis.milestones]
    if analysis.designs.categories:
        firsts = analysis.table_of_firsts
        many = max(MIN_DESIGNS, SURPRISING * len(analysis.timeline.codes))  # no longer a rare kind
        firsts = firsts[(firsts["rarity"] < SURPRISING) & (firsts["followers"] >= many)]
        best = firsts.nlargest(1, "followers")
        for place, row in zip(best.index, best.to_dict("records"), strict=True):
            found.append((place, row["attribute"], first(analysis, row)))
    return sorted(found, key=lambda each: analysis.timeline.codes[each[0]])


def _why_it_mattered(analysis: Analysis, attribute: str, place: int) -> str:
    scores, title = analysis.scores(attribute), analysis.designs.titles[attribute]
    value, expected = contrast(scores.trend.values[place], scores.trend.expected[place])
    if scores.trend.expected[place] < 0 <= np.nanmin(scores.trend.values):
        expected = "about 0"  # a line knows nothing of a count's floor
    if scores.verdicts.codes[place] == TRENDSETTER:
        after = f"{len(scores.verdicts.followers(place)):,} soon went as far"
    elif np.isnan(period := scores.equalled[place]):
        after = "none has equalled it"
    else:
        after = f"it was equalled {during(analysis, period)}"
    record = (
        f"record for its {listed(analysis.given_titles)}" if analysis.given_titles else "record"
    )
    return f"{title} of {value} broke the {record} when {expected} was expected, and {after}."


def first(analysis: Analysis, row: Mapping[Any, Any]) -> str:
    """A row of the table of firsts."""
    method, noun = analysis.method, analysis.designs.noun
    since = f" within {analysis.timeline.span(method.window)}" if method.fit == "window" else ""
    after = f"{row['followers']:,} followed" if row["followers"] else "none followed"
    chance = f"A new value had a chance of {percent(row['rarity'])}, and "
    kind = f"{title_from(row['attribute'])} “{shorten(row['value'])}”"
    outcome = chance + after if np.isfinite(row["rarity"]) else after.capitalize()
    return f"No earlier {noun}{since} had {kind}. {outcome}."


def table_notes(analysis: Analysis) -> list[str]:
    """What the reader should know of the table as a whole."""
    timeline, noun = analysis.timeline, analysis.designs.noun
    method, notes = analysis.method, []
    if method.given:
        notes.append(f"The regressors are time and {listed(analysis.given_titles)}.")
    if method.frontier:
        notes.append(
            f"Lines are fitted only to {noun}s that were among the {method.frontier:,} "
            f"{method.leading or 'leading'} when they appeared, and only a lead is a surprise."
        )
    if timeless := int(np.sum(timeline.codes < 0)):
        notes.append(f"{counted(timeless, noun)} with no time cannot be scored.")
    if len(timeline.periods) < MIN_PERIODS + (analysis.method.fit != "all"):
        notes.append(f"The {noun}s fall in only {timeline.span(len(timeline.periods))}.")
        if not analysis.designs.subject.has_makers:
            notes[-1] += " Choose a shorter period, if the times allow."
    return notes


def attribute_notes(analysis: Analysis, attribute: str) -> list[str]:
    """Why some of an attribute's designs have no score, or an unusual one."""
    trend, noun = analysis.scores(attribute).trend, analysis.designs.noun
    dated = np.isfinite(trend.values) & (analysis.timeline.codes >= 0)
    known, scored = trend.values[dated], trend.z[np.isfinite(trend.z)]
    notes = []
    if units := analysis.designs.units_column(attribute):
        notes.append(f"Its values are in different units, as “{units}” shows. Filter to one.")
    if zeros := analysis.designs.gaps.get(attribute):
        notes.append(f"{counted(zeros, noun)} with 0 unscored, because 0 is read as not known.")
    if early := int(trend.usable.sum()) - len(scored):
        notes.append(f"{counted(early, noun)} unscored. {needs(analysis)}")
    if (lacking := dated & _lacks_given(analysis)).any():
        notes.append(f"{counted(int(lacking.sum()), noun)} left out. {needs_given(analysis)}")
    unusable = np.flatnonzero(dated & ~trend.usable & ~lacking)
    not_positive = (trend.values[unusable] <= 0) & (trend.values[unusable] > -trend.last.largest)
    for left_out in (unusable[not_positive], unusable[~not_positive]):
        if len(left_out):
            period, value = analysis.timeline.of_design[left_out[0]], trend.values[left_out[0]]
            why = why_unscored(analysis, attribute, period, value)
            notes.append(f"{counted(len(left_out), noun)} left out. {why}")
    if len(known) and known.min() == known.max():
        notes.append(f"It is constant at {number(known[0])}, so nothing is surprising.")
    elif len(scored) and not scored.any():
        notes.append(f"Every scored {noun} lies exactly on the line, so nothing is surprising.")
    if broke := int(np.sum(np.abs(scored) == BROKEN_FIT_Z)):
        notes.append(
            f"{counted(broke, noun)} broke a perfect fit. With no spread to divide by, "
            f"z is given as ±{BROKEN_FIT_Z:.0f}."
        )
    return notes


def needs(analysis: Analysis) -> str:
    timeline, method = analysis.timeline, analysis.method
    where = {"past": " before", "all": "", "window": f" of the {method.window:,} before"}
    noun = f"leading {analysis.designs.noun}" if method.frontier else analysis.designs.noun
    designs = counted(MIN_DESIGNS + len(method.given), noun)
    varying = ", among which what is given varies on its own" if method.given else ""
    return f"A line needs {designs} in {timeline.span(MIN_PERIODS)}{where[method.fit]}{varying}."


def forms(trend: Expectation) -> str:
    """Such as "linear form", or "linear, exponential from 2013"."""
    if len(trend.forms) != 2:
        return f"{trend.form} form"
    (_, early), (change, late) = trend.forms
    return f"{early}, {late} from {trend.timeline.name(change)}"


def short_form(form: str) -> str:
    return "/".join(f"{each[:3]}." for each in form.split(" or "))
