"""From rows' content to their vectors, in the one way that a study has for it."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eraca_dash.errors import EracaError, Option
from eraca_dash.kinds.registry import kind_named
from eraca_dash.study.components import Direction, Space
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import Vectors, stored_by_text, unpack_vectors
from eraca_dash.vectors.embedding import embed_texts
from eraca_dash.vectors.model import DEFAULT_MODEL, Model, load_model
from eraca_dash.vectors.patterns import common_patterns, pattern_vectors

if TYPE_CHECKING:
    from eraca_dash.importing import Workers

# Apart from the space, which goes into deposits, since a path may name a person.
_MODEL_PLACE = Setting("model_place", "")


@dataclass
class Encoder:
    """`study` is the one whose vectors are in this space already. `fetch` allows a download."""

    space: Space
    study: Study | None = None
    place: str = ""
    fetch: bool = False
    workers: "Workers" = None
    checkpoint: Path | None = None

    @classmethod
    def afresh(
        cls, kind: str, model: str | None, study: Study | None, levels: Iterable[str]
    ) -> "Encoder":
        """For rows that all get new vectors. The axes of `study` keep their phrases."""
        if kind == "tiles":
            if model:
                raise EracaError(
                    "Levels are embedded by their tiles. Leave out ", Option("model"), "."
                )
            patterns = common_patterns(levels)
            return cls(Space("patterns", len(patterns) + 1, patterns=patterns))
        if not kind_named(kind).is_prose:
            raise EracaError(
                "Only texts and levels can be embedded. Bring your own model's vectors with ",
                Option("vector"),
                ".",
            )
        old = Space.of(study) if study else None
        if old and old.model and not model:
            loaded = cls(old, study, fetch=True).model()
        else:
            loaded = load_model(model or DEFAULT_MODEL, fetch=True)
        if old and old.model and old.model.digest == loaded.record.digest:
            return cls(old, study, loaded.place)
        encoder = cls(Space("model", loaded.dimensions, loaded.record), place=loaded.place)
        for name, direction in old.directions.items() if old else ():
            if direction.ends:
                encoder.add_axis(name, *direction.ends)
        return encoder

    def model(self) -> Model:
        """The model that made the study's vectors, and never another."""
        wanted = self.space.model
        if not wanted:
            raise EracaError(f"The vectors come from {self.space}, which cannot read a phrase.")
        last_seen = self.study.setting(_MODEL_PLACE) if self.study else ""
        place = self.place or (last_seen if last_seen and Path(last_seen).is_dir() else "")
        if not place and not wanted.revision:
            raise EracaError(
                f"The model {wanted} was read from a folder that is not here. Name it with ",
                Option("model"),
                ".",
            )
        place = place or wanted.name
        model = load_model(place, wanted.revision if place == wanted.name else "", fetch=self.fetch)
        if model.record.digest != wanted.digest:
            raise EracaError(
                f"The study's vectors come from {self.space}, and cannot be mixed with those of "
                f"{model.record}. To change them all, run `eraca measure` with --embed --model."
            )
        self.place = model.place
        return model

    def vectors(self, texts: Sequence[str], progress: Callable[[float], None]) -> Vectors:
        if self.space.source == "patterns":
            progress(0)
            return pattern_vectors(texts, self.space.patterns)
        # A stored vector stands, so that a file which is added again is the same to the last bit.
        cells: dict[str, bytes | None] = {"": None}
        if self.study:
            with self.study.read() as db:
                cells |= stored_by_text(db, texts)
        if new := [text for text in texts if text not in cells]:
            cells |= embed_texts(self.model(), new, self.checkpoint, self.workers, progress)
        return unpack_vectors([cells[text] for text in texts], self.space.dimensions)

    def add_axis(self, name: str, start: str, end: str) -> None:
        first, last = self.model().embed([start, end]).astype(float)
        length = np.linalg.norm(last - first)
        if not length > 1e-4:
            raise EracaError(f"The axis {name!r} needs two phrases that differ in meaning.")
        axis = Direction(((last - first) / length).tolist(), ends=[start, end])
        self.space = replace(self.space, directions=self.space.directions | {name: axis})

    def save(self, db: sqlite3.Connection) -> None:
        self.space.save(db)
        put_setting(db, _MODEL_PLACE, self.place or get_setting(db, _MODEL_PLACE))
