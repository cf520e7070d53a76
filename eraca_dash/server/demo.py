"""The bundled demo, built once into the user's own data folder."""

import logging
from pathlib import Path

from eraca_dash.resources import DATA, server_home

log = logging.getLogger(__name__)

POEMS = "demo-simulated"
CARS = "demo-surprise-cars"


def demo_folder() -> Path:
    """A folder of studies to serve. Poems composed in the demo stay until it is deleted."""
    folder = server_home() / "demo"
    # A study's folder appears whole or not at all.
    if not all((folder / name).is_dir() for name in (POEMS, CARS)):
        _build(folder)
    return folder


def _build(folder: Path) -> None:
    from filelock import FileLock

    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    log.info("Building the demo in %s. This happens once.", folder)
    with FileLock(folder / ".lock"):
        for name, build in ((POEMS, _build_poems), (CARS, _build_cars)):
            if not (folder / name).is_dir():
                build(folder / name)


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


def _build_cars(folder: Path) -> None:
    from eraca_dash.importing import import_study
    from eraca_dash.study.metrics import Metric

    cars = import_study(folder, designs=DATA / "auto-mpg.csv", time="year")
    cars.save_metrics(Metric("mpg", "Miles per gallon", "Fuel economy, in miles per US gallon."))
