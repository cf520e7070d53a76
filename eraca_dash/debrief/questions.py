"""What is worth asking a participant about. The reasons are for the researcher alone."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from eraca_dash import findings
from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.examples import rows_in_hexagon
from eraca_dash.backdrop.precomputed import counts_for
from eraca_dash.backdrop.row_sets import rows_of
from eraca_dash.debrief.deck import ScreenQuestion
from eraca_dash.debrief.figures import BackdropPart, Debrief, Picture
from eraca_dash.plotting.text import number
from eraca_dash.study.column_stats import LARGEST, describe

ASK = "Tell me about this one."

# Distances are in standard deviations: the backdrop's, or the person's where it lacks the metric.
_LEAST_EXCURSION = 0.5
_RETURN_SHARE = 1 / 3  # of the way out
_CLEAR_OF_THEIR_WORK = 1.0
_FARTHEST = 1e100
_MOST_TASKS_ASKED = 4

# A screen is given no reasons, so one that is slow to work out waits until it is read.
Sentence = str | Callable[[], str]
Reasons = Iterator[tuple[int, str, Sentence]]  # an artifact's position, a heading and a sentence


@dataclass(frozen=True)
class Question:
    """About an artifact (`at`), a row of the backdrop (`example`) or, with neither, the picture."""

    prompt: str = ASK
    at: int | None = None
    example: int = -1
    why: tuple[tuple[str, Sentence], ...] = ()

    @property
    def reasons(self) -> tuple[tuple[str, str], ...]:
        """Each a heading and a sentence."""
        return tuple((heading, said() if callable(said) else said) for heading, said in self.why)


def questions(debrief: Debrief, pair: int) -> list[Question]:
    """Artifacts worth asking about in one picture, and then the study's own prompts."""

    def find() -> list[Question]:
        suggested = _suggest(debrief, debrief.pictures[pair]) if debrief.pictures else []
        return [*suggested, *(Question(prompt) for prompt in debrief.plan.prompts)]

    return debrief.study.remember((questions, debrief, pair), find)


def screen_questions(debrief: Debrief) -> list[list[ScreenQuestion]]:
    """Each picture's questions as a screen may hold them: without the reasons."""
    return [
        [
            {
                "prompt": question.prompt,
                "at": question.at,
                "example": debrief.example(picture, question.example) if picture else None,
            }
            for question in questions(debrief, pair)
        ]
        for pair, picture in enumerate(debrief.pictures or [None])
    ]


def _suggest(debrief: Debrief, picture: Picture) -> list[Question]:
    rows = np.flatnonzero(np.isfinite(picture.points).all(1))
    scale = _scale(debrief, picture, rows)
    # A value any farther out would change no answer, and its square could overflow.
    limit = np.minimum(scale, LARGEST / _FARTHEST) * _FARTHEST
    near = replace(picture, points=picture.points.clip(-limit, limit))
    points = near.points / scale
    # A move from one task to the next is no jump of the person's own.
    keys = np.column_stack([debrief.sets, debrief.task_codes])[rows]
    series = [rows[(keys == each).all(1)] for each in np.unique(keys, axis=0)]
    reasons: dict[int, list[tuple[str, Sentence]]] = {}
    for at, heading, sentence in (
        *_most_unusual(debrief, near, scale, rows),
        *_biggest_jump(debrief, picture, points, series),
        *_clearest_return(points, series),
    ):
        reasons.setdefault(at, []).append((heading, sentence))
    own = [Question(at=at, why=tuple(each)) for at, each in reasons.items()]
    return [*own, *_never_made(debrief, near, scale, rows)]


def _scale(debrief: Debrief, picture: Picture, rows: Indices) -> Floats:
    backdrop = debrief.study.backdrop
    return np.array(
        [
            (backdrop.body(name).std if backdrop and name in backdrop.stats else 0)
            or describe([own], len(own)).std
            or 1
            for name, own in zip((picture.x, picture.y), picture.points[rows].T, strict=True)
        ]
    )


