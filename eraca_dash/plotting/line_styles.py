"""What tells people and groups apart in a small plot."""

from eraca_dash.plotting.parts import Trace, scatter
from eraca_dash.plotting.text import escaped
from eraca_dash.plotting.theme import SYMBOLS, Figure, Theme
from eraca_dash.study.study import Study

DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def person_marker(study: Study, names: list[str], theme: Theme, *, size: float) -> Figure:
    """The colour and shape that each person has in every view."""
    codes = [study.participants[name] - 1 for name in names]
    symbols = [SYMBOLS[code % len(SYMBOLS)] for code in codes]
    return {
        "color": list(map(theme.colour, codes)),
        "symbol": symbols,
        "size": size,
        "line": {"width": 0},
    }


def people_marks(
    study: Study,
    names: list[str],
    x: object,
    y: object,
    theme: Theme,
    *,
    size: float,
    says: str = "",
) -> Trace:
    """A mark for each name. A hover gives the name, and then what the template `says`."""
    hover = {
        "hovertext": list(map(escaped, names)),
        "hovertemplate": f"%{{hovertext}}{says}<extra></extra>",
    }
    return scatter("markers", x, y, marker=person_marker(study, names, theme, size=size), **hover)
