"""Zeros that stand for "not known", as they do in many catalogues of designs."""

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.study.settings import Setting

# For each attribute that someone has answered for: whether its zeros are gaps.
ZEROS_ARE_GAPS = Setting[dict[str, bool]]("zeros", {})

_FEWEST_VALUES = 5
_STEPS_APART = 10


def are_plainly_gaps(values: Floats) -> bool:
    """Whether 0 lies far below every other value, by the usual step from one to the next."""
    if np.fmin.reduce(values, initial=np.inf) != 0:
        return False
    others = np.unique(values[np.isfinite(values)])[1:]
    if len(others) < _FEWEST_VALUES:
        return False
    # Among many values the steps are tiny, so the gap must also be wide for the low end's spread.
    low_spread = others[len(others) // 10] - others[0]
    return bool(others[0] > max(_STEPS_APART * np.median(np.diff(others)), low_spread / 2))
