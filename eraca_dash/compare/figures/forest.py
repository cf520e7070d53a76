"""Every difference between conditions in one forest plot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from eraca_dash.findings import chance_line, estimates, small_figure, titled
from eraca_dash.inference import FOUND
from eraca_dash.plotting.parts import row_axis
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure, Theme

if TYPE_CHECKING:
    from eraca_dash.compare.conditions import Difference

_MOST_ROWS = 30


def is_sized(test: "Difference") -> bool:
    """Whether it has an effect size, and was not withheld."""
    return bool(test["unit"]) and test["p"] is not None


def forest(tests: Sequence["Difference"], theme: Theme) -> Figure | None:
    """Measures have different units, so each interval is scaled as its difference is."""
    sized = list(filter(is_sized, tests))
    if not sized:
        return None
    clearest = sorted(sized, key=lambda test: test["p"] or 0)[:_MOST_ROWS]
    drawn = [test for test in sized if test in clearest]
    found = [test["verdict"] == FOUND for test in drawn]
    hover = [wrapped(test["sentence"], 60, 5) for test in drawn]
    trace = estimates([_standardised(test) for test in drawn], found, hover, theme)
    labels = [
        f"<b>{escaped(test['measure'].capitalize())}</b>  "
        f"{wrapped(test['b'], 20, 1)} − {wrapped(test['a'], 20, 1)}"
        for test in drawn
    ]
    some = f", the {len(drawn)} clearest of {len(sized)}" if len(drawn) < len(sized) else ""
    across = titled(
        f"Standardised difference, with its 95% interval{some}<br>◆ evidence after correction",
        rangemode="tozero",
    )
    meta = {"rows": len(drawn), "aspect": 0.15 + 0.03 * len(drawn)}
    figure = small_figure(theme, [trace], across, row_axis(labels), meta=meta)
    chance_line(figure, 0, theme, "no difference")
    return figure


def _standardised(test: "Difference") -> list[float]:
    ends = (test["difference"], test["low"], test["high"])
    return [(end or 0) / (test["unit"] or 1) for end in ends]
