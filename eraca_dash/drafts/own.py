"""One person's drafts, as their debrief shows them. Nobody else's work bears on it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eraca_dash.backdrop.sampling import thinned
from eraca_dash.drafts.actors import PARTICIPANT, UNKNOWN, actors_of
from eraca_dash.study.roles import ACTOR
from eraca_dash.study.study import Study

_MOST_SHOWN = 5_000
_WORDS = {UNKNOWN: ""}
_WORDS |= dict.fromkeys((PARTICIPANT, "user", "human", "person", "writer", "author"), "you")
_WORDS |= dict.fromkeys(
    ("api", "ai", "model", "llm", "system", "tool", "assistant", "bot", "generator"), "the tool"
)


def own_drafts(study: Study, ids: Sequence[str]) -> list[pd.DataFrame]:
    """For each artifact, its drafts or an even sample of them. It is empty if none has any.

    An actor's own name could be another person's, or a model's that would bias the answers.
    """
    drafts = study.drafts[study.drafts.index.isin(ids)]
    if not drafts.index.has_duplicates:
        return []
    actors = actors_of(drafts).str.casefold()
    others = [name for name in actors.unique() if name not in _WORDS]
    words = _WORDS | {name: f"maker {number}" for number, name in enumerate(others, 1)}
    drafts = drafts.assign(**{ACTOR: actors.map(words)})
    most = len(drafts) if len(drafts) <= _MOST_SHOWN else max(2, _MOST_SHOWN // len(ids))
    rows = drafts.groupby(level=0).indices
    return [drafts.iloc[thinned(rows.get(each, np.empty(0, int)), most)] for each in ids]
