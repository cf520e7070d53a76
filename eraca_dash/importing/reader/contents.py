"""Judge a column by its cells: is it a metric, an id, or artifacts of some kind?"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.importing.reader.chunks import as_labels, is_text
from eraca_dash.importing.reader.spelling import is_missing, read_number
from eraca_dash.kinds.kind import ColumnKind, FileKind
from eraca_dash.phrases import listed, shorten

SAMPLE_CELLS = 300
_NUMBER_LIST = re.compile(r"\d+([ ,]\d+)+")
# "<5", "10-20", "1920 x 1080" and "900 or so", but no date.
_NEARLY_A_NUMBER = re.compile(
    r"(?!.*\b\d{4}\b.*[a-z]{3}|.*[a-z]{3}.*\b\d{4}\b|\d{4}-\d\d$)([<>~≈≤≥]=? ?|[Aa]bout )?"
    r"\d[\d.,]*(\+| ?[-–x×±] ?\d[\d.,]*)?( \D.{0,30})?"
)
# Leading zeros, or more digits than a float keeps.
_ID_DIGITS = r"^\s*(0\d+|\d{17,})\s*$"


@dataclass(frozen=True)
class Verdict:
    is_metric: bool
    unit: str = ""
    remark: str = ""


@dataclass
class Contents:
    """The cells of one column that have been read so far."""

    parts: Sequence[pa.Array]
    missing: Sequence[str] = ()

    @cached_property
    def sample(self) -> list[str]:
        """Filled cells from all through the column, as text."""
        parts = [part.drop_null() for part in self.parts]
        step = sum(map(len, parts)) // SAMPLE_CELLS + 1
        sample = self._filled([part[::step] for part in parts])
        if len(sample) < SAMPLE_CELLS // 10 and step > 1:  # Nearly all say "NA".
            sample = self._filled([part.unique()[:SAMPLE_CELLS] for part in parts])
        return sample

    def _filled(self, parts: Sequence[pa.Array]) -> list[str]:
        cells = (cell for part in parts for cell in as_labels(part).to_pylist())
        return [cell for cell in cells if not is_missing(cell) and cell not in self.missing]

    @cached_property
    def verdict(self) -> Verdict:
        if not any(is_text(part) and part.null_count < len(part) for part in self.parts):
            return Verdict(True)
        spelled = [read_number(cell) for cell in self.sample]
        units = Counter(number.unit for number in spelled if number)
        words = [cell for cell, number in zip(self.sample, spelled, strict=True) if not number]
        unit, count = units.most_common(1)[0] if units else ("", 0)
        few = max(len(self.sample) // 5, 1)
        lists = [cell for cell in self.sample if _NUMBER_LIST.fullmatch(cell)]
        if 2 * len(lists) > len(self.sample) and len(set(lists) & set(words)) > len(lists) // 20:
            # Among "3 7 12", "5 106 200" is no five million.
            return Verdict(False, remark=f"holds lists of numbers, such as {shorten(lists[0])!r}")
        many_words = len(words) > few and (bool(unit) or len(set(words)) > 3)  # 3D, 2B and Other.
        if len(words) > units.total() or many_words:
            nearly = [cell for cell in words if len(cell) < 80 and _NEARLY_A_NUMBER.fullmatch(cell)]
            if 2 * len(nearly) > len(words) and 2 * (len(nearly) + units.total()) > len(spelled):
                return Verdict(False, unit, f"has more than a number in cells like {nearly[0]!r}")
            if units[""] > few or 2 * units.total() > len(spelled):
                return Verdict(
                    False, unit, f"mixes numbers with words, such as {shorten(words[0])!r}"
                )
            return Verdict(False, unit)
        would_be_lost = units.total() - count + (len(words) if unit else 0)
        if len(units) > 1 and would_be_lost > min(few, count - 1):
            named = listed([name or "none" for name in units], 4)
            return Verdict(False, unit, f"mixes units ({named})")
        if self._has_id_digits():
            return Verdict(False, remark="holds numbers that look like ids, such as 007")
        return Verdict(True, unit)

    def _has_id_digits(self) -> bool:
        if not all(cell.isdecimal() for cell in self.sample[:20]):
            return False
        texts = (part[:10_000] for part in self.parts if is_text(part))
        return any(pc.any(pc.match_substring_regex(part, _ID_DIGITS)).as_py() for part in texts)

    def holds(self, kind: ColumnKind) -> bool:
        if isinstance(kind, FileKind):
            return 2 * sum(map(kind.recognises, self.sample)) > len(self.sample)
        first = self.sample[:20]
        return bool(first) and all(map(kind.recognises, first)) and not self.verdict.is_metric

    @property
    def is_counter(self) -> bool:
        """Does it count the rows: 1, 2, 3 and so on?"""
        cells = as_labels(self.parts[0][:SAMPLE_CELLS]).to_pylist()
        values = [number.with_point for cell in cells if (number := read_number(cell or ""))]
        counts = (list(range(first, first + len(cells))) for first in (0, 1))
        return len(cells) >= 10 and any(values == count for count in counts)

    @property
    def is_years(self) -> bool:
        years = (re.fullmatch(r"(1[89]|20)\d\d([.,]\d+)?", cell) for cell in self.sample)
        return bool(self.sample) and all(years)

    @property
    def distinct(self) -> int:
        return len(set(self.sample))
