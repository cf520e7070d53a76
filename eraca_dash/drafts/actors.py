"""Who made each draft."""

import pandas as pd

from eraca_dash.study.roles import ACTOR

UNKNOWN, PARTICIPANT = "unknown", "participant"


def actors_of(drafts: pd.DataFrame) -> pd.Series:
    """A log may call each person by their own name, and they are then one kind of actor."""
    if ACTOR not in drafts:
        return pd.Series(UNKNOWN, drafts.index)
    return drafts[ACTOR].mask(drafts[ACTOR] == drafts["participant"], PARTICIPANT).fillna(UNKNOWN)
