"""The order of a backdrop's groups."""

import re
from collections.abc import Sequence

from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import natural_key

_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)


def parameter_values(groups: Sequence[str]) -> dict[str, float]:
    """Groups by ascending value, if they are the settings of a number: "0.5" or "heat=0.5"."""
    values, stems = {}, set()
    for name in groups:
        stem, _, number = name.rpartition("=")
        if not _NUMBER.fullmatch(number.strip()):
            return {}
        values[name] = float(number)
        stems.add(stem)
    return dict(sorted(values.items(), key=lambda item: item[1])) if len(stems) == 1 else {}


def ordered_groups(backdrop: Backdrop) -> list[str]:
    return list(parameter_values(list(backdrop.groups))) or sorted(backdrop.groups, key=natural_key)
