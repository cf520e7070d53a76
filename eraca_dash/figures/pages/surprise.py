"""The Surprise page's plots, and the numbers behind them."""

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.figures.canvas import Canvas
from eraca_dash.figures.surprise import comparisons, overviews
from eraca_dash.figures.surprise.projection import Projection
from eraca_dash.figures.surprise.ranking import against_one_line
from eraca_dash.figures.surprise.scene import Scene
from eraca_dash.figures.surprise.state import State, analysis_of
from eraca_dash.figures.text import wrapped
from eraca_dash.figures.theme import Figure
from eraca_dash.study.study import Study

_DRAW = {
    "projection": lambda scene, canvas: Projection(scene, canvas).figure(),
    "attributes": overviews.small_multiples,
    "heat": overviews.heat_map,
    "novelty": comparisons.novelty,
    "strategies": comparisons.strategies,
}


def draw(study: Study, state: State, canvas: Canvas) -> Figure:
    try:
        return draw_scene(Scene(analysis_of(study, state), state), canvas)
    except EracaError as error:
        return canvas.theme.empty_figure(wrapped(error, 50))


def draw_scene(scene: Scene, canvas: Canvas) -> Figure:
    return _DRAW[scene.state.plot](scene, canvas)


def numbers(study: Study, state: State) -> pd.DataFrame:
    scene = Scene(analysis_of(study, state), state)
    if state.plot == "novelty":
        return scene.analysis.by_design
    table = scene.analysis.table(scene.attributes)
    return table.join(against_one_line(scene)) if state.plot == "strategies" else table
