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

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.grid import Grid
from eraca_dash.debrief.deck import BackdropImage, Deck, DeckPicture, Example, Place
from eraca_dash.debrief.plan import debrief_plan
from eraca_dash.drafts import own_drafts
from eraca_dash.errors import EracaError
from eraca_dash.kinds.registry import FILE_KINDS, render
from eraca_dash.plotting.backdrops import paint_backdrop, pair_grid
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.choices import pair_ranking
from eraca_dash.plotting.tasks import Tasks, tasks_behind
from eraca_dash.plotting.text import number
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.body import body_range
from eraca_dash.study.column_stats import LARGEST
from eraca_dash.study.derived import personal_metrics
from eraca_dash.study.roles import ACTOR, TASK
from eraca_dash.study.study import Study, remembered

MOST_ARTIFACTS = 5_000
_MARGIN = 0.04


class BackdropPart(NamedTuple):
    """The rows that a person's work on one task is drawn over. With no groups, it is all."""

    groups: tuple[str, ...]
    tasks: Tasks


class Hexagons(NamedTuple):
    grid: Grid
    images: list[str | None]  # for each of the person's tasks, if the backdrop has rows for it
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
        made_on = self.artifacts.reindex(columns=[TASK])[TASK].astype("str").fillna("")
        self.task_codes, names = pd.factorize(made_on)
        self._task_names = names.tolist()
        self.parts = [
            _backdrop_part(study, self.artifacts["group"][self.task_codes == code], name)
            for code, name in enumerate(names)
        ]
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
            "tasks": self.task_codes.tolist(),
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
        cells = taken.to_dict("records")[0]
        task = self._task_names.index(cells[TASK]) if cells.get(TASK) in self._task_names else None
        return {"row": row, "html": self._card(cells), "place": place, "task": task}

    def _for_deck(self, picture: Picture) -> DeckPicture:
        behind = picture.hexagons
        return {
            "x": self.title(picture.x),
            "y": self.title(picture.y),
            "places": picture.places(picture.points),
            "values": [list(map(number, point)) for point in picture.points.tolist()],
            "backdrop": _for_screen(behind.images, picture.places(behind.corners))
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
        ranked = pair_ranking(study)["pairs"]
        best = ((pair["x"], pair["y"]) for pair in ranked)
        for x, y in chain(best, combinations(varying, 2), combinations(names, 2)):
            if x in names and y in names and drawable(x, y):
                return [(x, y)]
        return []

    def _picture(self, x: str, y: str) -> Picture:
        points = self.artifacts[[x, y]].to_numpy(float)
        grid = pair_grid(self.study, ViewState(x=x, y=y))
        if not grid:
            return Picture(x, y, points, None)
        painted = {}
        for part in dict.fromkeys(self.parts):
            state = ViewState(x=x, y=y, groups=part.groups)
            (panel,) = paint_backdrop(self.study, [grid], state, Canvas(), [part.tasks])["panels"]
            if panel["drawn"]:
                painted[part] = image = panel["layers"]["images"][0]
        if not painted:
            return Picture(x, y, points, None)
        # Every task's image covers the whole grid, so that the axes stay still between tasks.
        left, top = image["x"], image["y"]
        corners = np.array([[left, top], [left + image["sizex"], top - image["sizey"]]])
        images = [painted[part]["source"] if part in painted else None for part in self.parts]
        return Picture(x, y, points, Hexagons(grid, images, corners))


def _backdrop_part(study: Study, groups: pd.Series, task: str) -> BackdropPart:
    used = set(groups.fillna(""))
    known = set(study.backdrop.groups if study.backdrop else ())
    return BackdropPart(tuple(sorted(used)) if used < known else (), tasks_behind(study, [task]))


def _for_screen(images: list[str | None], corners: list[Place]) -> BackdropImage:
    """An image that several tasks share is sent once."""
    distinct = list(dict.fromkeys(filter(None, images)))
    of_task = [distinct.index(image) if image else None for image in images]
    return {"images": distinct, "of_task": of_task, "corners": corners}


@remembered()
def debrief_of(study: Study, participant: str) -> Debrief:
    return Debrief(study, participant)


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
