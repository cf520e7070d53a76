"""Tables that look like an edit log, though nobody has said whether they are one."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eraca_dash.study.roles import ROLES
from eraca_dash.study.settings import Setting

NOT_DRAFTS = Setting("not_drafts", False)
# A deposit without text cannot be recognised as a log, so it marks its rows with this label.
SEEMING_DRAFT = "seeming_draft"

_FEWEST_STEPS = 20
_MOST_SAMPLED = 300
_MOST_STEPS_EDITS = 0.6
_SMALL_SHARE, _SMALL_LETTERS = 0.2, 2  # of a text, that an edit changes at most
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class EditLog:
    """`label` seems to name each row's artifact, and `earlier` are the ids of seeming drafts."""

    label: str | None
    earlier: frozenset[str]


def edit_log(rows: pd.DataFrame) -> EditLog | None:
    """If the rows' texts say so, or said so before a deposit left them out."""
    log = _read_from_texts(rows)
    if SEEMING_DRAFT not in rows or not (marked := rows[SEEMING_DRAFT].notna()).any():
        return log
    log = log or EditLog(None, frozenset())
    return EditLog(log.label, log.earlier.union(rows["id"][marked] if "id" in rows else ()))


def _read_from_texts(rows: pd.DataFrame) -> EditLog | None:
    """If most of a person's texts are a small edit of their text before. `rows` are in order."""
    if "text" not in rows or len(rows) <= _FEWEST_STEPS:
        return None
    series = [rows[role] for role in ("participant", "condition") if role in rows]
    texts = rows["text"].fillna("")
    keys = series or [pd.Series(0, rows.index)]
    before = texts.groupby(keys, dropna=False).shift()
    steps = np.flatnonzero(before.notna() & (texts != before))

    def are_edits(at: np.ndarray) -> np.ndarray:
        return np.array(list(map(_is_edit, before.iloc[at], texts.iloc[at])), bool)

    sample = steps[:: 1 + len(steps) // _MOST_SAMPLED]
    if len(steps) < _FEWEST_STEPS or are_edits(sample).mean() < _MOST_STEPS_EDITS:
        return None
    is_new = pd.Series(False, rows.index)
    is_new.iloc[steps] = ~are_edits(steps)
    label = _naming_label(rows, keys, is_new, steps)
    artifact = rows[label] if label else is_new.groupby(keys, dropna=False).cumsum()
    is_earlier = pd.concat([*keys, artifact], axis=1).duplicated(keep="last")
    return EditLog(label, frozenset(rows["id"][is_earlier] if "id" in rows else ()))


def _is_edit(before: str, after: str) -> bool:
    # "level 7" after "level 6" is a name.
    before, after = _DIGITS.sub("", before), _DIGITS.sub("", after)
    start = _shared_start(before, after)
    end = _shared_start(before[start:][::-1], after[start:][::-1])
    longer = max(len(before), len(after))
    return 0 < longer - start - end <= max(_SMALL_LETTERS, _SMALL_SHARE * longer) < longer


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _naming_label(
    rows: pd.DataFrame, keys: list[pd.Series], is_new: pd.Series, steps: np.ndarray
) -> str | None:
    """The label that changes where the text starts afresh, and never goes back and forth."""
    scores, afresh = {}, is_new.iloc[steps]
    for name in rows.select_dtypes(["str", "object"]).columns.difference(ROLES):
        values = rows[name].fillna("")
        changes = (values != values.groupby(keys, dropna=False).shift()).iloc[steps]
        named = len(pd.concat([*keys, values], axis=1).drop_duplicates())
        if 0 < changes.sum() <= 2 * named and afresh[changes].mean() > 0.5:
            scores[name] = (afresh & changes).sum()
    return max(scores, key=scores.__getitem__, default=None)
