"""Erasure studies: from a source text, or from the repository of the paper's authors."""

import dataclasses
import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing import TableSource, Yes, check_target, create_study, inspect_text
from eraca_dash.progress import Progress, quiet
from eraca_dash.redactionist.definitions import DEBRIEF_PLAN, METRICS, OPENING_PAIR
from eraca_dash.redactionist.english import english_frequencies
from eraca_dash.redactionist.kind import KIND
from eraca_dash.redactionist.metrics import PairCounts, Scorer
from eraca_dash.redactionist.poemspace import Poemspace, as_poems
from eraca_dash.redactionist.repository import SUBTLEX_FILE, read_repository
from eraca_dash.redactionist.sentences import Poems
from eraca_dash.redactionist.source import SourceText, positions_in, source_of
from eraca_dash.redactionist.tagging import tag_text
from eraca_dash.redactionist.words import MOST_CHARACTERS, Words, locate, spellings_in, too_long
from eraca_dash.study.artifact_rows import label_by_id
from eraca_dash.study.columns import Provenance
from eraca_dash.study.database import is_study
from eraca_dash.study.derived import write_values
from eraca_dash.study.study import Study

log = logging.getLogger(__name__)

Made = Mapping[str, Sequence[Sequence[int]]]
"""Each participant's poems in order, as lists of positions."""

_BATCH_CELLS = 1 << 20
_LARGEST_SAMPLE = 10  # times the usual one


def erasure_study(
    folder: str | Path,
    text: str | os.PathLike[str] | Words,
    *,
    sample: int | None = None,
    seed: int = 0,
    subtlex: str | Path | None = None,
    replace: bool = False,
    progress: Progress = quiet,
) -> Study:
    """Make a study whose backdrop is a text's poems: all of them, or a uniform `sample`.

    `text` is the text itself, a `Path` to it, or words that are already tagged.

    >>> erasure_study("rivers", "The cold river carries a lantern.")  # doctest: +SKIP
    <Study 'rivers': 2 backdrop rows, 0 artifacts>
    """
    folder = Path(folder).expanduser().resolve()
    exists = check_target(folder, replace=replace)
    progress(0.0, "Tagging the text")
    if isinstance(text, os.PathLike):
        text = read_source_text(Path(text))
    words = tag_text(text) if isinstance(text, str) else text
    if exists:
        _check_same_text(Study(folder, despite_damage=True), words)
    progress(0.05, "Finding the poems")
    poems, provenance = backdrop_poems(Poemspace(words), sample, seed)
    table = Path(subtlex).expanduser() if subtlex else None
    return write_study(
        folder, words, poems, provenance, subtlex=table, replace=replace, progress=progress
    )


def import_redactionist(
    folder: str | Path,
    repository: str | Path,
    *,
    replace: bool = False,
    yes: Yes = False,
    progress: Progress = quiet,
) -> Study:
    """Make the paper's study from a clone of github.com/mkremins/redactionist-eraca."""
    check_target(Path(folder).expanduser().resolve(), replace=replace)
    theirs = read_repository(Path(repository).expanduser())
    if theirs.subtlex is None:
        log.warning(
            "%s is missing, so English word frequencies differ from the paper's.", SUBTLEX_FILE
        )
    note = "They are the poems of the authors' fullPoemspace.js."
    return write_study(
        folder,
        theirs.words,
        theirs.poemspace,
        Provenance("enumerated", len(theirs.poemspace), note=note),
        made=theirs.participants,
        subtlex=theirs.subtlex,
        replace=replace,
        yes=yes,
        progress=progress,
    )


def read_source_text(file: Path) -> str:
    if file.stat().st_size > 4 * MOST_CHARACTERS:
        raise too_long()
    not_plain = EracaError(f"{file} is not plain text. Save it as a .txt file in UTF-8.")
    try:
        with inspect_text(TableSource(file.name, file)).text() as stream:
            text = stream.read(MOST_CHARACTERS + 1)
    except (EracaError, UnicodeError) as error:
        raise not_plain from error
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise not_plain
    return text


def backdrop_poems(
    space: Poemspace, sample: int | None = None, seed: int = 0
) -> tuple[Poems, Provenance]:
    most = space.usual_sample if sample is None else sample
    limit = _LARGEST_SAMPLE * space.usual_sample
    if most < 1 or min(most, space.count) > limit or seed < 0:
        raise EracaError(
            f"For this text, give a sample of 1 to {limit:,} poems, and a seed of 0 or more."
        )
    if space.count <= most:
        return space.poems(most), Provenance("enumerated", space.count)
    sampled = Provenance("sampled", space.count, seed, "The sample is uniform.")
    return space.poems(most, seed), sampled


