"""One participant's pictures. They depend on the backdrop, the plan and that person alone.

Explore's axes, default pair, colours, ids and order of metrics all depend on other people, so
none of them is used here. Conditions and groups go unnamed: a name could bias the answers.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from eraca_dash.backdrop.grid import Grid
from eraca_dash.backdrop.sampling import Floats
from eraca_dash.debrief.deck import Deck, DeckPicture, Example, Place
from eraca_dash.debrief.plan import debrief_plan
from eraca_dash.drafts import own_drafts
from eraca_dash.errors import EracaError
from eraca_dash.kinds.registry import FILE_KINDS, render
from eraca_dash.plotting.backdrops import paint_backdrop, pair_grid
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.tasks import tasks_behind
from eraca_dash.plotting.text import number
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.body import body_range
from eraca_dash.study.column_stats import LARGEST
from eraca_dash.study.derived import personal_metrics
from eraca_dash.study.roles import ACTOR, TASK
from eraca_dash.study.study import Study

MOST_ARTIFACTS = 5_000
_MARGIN = 0.04


class Hexagons(NamedTuple):
    grid: Grid
    image: str
    corners: Floats  # the top left and the bottom right, in data units


@dataclass(frozen=True)
class Picture:
    """One pair of metrics. `points` has a row for each artifact, with NaN where it has no value."""

    x: str
    y: str
    points: Floats
    hexagons: Hexagons | None

    @cached_property
    def _box(self) -> tuple[Floats, Floats]:
        held = self.points[np.isfinite(self.points).all(1)].clip(-LARGEST, LARGEST)
        within = self.hexagons.corners.T.tolist() if self.hexagons else [[], []]
        low, high = np.array(list(map(body_range, held.T, within))).T
        spare = np.where(high > low, _MARGIN * (high - low), np.maximum(np.abs(low), 1))
        return low - spare, high + spare

    def places(self, points: Floats) -> list[Place]:
        """In per cent of the picture, from its top left. A far value sits on the edge."""
        low, high = self._box
        shares = 100 * ((points.clip(low, high) - low) / (high - low))
        shares[~np.isfinite(points)] = np.nan
        return [
            [round(across, 3), round(100 - up, 3)] if np.isfinite(across + up) else None
            for across, up in shares.tolist()
        ]


class Debrief:
    """Get one with `debrief_of`."""

    def __init__(self, study: Study, participant: str) -> None:
        self.study, self.participant = study, participant
        self.plan = debrief_plan(study)
        self.artifacts = _own_artifacts(study, participant)
        self.ids: list[str] = self.artifacts["id"].tolist()
        self.drafts = own_drafts(study, self.ids)
        self.sets = pd.factorize(self.artifacts["condition"])[0]
        made_on = self.artifacts.reindex(columns=[TASK])[TASK]
        self.task_codes = pd.factorize(made_on)[0]
        used = set(self.artifacts["group"].fillna(""))
        known = study.backdrop.groups if study.backdrop else {}
        self.groups = tuple(sorted(used)) if used < set(known) else ()
        self.tasks = tasks_behind(study, made_on)
        self.backdrop_hash = study.backdrop.hash if study.backdrop else ""
        self.pictures = [self._picture(x, y) for x, y in self._pairs()]

    def title(self, metric: str) -> str:
        return self.plan.names.get(metric) or self.study.metrics[metric].title

    def draft_count(self, at: int) -> int:
        return len(self.drafts[at]) if self.drafts else 0

    @cached_property
    def deck(self) -> Deck:
        """All that the participant's screen is given, but for the questions."""
        deck: Deck = {
            "artifacts": [self._card(row) for row in self.artifacts.to_dict("records")],
            "sets": self.sets.tolist(),
            "simulated": self.study.is_simulated and "simulated" in self.participant,
            "pictures": [self._for_deck(picture) for picture in self.pictures],
        }
        if self.drafts:
            deck["drafts"] = [
                [{"html": self._card(row), "by": row[ACTOR]} for row in own.to_dict("records")]
                for own in self.drafts
            ]
            for picture, sent in zip(self.pictures, deck["pictures"], strict=True):
                points = (own[[picture.x, picture.y]].to_numpy(float) for own in self.drafts)
                sent["drafts"] = list(map(picture.places, points))
        content = json.dumps([deck, self.plan.prompts, self.backdrop_hash]).encode()
        return deck | {"version": hashlib.sha256(content).hexdigest()[:16]}

    def example(self, picture: Picture, row: int) -> Example | None:
        """A row of the backdrop, as the screen shows it."""
        backdrop = self.study.backdrop
        if not (backdrop and picture.hexagons and 0 <= row < backdrop.rows):
            return None
        taken = backdrop.take([row])
        (place,) = picture.places(taken[[picture.x, picture.y]].to_numpy(float))
        return {"row": row, "html": self._card(taken.to_dict("records")[0]), "place": place}

    def _for_deck(self, picture: Picture) -> DeckPicture:
        behind = picture.hexagons
        return {
            "x": self.title(picture.x),
            "y": self.title(picture.y),
            "places": picture.places(picture.points),
            "values": [list(map(number, point)) for point in picture.points.tolist()],
            "backdrop": {"image": behind.image, "corners": picture.places(behind.corners)}
            if behind
            else None,
        }

    def _card(self, row: dict[Any, Any]) -> str:
        """The thing itself; where the study holds only numbers, those of the pictures."""
        if self.study.kind in FILE_KINDS:
            row = row | {"text": None}  # A file's name may give away its maker or the condition.
        if shown := render(self.study, row):
            return str(shown)
        metrics = dict.fromkeys(name for each in self.pictures for name in (each.x, each.y))
        offered = personal_metrics(self.study).values()
        listed = metrics or [m.name for m in offered if not m.hidden and pd.notna(row[m.name])]
        lines = (
            Markup("<dt>{}</dt><dd>{}</dd>").format(self.title(name), number(row[name]))
            for name in listed
            if name in row
        )
        return str(Markup("<dl>{}</dl>").format(Markup().join(lines)))

    def _pairs(self) -> list[tuple[str, str]]:
        study, offered = self.study, list(personal_metrics(self.study))
        known = self.artifacts[offered].notna()
        visible = [name for name in study.visible_metrics if name in offered]

        def drawable(x: str, y: str) -> bool:
            return x in known and y in known and bool((known[x] & known[y]).any())

        if planned := [(x, y) for x, y in self.plan.pairs if drawable(x, y)]:
            return planned
        # By name, since the study lists the artifacts' own metrics in the order that they came.
        names = sorted(name for name in visible if known[name].any())
        varying = [name for name in names if self.artifacts[name].nunique() > 1]
        ranked = study.backdrop.pair_ranking["pairs"] if study.backdrop else []
        best = ((pair["x"], pair["y"]) for pair in ranked)
        for x, y in chain(best, combinations(varying, 2), combinations(names, 2)):
            if x in names and y in names and drawable(x, y):
                return [(x, y)]
        return []

    def _picture(self, x: str, y: str) -> Picture:
        state = ViewState(x=x, y=y, groups=self.groups)
        grid = pair_grid(self.study, state)
        grids = [grid] if grid else []
        panels = paint_backdrop(self.study, grids, state, Canvas(), [self.tasks])["panels"]
        points = self.artifacts[[x, y]].to_numpy(float)
        if not grid or not panels or not panels[0]["drawn"]:
            return Picture(x, y, points, None)
        image = panels[0]["layers"]["images"][0]
        left, top = image["x"], image["y"]
        corners = np.array([[left, top], [left + image["sizex"], top - image["sizey"]]])
        return Picture(x, y, points, Hexagons(grid, image["source"], corners))


def debrief_of(study: Study, participant: str) -> Debrief:
    return study.remember((Debrief, participant), lambda: Debrief(study, participant))


def _own_artifacts(study: Study, participant: str) -> pd.DataFrame:
    """In the order made, a condition at a time. An excluded person can still be interviewed."""
    everything = study.all_artifacts
    excluded = [each.artifact for each in study.exclusions if each.artifact]
    own = everything[everything["participant"].eq(participant) & ~everything["id"].isin(excluded)]
    if own.empty:
        raise EracaError(
            f"The study {study.name} has no artifact of a participant {participant!r} to show. "
            "`eraca info` lists the participants, and `eraca add` adds their artifacts."
        )
    if len(own) > MOST_ARTIFACTS:
        raise EracaError(
            f"{participant} has {len(own):,} artifacts, and a debrief shows at most "
            f"{MOST_ARTIFACTS:,}. If they are several people's, import them with --participant."
        )
    starts = own.groupby("condition")[["time", "order"]].min().sort_values(["time", "order"])
    place = starts.index.get_indexer(pd.Index(own["condition"]))
    return own.iloc[np.argsort(place, kind="stable")].reset_index(drop=True)
