"""The bundled demos, each built once into the user's own data folder."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from eraca_dash.resources import DATA, server_home

log = logging.getLogger(__name__)

POEMS = "demo-simulated"
LEVELS = "demo-simulated-levels"
CARS = "demo-surprise-cars"

_LEVELS_A_STYLE = 1_000
# The other standard metrics are hidden, since here most are constant or repeat one of these.
_LEVEL_METRICS = ("density", "roughness", "linearity", "gaps", "enemies", "rewards", "leniency")


def demo_folder() -> Path:
    """A folder of studies to serve. Poems composed in the demo stay until it is deleted.

    The levels are left until someone opens them, so that the server starts no later.
    """
    folder = server_home() / "demo"
    # A study's folder appears whole or not at all.
    if missing := [name for name in (POEMS, CARS) if not (folder / name).is_dir()]:
        log.info("Building the demo in %s. This happens once.", folder)
        for name in missing:
            build_demo(folder / name)
    return folder


def build_demo(folder: Path) -> None:
    """Make the demo that has this folder's name, unless it is there."""
    from filelock import FileLock

    build = {POEMS: _build_poems, LEVELS: _build_levels, CARS: _build_cars}[folder.name]
    folder.parents[1].mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.with_name(".lock")):
        if not folder.is_dir():
            build(folder)


def _build_poems(folder: Path) -> None:
    from eraca_dash.redactionist import (
        Poemspace,
        backdrop_poems,
        english_frequencies,
        simulate,
        tag_text,
        write_study,
    )

    words = tag_text((DATA / "demo-text.txt").read_text("utf-8"))
    poems, provenance = backdrop_poems(Poemspace(words))
    made = simulate(poems, english_frequencies(words, None))
    write_study(
        folder, words, poems, provenance, made=made, settings={"simulated": True, "guide": True}
    )


def _build_levels(folder: Path) -> None:
    import pandas as pd

    from eraca_dash.importing import import_study
    from eraca_dash.platformer import LEGEND, PARAMETERS, simulated_corpus, sweep
    from eraca_dash.study.metrics import Metric
    from eraca_dash.study.settings import OPENING_PAIR, SIMULATED
    from eraca_dash.study.staging import move_in

    corpus = pd.DataFrame(simulated_corpus().items(), columns=["name", "tiles"])
    # Aside at first, so that it is never seen without the mark that says it is simulated.
    with TemporaryDirectory(prefix=".", dir=folder.parent) as aside:
        levels = import_study(
            Path(aside, folder.name),
            backdrop=pd.DataFrame(sweep(_LEVELS_A_STYLE)),
            artifacts=corpus.assign(participant="Simulated corpus", order=corpus.index + 1),
            parameters=list(PARAMETERS),
            legend=LEGEND,
            method="sampled",
            workers=0,
        )
        others = [name for name in levels.visible_metrics if name not in _LEVEL_METRICS]
        levels.save_metrics(
            *(replace(levels.metrics[name], hidden=True) for name in others),
            *(Metric(name, name.capitalize(), says) for name, says in PARAMETERS.items()),
        )
        levels.save_setting(SIMULATED, True)
        levels.save_setting(OPENING_PAIR, ["density", "leniency"])
        move_in(levels.folder, folder)


def _build_cars(folder: Path) -> None:
    from eraca_dash.importing import import_study
    from eraca_dash.study.metrics import Metric

    cars = import_study(folder, designs=DATA / "auto-mpg.csv", time="year")
    cars.save_metrics(Metric("mpg", "Miles per gallon", "Fuel economy, in miles per US gallon."))
