"""The choices that define an analysis, and its fixed thresholds."""

from dataclasses import dataclass
from numbers import Integral

from eraca_dash.errors import EracaError

FITS = ("past", "all", "window")
FORMS = ("auto", "linear", "logarithmic", "exponential", "power")
SIDES = {"highest": 1, "lowest": -1}
PERIODS = ("year", "quarter", "month", "step")

MIN_DESIGNS = 10
MIN_PERIODS = 3
DEFAULT_WINDOW = 5
SURPRISING = 0.02
# The z of a design that leaves a perfect fit, where the formula would divide by zero.
BROKEN_FIT_Z = 99.0


@dataclass(frozen=True, kw_only=True)
class Method:
    """How designs are scored. `period` and `horizon` follow the data when they are None."""

    fit: str = "past"
    window: int = DEFAULT_WINDOW
    form: str = "auto"
    period: str | None = None
    horizon: int | None = None
    given: tuple[str, ...] = ()  # attributes that join time as regressors
    frontier: int | None = None  # fit only to designs that were among this many leaders
    leading: str | None = None  # one of `SIDES`; None follows earlier periods

    def __post_init__(self) -> None:
        _one_of("fit", self.fit, FITS)
        _one_of("form", self.form, FORMS)
        _at_least("window", self.window, MIN_PERIODS)
        if self.period is not None:
            _one_of("period", self.period, PERIODS)
        if self.horizon is not None:
            _at_least("horizon", self.horizon, 1)
        if self.frontier is not None:
            _at_least("frontier", self.frontier, 1, "designs")
        if self.leading is not None:
            _one_of("leading side", self.leading, tuple(SIDES))
            if self.frontier is None:
                raise EracaError(
                    "Only a frontier has a leading side. Give the frontier's size too."
                )


def _one_of(what: str, value: str, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise EracaError(f"{value!r} is no {what}. Use one of: {', '.join(allowed)}.")


def _at_least(what: str, value: int, least: int, unit: str = "periods") -> None:
    if not isinstance(value, Integral) or not least <= value < 2**53:
        raise EracaError(
            f"The {what} is {value!r}. Give a whole number of {unit}, {least} or more."
        )
