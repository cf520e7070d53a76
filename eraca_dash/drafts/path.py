"""The drafts of the artifact that is being read, as a path over the backdrop."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eraca_dash.backdrop.grid import to_scale
from eraca_dash.drafts.actors import UNKNOWN, actors_of
from eraca_dash.plotting.pair_figure import PairFigure
from eraca_dash.plotting.parts import Trace, key_entry, line_entry, scatter
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import SYMBOLS
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.column_stats import LARGEST
from eraca_dash.study.study import Study

_MARGIN = 0.03


@dataclass(frozen=True)
class Replay:
    """One artifact's drafts, of which the scrubber has reached number `step`."""

    drafts: pd.DataFrame
    step: int

    @property
    def now(self) -> pd.Series:
        return self.drafts.iloc[self.step - 1]

    @property
    def caption(self) -> str:
        actor = actors_of(self.drafts).iloc[self.step - 1]
        by = "" if actor == UNKNOWN else f", by {actor}"
        return f"Draft {self.step:,} of {len(self.drafts):,}{by}"


def in_focus(study: Study, state: ViewState) -> Replay | None:
    """Only Pair draws the path."""
    if not state.focus or state.page in ("corner", "trajectories"):
        return None
    drafts = study.drafts[study.drafts.index == state.focus]
    if len(drafts) < 2 or not study.artifacts["id"].eq(state.focus).any():
        return None
    return Replay(drafts, state.edit if 0 < state.edit < len(drafts) else len(drafts))


def add_path(pair: PairFigure, traces: list[Trace]) -> list[Trace]:
    """Draw it among these traces, on its artifact's panel, and return its entries of the key."""
    study, state, theme = pair.study, pair.state, pair.canvas.theme
    if not (replay := in_focus(study, state)):
        return []
    pair.layout["meta"]["time"] = replay.caption
    home = next((each for each in traces if state.focus in each.get("customdata", ())), None)
    if home is None:
        return []
    for trace in traces:
        trace["opacity"] = 0.6 if state.highlight else 0.2  # other people's are faint already
    drafts, axes = replay.drafts, {name: home[name] for name in home.keys() & {"xaxis", "yaxis"}}
    x, y = (drafts[name].to_numpy(float) for name in (state.x, state.y))
    _make_room(pair, x, y)
    actors = actors_of(drafts).to_numpy()
    everyone = study.remember(add_path, lambda: sorted(actors_of(study.drafts).unique()))
    looks: dict[str, Trace] = {
        actor: {"color": theme.colour(code), "symbol": SYMBOLS[code % len(SYMBOLS)]}
        for code, actor in enumerate(everyone)
        if actor in actors
    }
    ahead: Trace = {"color": theme.muted, "width": 1, "dash": "dot"}
    traces.append(scatter("lines", x, y, line=ahead, connectgaps=True, **axes))
    known = np.flatnonzero(np.isfinite(x + y)[: replay.step])
    for actor, look in looks.items():
        own = actors[known] == actor
        ends = np.column_stack([known[:-1], known[1:], known[1:]])[own[1:]]
        lifted = np.array([0, 0, np.nan])  # between one step and the next
        line = {"color": look["color"], "width": 2}
        traces.append(
            scatter("lines", (x[ends] + lifted).ravel(), y[ends].ravel(), line=line, **axes)
        )
        at = known[own]
        texts = [
            f"Draft {step + 1:,}, by {escaped(actor)}<br>{wrapped(text, 50)}"
            for step, text in zip(at, drafts["text"].fillna("").to_numpy()[at], strict=True)
        ]
        marker = look | {"size": 8, "line": {"color": theme.paper, "width": 1}}
        marks = scatter("markers", x[at], y[at], marker=marker, hovertext=texts, **axes)
        traces.append(marks | {"customdata": [state.focus] * len(at)})
    now = slice(replay.step - 1, replay.step)
    ring = {"symbol": "circle-open", "size": 18, "color": theme.ink, "line": {"width": 2}}
    traces.append(scatter("markers", x[now], y[now], marker=ring, **axes))
    key = [
        key_entry("Drafts" if actor == UNKNOWN else f"Drafts by {escaped(actor)}", look)
        for actor, look in looks.items()
    ]
    key.append(key_entry("This draft", ring | {"size": 12}))
    key.append(key_entry("Finished artifacts", {"color": theme.muted, "opacity": 0.2}))
    return [*key, line_entry("Later drafts", ahead)] if replay.step < len(drafts) else key


def _make_room(pair: PairFigure, x: np.ndarray, y: np.ndarray) -> None:
    """Early drafts often lie beyond all finished work."""
    state = pair.state
    for name, axis in () if state.zoom else pair.layout.items():
        if name.startswith(("xaxis", "yaxis")) and "range" in axis:
            places = to_scale(x, state.x_log) if name[0] == "x" else to_scale(y, state.y_log)
            places = places[np.abs(places) < LARGEST]
            low, high = axis["range"]
            spare = _MARGIN * (high - low)
            axis["range"] = [
                float(np.min(places - spare, initial=low)),
                float(np.max(places + spare, initial=high)),
            ]
