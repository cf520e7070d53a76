"""Collecting poems: the nudges of each condition, and what a participant's link lets them do."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.redactionist.composing import Composer
from eraca_dash.redactionist.poemspace import as_poems
from eraca_dash.redactionist.source import positions_in, source_of
from eraca_dash.study.artifact_rows import labels_of
from eraca_dash.study.artifacts import add_composed
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.links import Link, still_active
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study

NUDGES = ("jump", "hint")
NUDGES_ON = Setting[dict[str, list[str]]]("nudges", {})  # By condition.
MOST_POEMS = 2_000


class Answer(TypedDict, total=False):
    """What the participant's page is told."""

    offered: list[int]
    whole_sentences: int
    sentences: int
    kept: list[int]
    whole: bool
    hint: int | None
    saved: int
    nudges: list[str]
    words: list[tuple[str, int]]


def nudges_of(study: Study, condition: str) -> list[str]:
    """The nudges that are on in a condition: none, until the researcher sets them."""
    return list(study.setting(NUDGES_ON).get(condition, []))


def set_nudge(study: Study, condition: str, nudge: str, on: bool) -> None:
    if nudge not in NUDGES:
        raise EracaError(f"There is no nudge {nudge!r}. Choose from {', '.join(NUDGES)}.")
    with study.write() as db:
        nudges = get_setting(db, NUDGES_ON)
        before = nudges.get(condition, [])
        nudges[condition] = [each for each in NUDGES if (on if each == nudge else each in before)]
        put_setting(db, NUDGES_ON, nudges)


@dataclass(frozen=True)
class ComposeSession:
    """One participant, composing. No answer holds a metric, or anything of anyone else's."""

    study: Study
    link: Link
    composer: Composer

    def start(self) -> Answer:
        words = [(word.text, word.paragraph) for word in self.composer.words]
        return self.show([]) | self.status() | {"words": words}

    def status(self) -> Answer:
        """What may change without the page's knowing."""
        return {"nudges": self._nudges, "saved": self._saved()}

    def show(self, kept: Collection[int], near: int | None = None) -> Answer:
        """What may follow these words. A hint lies `near` the last click."""
        draft, hint = self.composer.draft(kept), None
        if "hint" in self._nudges and (kept or near is not None):
            hint = self.composer.hint(draft, max(kept) if near is None else near, self._used())
        return Answer(
            offered=draft.offered,
            whole_sentences=draft.whole_sentences,
            sentences=draft.sentences,
            kept=sorted(kept),
            whole=draft.is_whole,
            hint=hint,
        )

    def finish(self, kept: Collection[int]) -> Answer:
        return self.show(self.composer.finish(kept, random.Random()))

    def jump(self, poem: Collection[int]) -> Answer:
        if "jump" not in self._nudges:
            raise EracaError("That is no longer offered. Reload the page.")
        return self.show(self.composer.jump(poem, random.Random()))

    def save(self, poem: Collection[int], helps: Collection[str], key: str) -> Answer:
        """Add a poem, once under each `key`. `helps` names the aids whose words it still holds."""
        if not self.composer.draft(poem).is_whole:
            raise EracaError("This poem is not whole yet. Keep more words, then save it.")
        if self._saved() >= MOST_POEMS:
            raise EracaError(f"You have saved {MOST_POEMS:,} poems, which is the limit.")
        positions = sorted(set(poem))
        row = source_of(self.study).scorer.table(as_poems([positions])).to_pandas()
        row = row.assign(
            participant=self.link.participant,
            condition=self.link.condition,
            nudge=" and ".join(nudge for nudge in NUDGES if nudge in helps) or "none",
            finished="by the tool" if "finish" in helps else "by the participant",
        )
        with self.study.write() as db:
            if not still_active(db, self.link):
                raise EracaError("This link no longer works. Ask the researcher for a new one.")
            # Timed under the lock, so that times follow the order.
            add_composed(db, row.assign(time=pd.Timestamp.now("UTC")), f"{key} {positions}")
        return self.show([]) | {"saved": self._saved()}

    @property
    def _nudges(self) -> list[str]:
        return nudges_of(self.study, self.link.condition)

    def _used(self) -> set[int]:
        return {at for _, words in self._poems() for at in positions_in(words)}

    def _saved(self) -> int:
        return sum(condition == self.link.condition for condition, _ in self._poems())

    def _poems(self) -> list[tuple[str, str]]:
        with self.study.read() as db:
            return labels_of(db, self.link.participant_id, "words")
