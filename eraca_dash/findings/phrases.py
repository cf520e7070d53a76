"""Numbers and lists, as sentences say them."""

from collections.abc import Mapping

from eraca_dash.findings.inference import ALPHA

Titles = Mapping[str, str]


def p_text(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    digits = 2 if p >= 0.1 else 4 if round(p, 3) == ALPHA else 3
    return f"p = {p:.{digits}f}"


def signed(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 10 else 2}f}".replace("-", "−")


def listing(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
