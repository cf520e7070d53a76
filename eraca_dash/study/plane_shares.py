"""How much of the artifacts' variety a pair of the backdrop's components can show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eraca_dash.phrases import listing
from eraca_dash.study.components import COMPONENTS, Space
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study, remembered

_FEWEST = 10  # artifacts in a condition
_UNEVEN = 2  # times
_MOST_NAMED = 4


def why_spread_misleads(study: Study, pair: Sequence[str]) -> str:
    """What people do and the generator does not falls near 0 on the generator's components.

    So varied work can look like a knot. This says so where the shares are that uneven.
    """
    if len(pair) != 2 or not set(pair) <= set(COMPONENTS) or pair[0] == pair[1]:
        return ""
    return _said(study, *pair)


@remembered()
def _said(study: Study, *pair: str) -> str:
    space, vectors = Space.of(study), study.vectors
    if not space or vectors is None or not set(pair) <= set(space.directions):
        return ""
    artifacts = study.artifacts.assign(**({} if study.has_tasks else {TASK: ""}))
    artifacts = artifacts[np.isfinite(vectors).all(1)]
    shares = {}
    for condition, own in artifacts.groupby("condition"):
        tasks = [rows for _, rows in own.groupby(own[TASK].fillna(""))]
        whole = sum(len(rows) * vectors[rows.index].var(0, dtype=float).sum() for rows in tasks)
        if len(own) >= _FEWEST and whole > 0:
            shown = sum(len(rows) * rows[list(pair)].var(ddof=0).sum() for rows in tasks)
            shares[f"in {condition}" if condition else "in the artifacts"] = shown / whole
    if shares and space.fitted_on == "backdrop":
        shares["in the backdrop"] = sum(space.directions[name].share for name in pair)
    ordered = pd.Series(shares, dtype=float).sort_values()
    if len(ordered) < 2 or ordered.iloc[-1] < _UNEVEN * ordered.iloc[0]:
        return ""
    named = ordered if len(ordered) <= _MOST_NAMED else ordered.iloc[[0, -1]]
    parts = [f"{share:.0%} {where}" for where, share in named.items()]
    return (
        f"The two components hold unequal shares of the variance ({listing(parts)}), so spread on "
        "them is no measure of diversity"
    )
