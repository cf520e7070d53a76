"""What each plot says, in a sentence or two."""

import numpy as np

from eraca_dash.phrases import counted, listed
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.method import SURPRISING

_HOW_TO_READ = {
    "attributes": "Each attribute against time. Exponential and power forms have log axes.",
    "heat": "Standard errors above (+) or below (−) what was expected; ● is surprising.",
    "novelty": "Top left: surprising, yet like an earlier one. Bottom right: new, yet expected.",
}


def captions(view: AnalysisView) -> dict[str, str]:
    """A figure's `meta`: its caption, and where the scrubber stands."""
    timeline = view.analysis.timeline
    time = f"All {timeline.unit}s" if view.now is None else timeline.name(view.now)
    return {"caption": _caption(view), "time": time, "axes": view.axes}


def _caption(view: AnalysisView) -> str:
    plot = view.state.plot
    if plot in _HOW_TO_READ:
        return _HOW_TO_READ[plot]
    if plot == "firsts":
        surprising = int((view.firsts["rarity"] < SURPRISING).sum())
        firsts = counted(len(view.firsts), "first")
        return f"Of {firsts}, {surprising:,} came when a new value had under a 2% chance."
    if plot == "strategies":
        return _strategies(view)
    return _whole_history(view) if view.now is None else _one_period(view, view.now)


def _strategies(view: AnalysisView) -> str:
    _, own, other, both = np.bincount(view.flagged_by, minlength=4)
    early = np.sum((view.flagged_by == 2) & np.isnan(view.scores.trend.z))
    undrawn = f" ({early:,} too early to draw)" if early else ""
    return (
        f"Surprising only in their own time: {own:,}. "
        f"Only against one line for all history: {other:,}{undrawn}. Both: {both:,}."
    )


def _whole_history(view: AnalysisView) -> str:
    timeline, trend = view.analysis.timeline, view.scores.trend
    scored = counted(int(np.isfinite(trend.z).sum()), f"scored {view.analysis.designs.noun}")
    caption = f"{len(view.surprises):,} surprising among {scored}."
    until = timeline.periods[-1:] + view.state.project
    low, centre, high = (each[0] for each in trend.band(until, until))
    if not view.state.project or view.state.given or np.isnan(centre):
        return caption
    band = f"{words.number(low)} to {words.number(high)}"
    return f"{caption} Projected for {timeline.name(until[0])}: {words.number(centre)} ({band})."


def _one_period(view: AnalysisView, period: float) -> str:
    trend, periods = view.scores.trend.of(period), np.array([period])
    lines, when = trend.lines_for(periods), view.analysis.timeline.name(period)
    if np.isnan(lines.designs[0]):
        return f"No projection for {when}. {words.needs(view.analysis)}"
    expected = words.number(trend.band(periods, periods)[1][0])
    nouns = f"leading {view.nouns}" if trend.side else view.nouns
    kind = f", at their mean {listed(view.analysis.given_titles)}" if trend.given else ""
    caption = f"{int(lines.designs[0]):,} earlier {nouns} pointed to {expected} for {when}{kind}."
    if not len(view.surprises):
        return f"{caption} No surprises."
    return f"{caption} Surprising: {listed(view.analysis.names(view.surprises), 2)}."
