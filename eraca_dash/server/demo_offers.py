"""How the Studies page offers each demo: a question, and a picture in the theme's colours."""

import csv
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from statistics import fmean
from typing import NamedTuple

from markupsafe import Markup

from eraca_dash.kinds.legend import roles_of
from eraca_dash.platformer import LEGEND, level
from eraca_dash.resources import DATA
from eraca_dash.server.demo import CARS, LEVELS, POEMS

_POEM = (2, 3, 27, 28)  # the places of its words in the demo's text
_WORDS_SHOWN = 36
_LEVEL_COLUMNS = 36
_PLOT_WIDTH, _PLOT_HEIGHT, _PLOT_MARGIN = 300, 116, 12


class Offer(NamedTuple):
    name: str
    title: str
    question: str
    picture: Callable[[], Markup]
    to_come: str = "It is made when you first open it."


@cache
def _poem() -> Markup:
    words = (DATA / "demo-text.txt").read_text("utf-8").split()[:_WORDS_SHOWN]
    kept, erased = Markup("<b>{}</b>"), Markup('<i style="width: {}ch"></i>')
    shown = (
        kept.format(word) if place in _POEM else erased.format(len(word))
        for place, word in enumerate(words)
    )
    whole = Markup('<div class="demo-poem" role="img" aria-label="An erasure poem: {}">{}</div>')
    return whole.format(" ".join(words[place] for place in _POEM), Markup(" ").join(shown))


@cache
def _level() -> Markup:
    rows = [row[:_LEVEL_COLUMNS] for row in level(5, hills=0.7, pits=0.3, danger=0.7).split()]
    paths: dict[str, str] = defaultdict(str)
    for y, row in enumerate(rows):
        for x, tile in enumerate(row):
            for role in roles_of(LEGEND[tile]):
                paths[role] += f"M{x} {y}h1v1h-1z" if role == "solid" else f"M{x}.5 {y}.55h0"
    return _drawing("A generated platform level", _LEVEL_COLUMNS, len(rows), paths)


@cache
def _cars() -> Markup:
    years: dict[int, list[float]] = defaultdict(list)
    with (DATA / "auto-mpg.csv").open(encoding="utf-8", newline="") as file:
        for car in csv.DictReader(file):
            years[int(car["year"])].append(float(car["mpg"]))
    cars = [(year, mpg) for year, values in years.items() for mpg in values]
    means = {year: fmean(values) for year, values in years.items()}
    least, most = min(mpg for _, mpg in cars), max(mpg for _, mpg in cars)

    def place(year: int, mpg: float) -> str:
        across = (year - min(years)) / (max(years) - min(years))
        down = (most - mpg) / (most - least)
        x = _PLOT_MARGIN + across * (_PLOT_WIDTH - 2 * _PLOT_MARGIN)
        y = _PLOT_MARGIN + down * (_PLOT_HEIGHT - 2 * _PLOT_MARGIN)
        return f"{x:.0f} {y:.0f}"

    ahead = sorted(cars, key=lambda car: car[1] - means[car[0]])[-3:]
    paths = {
        "designs": "".join(sorted({f"M{place(*car)}h0" for car in cars})),
        "trend": "M" + "L".join(place(*mean) for mean in sorted(means.items())),
        "ahead": "".join(f"M{place(*car)}h0" for car in ahead),
    }
    label = "Cars’ miles per gallon rising by year, with three far above their year’s mean"
    return _drawing(label, _PLOT_WIDTH, _PLOT_HEIGHT, paths)


def _drawing(label: str, width: int, height: int, paths: dict[str, str]) -> Markup:
    """Each path has its name as its class. A path's step of no length is drawn as a dot."""
    drawn = (Markup('<path class="{}" d="{}"/>').format(*path) for path in paths.items())
    return Markup('<svg role="img" aria-label="{}" viewBox="0 0 {} {}">{}</svg>').format(
        label, width, height, Markup().join(drawn)
    )


OFFERS = {
    offer.name: offer
    for offer in (
        Offer(POEMS, "Erasure poems", "How much of what a tool can make do people explore?", _poem),
        Offer(
            LEVELS,
            "Platform levels",
            "Which generator comes nearest to a game’s own levels, and what do its parameters do?",
            _level,
            "A simulated corpus, against levels that are generated when you first open this",
        ),
        Offer(CARS, "Cars, 1970 to 1982", "Which designs broke the trend of their time?", _cars),
    )
}
