"""The two components that pages are mostly made of: a block of HTML, and a plot of the view."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict

from dash import ClientsideFunction, Input, Output, State, html
from flask import Response, render_template, request
from markupsafe import Markup, escape
from plotly.io.json import to_json_plotly
from werkzeug.exceptions import BadRequest

from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import PLOT_CONFIG, Figure
from eraca_dash.shell.faults import explanation
from eraca_dash.shell.internals import ScriptComponent
from eraca_dash.shell.site import Site

VIEW = Input("view", "data")
"""The view's fragment, as soon as it changes; on a page with a `plot`, only with `SETTLED`."""
SETTLED = Input("settled", "data")
"""The same once the plot has had its turn: for tables and side panels."""
REVISION = Input("revision", "data")
"""Changes when the study does."""
THEME = Input("theme", "data")
CURRENT_VIEW = State("view", "data")


class Html(ScriptComponent):
    """Server-rendered HTML as one component; hundreds of Dash components slow every click.

    `html` is `Markup`, from `template` say. Any other text is escaped. A callback that sets
    the property must return `Markup` too. assets/shell/view.js says how to bind it.
    """

    def __init__(self, html: Markup | str = "", **props: Any) -> None:
        super().__init__(["id", "html", "className"], html=str(escape(html)), **props)


class Plot(ScriptComponent):
    """A figure that fills its parent. It reports `clickData`, `selectedData` and `relayoutData`.

    With `marksMove`, a figure that differs from the last only in its marks is drawn much faster.
    """

    def __init__(self, config: Figure, **props: Any) -> None:
        super().__init__(
            ["id", "figure", "config", "marksMove"], config=PLOT_CONFIG | config, **props
        )


def template(name: str, **context: Any) -> Markup:
    """A file in a feature's templates/, with users' text escaped."""
    return Markup(render_template(name, **context))


def in_browser(
    site: Site, function: str, *wiring: Input | Output | State, at_start: bool = False
) -> None:
    """Wire up a script's function, named as in `window.dash_clientside`: "explore.zoomed"."""
    named = ClientsideFunction(*function.split("."))
    site.app.clientside_callback(named, *wiring, prevent_initial_call=not at_start)


def plot(
    name: str, label: str, *, marks_move: bool = False, look: str = "", **config: Any
) -> html.Div:
    """A `Plot`, with the id `name`, that is drawn by `keep_drawn`. `look` is a CSS class."""
    usual = {
        "displayModeBar": True,
        "modeBarButtons": [["zoom2d", "pan2d", "lasso2d", "select2d", "autoScale2d"]],
        "doubleClick": "autosize",
        "showTips": False,
    }
    graph = Plot(usual | config, id=name, marksMove=marks_move)
    described: dict[str, Any] = {"aria-label": label}
    return html.Div(graph, className=f"plot {look}".strip(), role="figure", **described)


@dataclass(frozen=True)
class Layered:
    """A figure whose traces are slow to draw and seldom change, so that the browser keeps them."""

    key: str  # names all that the traces depend on
    whole: Callable[[], Figure]
    overlay: Callable[[], Figure]  # the layout's shapes, annotations and meta alone


class Drawn(TypedDict):
    """`layers` has the parts that `figure` names by key: None for one that the browser holds."""

    figure: Figure
    layers: dict[str, str | Figure | None]


def keep_drawn(site: Site, name: str, draw: Callable[[str, Canvas], Figure | Layered]) -> None:
    """Redraw a `plot` with `draw(fragment, canvas)` whenever the view, study or theme changes.

    Layers that the browser holds are not sent again. Each text in the layout's `meta` is shown in
    the page's element whose `data-meta` names it. The fields in its "pinned" are written into the
    view, without a redraw. assets/shell/figures.js asks for the figures.
    """

    def redraw() -> Response:
        fragment, theme, held = _asked_for()
        answer: Drawn | dict[str, str]
        try:
            answer = _without_held_layers(draw(fragment, site.canvas(theme)), held)
        except Exception as error:  # the page would take an error's status for a lost server
            answer = {"fault": explanation(error)[0]}
        return Response(to_json_plotly(answer), mimetype="application/json")

    site.app.server.add_url_rule(f"/plots/{name}", f"plots/{name}", redraw, methods=["POST"])


def _asked_for() -> tuple[str, str, list[str]]:
    match request.get_json():
        case {"fragment": str(fragment), "theme": str(theme), "held": list(held)}:
            return fragment, theme, held
    raise BadRequest


def _without_held_layers(figure: Figure | Layered, held: list[str]) -> Drawn:
    if isinstance(figure, Layered):
        base = figure.key
        if base in held:
            return {"figure": {"base": base, "layout": figure.overlay()}, "layers": {base: None}}
        figure = figure.whole()
        if figure["data"]:  # otherwise it is only a message
            return {"figure": {"base": base, "layout": {}}, "layers": {base: figure}}

    layers: dict[str, str | Figure | None] = {}

    def key_for(content: str) -> str:
        key = hashlib.sha256(content.encode()).hexdigest()[:16]
        layers[key] = None if key in held else content
        return key

    layout = dict(figure["layout"])
    layout["images"] = [
        image | {"source": key_for(image["source"])} for image in layout.get("images", ())
    ]
    if hexagons := layout.get("meta", {}).get("hexagons"):
        layout["meta"] = layout["meta"] | {"hexagons": key_for(hexagons)}
    return {"figure": figure | {"layout": layout}, "layers": layers}
