"""What an erasure study keeps about its text."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypedDict
from zipfile import BadZipFile

from eraca_dash.errors import EracaError
from eraca_dash.redactionist.kind import KIND
from eraca_dash.redactionist.metrics import PairCounts, Scorer
from eraca_dash.redactionist.words import Word
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study, remembered


class StoredText(TypedDict):
    words: list[tuple[str, int, tuple[str, ...]]]
    english: tuple[float, ...]
    frequencies: str
    counts: str


_STORED = Setting[StoredText | None](KIND.name, None)


@dataclass(frozen=True)
class SourceText:
    words: tuple[Word, ...]
    english: tuple[float, ...]
    """Each word's frequency, kept so that later poems are scored as the backdrop was."""
    frequencies: str
    """Where those came from."""
    counts_file: Path

    @cached_property
    def counts(self) -> PairCounts:
        try:
            return PairCounts.load(self.counts_file)
        except (OSError, ValueError, EOFError, BadZipFile) as error:
            raise EracaError(
                f"The study's file {self.counts_file.name} is missing or damaged. Restore a "
                "backup, or run `eraca erasure` on the same text with --replace."
            ) from error

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.words, self.english, self.counts)

    def as_setting(self) -> StoredText:
        return {
            "words": [(word.text, word.paragraph, word.readings) for word in self.words],
            "english": self.english,
            "frequencies": self.frequencies,
            "counts": self.counts_file.name,
        }


@remembered()
def source_of(study: Study) -> SourceText:
    if study.kind != KIND.name or not (stored := study.setting(_STORED)):
        raise EracaError(
            f"The study {study.name} has no source text. Make one that has with `eraca erasure`."
        )
    words = tuple(Word(text, number, tuple(keys)) for text, number, keys in stored["words"])
    counts_file = study.files / Path(stored["counts"]).name
    return SourceText(words, tuple(stored["english"]), stored["frequencies"], counts_file)


def positions_in(label: object) -> list[int]:
    """The positions in a row's `words` label."""
    return [int(at) for at in label.split() if at.isdecimal()] if isinstance(label, str) else []