def write_study(
    folder: str | Path,
    words: Words,
    poems: Poems,
    provenance: Provenance,
    *,
    made: Made | None = None,
    subtlex: Path | None = None,
    settings: Mapping[str, object] | None = None,
    replace: bool = False,
    yes: Yes = False,
    progress: Progress = quiet,
) -> Study:
    """Score a backdrop and store it. Without `made`, a replaced study keeps its poems."""
    english = english_frequencies(words, subtlex)
    progress(0.2, "Counting word pairs")
    counts = PairCounts.of(poems, len(words))
    scorer, stored = Scorer(words, english, counts), counts.to_bytes()
    counts_file = Path(f"word-pairs-{hashlib.sha256(stored).hexdigest()[:16]}.npz")
    source = SourceText(
        tuple(words), tuple(english), "SUBTLEX-US" if subtlex else "wordfreq", counts_file
    )
    note = f"{provenance.note} English word frequencies are from {source.frequencies}."
    is_new = not is_study(Path(folder).expanduser())
    first = {"pair": OPENING_PAIR, "debrief": DEBRIEF_PLAN} if is_new else {}

    def batches() -> Iterator[pa.Table]:
        size = _BATCH_CELLS // poems.shape[1]
        for start in range(0, len(poems), size):
            progress(0.3 + 0.6 * start / len(poems), "Scoring the poems")
            yield scorer.table(poems[start : start + size])

    return create_study(
        folder,
        backdrop=batches(),
        artifacts=_artifacts(scorer, made) if made else None,
        provenance=dataclasses.replace(provenance, note=note.strip()),
        metrics=[dataclasses.replace(metric, computed=True) for metric in METRICS],
        kind=KIND.name,
        settings={KIND.name: source.as_setting(), **first, **(settings or {})},
        files={counts_file.name: stored},
        replace=replace,
        yes=yes,
        progress=progress,
        also=None if made else lambda db, _: _rescore(scorer, db),
    )


def score_artifacts(study: Study, frame: pd.DataFrame) -> pd.DataFrame:
    """Add the metrics to rows that give a poem's positions as `words`, or else its `text`."""
    source = source_of(study)
    poems = []
    for number, row in enumerate(frame.reindex(columns=["words", "text"]).itertuples(), 1):
        try:
            poems.append(_positions(source.words, row.words, row.text))
        except EracaError as error:
            raise EracaError(f"Poem {number}: {error}") from None
    scores = source.scorer.table(as_poems(poems)).to_pandas().set_axis(frame.index)
    return frame.drop(columns=list(scores), errors="ignore").join(scores)


def _positions(words: Words, label: object, text: object) -> list[int]:
    if not isinstance(label, str):
        if not isinstance(text, str):
            raise EracaError("Give its words' positions in a column `words`, such as 3 7 12.")
        return locate(words, text)
    label = label.strip("[]()").replace(",", " ")
    positions = positions_in(label)
    if not positions or len(set(positions)) < len(label.split()) or max(positions) >= len(words):
        raise EracaError(f"`words` must hold different positions from 0 to {len(words) - 1}.")
    poem = [words[at].spelling for at in sorted(positions)]
    if isinstance(text, str) and spellings_in(text) != poem:
        raise EracaError(
            f"Its `words` spell “{' '.join(poem)}”, which is not its text. Positions count from 0."
        )
    return positions


def _artifacts(scorer: Scorer, made: Made) -> pd.DataFrame:
    places = [(name, order) for name, poems in made.items() for order in range(1, len(poems) + 1)]
    scores = scorer.table(as_poems([poem for poems in made.values() for poem in poems]))
    return pd.DataFrame(places, columns=["participant", "order"]).join(scores.to_pandas())


def _check_same_text(study: Study, words: Words) -> None:
    old = [word.spelling for word in source_of(study).words] if study.kind == KIND.name else []
    if len(study.all_artifacts) and old != [word.spelling for word in words]:
        raise EracaError(
            f"The study {study.name} holds artifacts that were not made from this text. "
            "Choose a new folder for it."
        )


def _rescore(scorer: Scorer, db: sqlite3.Connection) -> None:
    """Word and pair counts come from the backdrop, so a new one changes the poems' scores."""
    if poems := label_by_id(db, "words"):
        scores = scorer.table(as_poems([positions_in(label) for label in poems.values()]))
        write_values(db, scores.drop_columns(["text", "words"]).to_pandas().set_axis(list(poems)))
