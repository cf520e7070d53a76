"""Which artifacts a view shows, and which of them are selected."""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash import features
from eraca_dash.arrays import Mask
from eraca_dash.backdrop.selection import Selection
from eraca_dash.kinds.registry import kind_named
from eraca_dash.plotting import choices
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study, remembered

Rows = NDArray[np.intp]
"""Places in `study.artifacts`."""
Moment: TypeAlias = pd.Timestamp | float


@remembered()
def values(study: Study, column: str) -> np.ndarray:
    """A column of the artifacts, kept as an array because every redraw reads it."""
    return study.artifacts[column].to_numpy()


@remembered()
def codes(study: Study, column: str) -> Rows:
    """Each artifact's place in `facet_values`; for participants, their permanent id less one.

    With no column they are all 0.
    """
    if not column:
        return np.zeros(len(study.artifacts), np.intp)
    cells = study.artifacts[column].fillna("")
    if column == "participant":
        return np.asarray(cells.map(study.participants), np.intp) - 1
    return pd.Index(choices.facet_values(study, column), dtype="str").get_indexer(cells)


def present(codes: Rows) -> list[int]:
    """The different codes, in order. Counting is far quicker than sorting."""
    return list(np.flatnonzero(np.bincount(codes)).tolist())


def places_of(study: Study, ids: Iterable[str]) -> Rows:
    """Those of these artifacts that are not excluded."""
    if not (wanted := list(filter(None, ids))):
        return np.empty(0, np.intp)
    places = study.remember(places_of, lambda: pd.Index(study.artifacts["id"])).get_indexer(wanted)
    return places[places >= 0]


def code_names(study: Study, column: str) -> dict[int, str]:
    if column == "participant":
        return {number - 1: name for name, number in study.participants.items()}
    return {
        code: value or "(none)" for code, value in enumerate(choices.facet_values(study, column))
    }


def moments(study: Study, clock: str) -> tuple[Rows, pd.Index]:
    """The scrubber's stops, after each artifact's place among them (-1 where it has no time)."""
    return study.remember((moments, clock), lambda: pd.factorize(study.artifacts[clock], sort=True))


def moment_name(moment: Moment, clock: str) -> str:
    if isinstance(moment, pd.Timestamp):
        return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return f"{clock} {moment:.10g}"


def time_name(time: pd.Timestamp | float) -> str:
    return moment_name(time, "").strip()


def time_caption(study: Study, state: ViewState) -> str:
    stops = moments(study, state.clock)[1]
    if not len(stops):
        return ""
    first, last = _span(state, stops)
    end = moment_name(last, state.clock)
    if not state.window:
        return f"Up to {end}"
    start = moment_name(first, state.clock)
    return f"At {end}" if first == last else f"From {start} to {end}"


def pinned_time(study: Study, state: ViewState) -> dict[str, str | int | None]:
    """The scrubber's fields as times, which stay put when artifacts come and go, and its position.

    At its far end it follows the latest artifact, so nothing is pinned.
    """
    stops = moments(study, state.clock)[1]
    if not len(stops) or not (state.time_to or 0 < state.step < len(stops)):
        return {}
    first, last = _span(state, stops)
    step = max(shown_places(state, stops)[1] + 1, 1)
    return {
        "step": step if step < len(stops) else None,
        "time_from": str(first).removesuffix(".0") if state.window > 0 else None,
        "time_to": str(last).removesuffix(".0"),
    }


def chosen(study: Study, state: ViewState) -> Mask:
    """The artifacts that pass the toggles and filters, whenever they were made."""
    keep = ~np.isin(codes(study, "participant") + 1, state.hidden)
    wanted: dict[str, list[str]] = {}
    for entry in state.where:
        column, value = choices.filters(study)[entry]
        wanted.setdefault(column, []).append(value)
    if state.groups:  # an artifact with no group belongs over any of them
        wanted.setdefault("group", [*state.groups, ""])
    for column, allowed in wanted.items():
        keep &= study.artifacts[column].fillna("").isin(allowed).to_numpy()
    return keep


def shown(study: Study, state: ViewState) -> Rows:
    keep = chosen(study, state)
    places, stops = moments(study, state.clock)
    first, last = shown_places(state, stops)
    if first > 0 or last < len(stops) - 1:
        keep &= (places >= first) & (places <= last)
    return np.flatnonzero(keep)


def selection(study: Study, state: ViewState) -> Mask | None:
    """Which artifacts are selected, or None when nothing is."""
    if state.search.strip():
        found: Mask | None = features.load(features.SEARCH).picked(study, state)
        return found
    if state.pick:
        picked = kind_named(study.kind).picked(study, study.artifacts, state.pick)
        return None if picked is None else np.array(picked, bool)
    lassoed = Selection.parse(state.lasso)
    parts = [lassoed.holds(lambda name: values(study, name))] if lassoed else []
    if state.selected:
        parts.append(study.artifacts["id"].isin(state.selected).to_numpy())
    return np.logical_or.reduce(parts) if parts else None


def _span(state: ViewState, stops: pd.Index) -> tuple[Moment, Moment]:
    """The first and last moments that show."""
    end = _moment(state.time_to, stops)
    if end is None:
        end = stops[(state.step if 0 < state.step < len(stops) else len(stops)) - 1]
    if state.window <= 0:
        return stops[0], end
    start = _moment(state.time_from, stops)
    if start is None:
        start = stops[max(0, int(stops.searchsorted(end, "right")) - state.window)]
    return start, end


def shown_places(state: ViewState, stops: pd.Index) -> tuple[int, int]:
    """The first and last stops that show."""
    if not len(stops):
        return 0, -1
    start, end = _span(state, stops)
    return int(stops.searchsorted(start)), int(stops.searchsorted(end, "right")) - 1


def _moment(text: str, stops: pd.Index) -> Moment | None:
    """None unless the text is a moment of the same sort as the stops."""
    if not text:
        return None
    try:
        if not isinstance(stops, pd.DatetimeIndex):
            return number if math.isfinite(number := float(text)) else None
        time = pd.Timestamp(text).as_unit(stops.unit)
    except ValueError:
        return None
    return time if pd.notna(time) and (time.tz is None) == (stops.tz is None) else None