def _most_unusual(debrief: Debrief, picture: Picture, scale: Floats, rows: Indices) -> Reasons:
    points, backdrop = picture.points[rows], debrief.study.backdrop
    centres = pd.DataFrame(points).groupby(debrief.task_codes[rows]).transform("mean").to_numpy()
    apart = np.linalg.norm((points - centres) / scale, axis=1)
    own, pair = debrief.artifacts.iloc[rows], [picture.x, picture.y]
    if backdrop and picture.hexagons and (rarest := findings.rarest(backdrop, own, pair, apart)):
        at, typicality = rarest

        def sentence() -> str:
            share = min(int(100 * (1 - typicality())), 99)
            return f"It lies in a sparser place than {share}% of what the tool makes."

        yield int(rows[at]), "Most unusual", sentence
    elif len(rows) > 2 and np.ptp(points, axis=0).any() and apart.any():
        yield int(rows[apart.argmax()]), "Most unusual", "It is the least like their other work."


def _biggest_jump(
    debrief: Debrief, picture: Picture, points: Floats, series: list[Indices]
) -> Reasons:
    before = np.concatenate([rows[:-1] for rows in series])
    after = np.concatenate([rows[1:] for rows in series])
    steps = points[after] - points[before]
    if not steps.any():
        return
    longest = np.linalg.norm(steps, axis=1).argmax()
    axis = int(np.abs(steps[longest]).argmax())
    start, end = (number(picture.points[rows[longest], axis]) for rows in (before, after))
    title = debrief.title((picture.x, picture.y)[axis])
    sentence = f"After number {before[longest] + 1}, “{title}” went from {start} to {end}."
    yield int(after[longest]), "Biggest jump", sentence


def _clearest_return(points: Floats, series: list[Indices]) -> Reasons:
    """The artifact that comes back nearest to an earlier one, after going farthest from it."""
    best, found = 0.0, None
    for rows in series:
        for start in range(len(rows) - 2):
            later = rows[start + 1 :]
            distances = np.hypot(*(points[later] - points[rows[start]]).T)
            away = np.maximum.accumulate(distances)
            scores = (_RETURN_SHARE * away - distances) * (away >= _LEAST_EXCURSION)
            back = int(scores.argmax())
            if scores[back] > best:
                best, farthest = scores[back], later[distances[:back].argmax()]
                found = int(later[back]), rows[start] + 1, farthest + 1
    if found:
        returned, earlier, farthest = found
        sentence = f"It is close to number {earlier}, after going as far as number {farthest}."
        yield returned, "A return", sentence


def _never_made(
    debrief: Debrief, picture: Picture, scale: Floats, rows: Indices
) -> Iterator[Question]:
    """For the first few tasks, a row from the fullest hexagon that is well clear of their work."""
    on_part = defaultdict(list)
    for row in rows:
        on_part[debrief.parts[debrief.task_codes[row]]].append(row)
    for part, own in islice(on_part.items(), _MOST_TASKS_ASKED):
        yield from _never_made_on(debrief, part, picture, scale, np.array(own))


def _never_made_on(
    debrief: Debrief, part: BackdropPart, picture: Picture, scale: Floats, rows: Indices
) -> Iterator[Question]:
    backdrop = debrief.study.backdrop
    if not backdrop or not picture.hexagons:
        return
    grid = picture.hexagons.grid
    (counts,) = counts_for(backdrop, [grid], *part)
    columns, lines = np.nonzero(counts.hexagons)
    centres = np.column_stack([grid.x.at(columns), grid.y.at(lines)])
    nearest = np.full(len(centres), np.inf)
    for point in picture.points[rows]:
        nearest = np.minimum(nearest, np.hypot(*((centres - point) / scale).T))
    theirs = set(zip(*grid.locate(*picture.points[rows].T), strict=True))
    free = np.array([cell not in theirs for cell in zip(columns, lines, strict=True)])
    if not free.any():
        return
    clear = free & (nearest >= min(_CLEAR_OF_THEIR_WORK, nearest[free].max() / 2))
    fullest = (counts.hexagons[columns, lines] * clear).argmax()
    cell = (int(columns[fullest]), int(lines[fullest]))
    for row in rows_in_hexagon(backdrop, grid, cell, 1, rows_of(backdrop, *part)):
        work = f"work on task {debrief.task_codes[rows[0]] + 1}" if part.tasks else "work"
        sentence = f"Of the places far from all their {work}, the tool makes the most here."
        yield Question(example=int(row), why=(("Never made", sentence),))
