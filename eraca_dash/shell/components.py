"""The two components that pages are mostly made of: a block of HTML, and a plot of the view."""

import hashlib
from collections.abc import Callable
from typing import Any

from dash import ClientsideFunction, Input, Output, State, dcc, html
from flask import render_template
from markupsafe import Markup, escape

from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import PLOT_CONFIG, Figure
from eraca_dash.shell.internals import ScriptComponent
from eraca_dash.shell.site import Site

VIEW = Input("view", "data")
"""The view's fragment, as soon as it changes."""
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

    def __init__(self, config: dict[str, Any], **props: Any) -> None:
        super().__init__(
            ["id", "figure", "config", "marksMove"], config=PLOT_CONFIG | config, **props
        )


def template(name: str, **context: Any) -> Markup:
    """A file in web/templates, with users' text escaped."""
    return Markup(render_template(name, **context))


def plot(name: str, label: str, *, marks_move: bool = False, **config: Any) -> html.Div:
    """A `Plot`, with the id `name`, that is drawn by `keep_drawn`."""
    usual = {
        "displayModeBar": True,
        "modeBarButtons": [["zoom2d", "pan2d", "lasso2d", "select2d", "autoScale2d"]],
        "doubleClick": "autosize",
        "showTips": False,
    }
    graph = Plot(usual | config, id=name, marksMove=marks_move)
    described: dict[str, Any] = {"aria-label": label}
    stores = [dcc.Store(f"{name}-drawn"), dcc.Store(f"{name}-held")]
    return html.Div([graph, *stores], className="plot", role="figure", **described)


def keep_drawn(site: Site, name: str, draw: Callable[[str, Canvas], Figure]) -> None:
    """Redraw a `plot` with `draw(fragment, canvas)` whenever the view, study or theme changes.

    Backdrop layers that the browser holds are not sent again. Each text in the layout's `meta`
    is shown in the page's element whose `data-meta` names it.
    """

    @site.app.callback(
        Output(f"{name}-drawn", "data"), VIEW, THEME, REVISION, State(f"{name}-held", "data")
    )
    def redraw(fragment: str, theme: str, _: str, held: list[str] | None) -> dict[str, Any]:
        return _without_held_layers(draw(fragment, site.canvas(theme)), set(held or ()))

    site.app.clientside_callback(
        ClientsideFunction("eraca", "assemble"),
        Output(name, "figure"),
        Output(f"{name}-held", "data"),
        Input(f"{name}-drawn", "data"),
        prevent_initial_call=True,
    )


def _without_held_layers(figure: Figure, held: set[str]) -> dict[str, Any]:
    layers: dict[str, str | None] = {}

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
