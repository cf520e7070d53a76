"""The Surprise tab. Its analysis needs SciPy, so that is loaded when the tab is first used."""

from dataclasses import replace
from typing import Any

from dash import ClientsideFunction, Input, Output, State, html

from eraca_dash.shell import controls
from eraca_dash.shell.components import REVISION, SETTLED, THEME, VIEW, Html, plot, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study
from eraca_dash.surprise.state import SurpriseState
from eraca_dash.surprise.web.sidebar import sidebar

_PLOT = "surprise-plot"
# The blocks of HTML that follow the view and the study.
_PARTS = ("reading", "coverage", "table", "scrubber", "excluded")


def layout(site: Site, study: Study, state: SurpriseState) -> html.Div:
    tools = [["zoom2d", "pan2d", "resetScale2d"]]
    label = "The designs and what was expected of them. The table below lists them."
    stage = [
        Html(template("surprise/plots.html", state=state), className="surprise-plots"),
        plot(_PLOT, label, modeBarButtons=tools, doubleClick="reset"),
        Html(template("surprise/status.html"), className="status"),
        Html(id="surprise-scrubber", className="timeline"),
        Html(template("surprise/search.html", state=state), className="surprise-search row"),
        Html(id="surprise-table", className="drawer surprise-table"),
    ]
    details = [Html(id="surprise-reading"), Html(id="surprise-coverage")]
    return controls.workbench(sidebar(study, state), stage, details)


def register(site: Site) -> None:
    app = site.app

    @app.callback(
        Output(f"{_PLOT}-drawn", "data"), VIEW, THEME, REVISION, State(f"{_PLOT}-held", "data")
    )
    def redraw(fragment: str, theme: str, _: str, held: str | None) -> dict[str, Any]:
        """Send the whole figure, or only what moves if the browser holds the rest."""
        from eraca_dash.surprise.figures.view import draw, moving_parts

        study, state = site.view(fragment, SurpriseState)
        key, canvas = f"{study.revision} {theme} {_dots_of(state).fragment()}", site.canvas(theme)
        if key == held:
            return {"key": key, "moving": moving_parts(study, state, canvas)}
        figure = draw(study, state, canvas)
        return {"key": key if figure["data"] else None, "figure": figure}

    app.clientside_callback(
        ClientsideFunction("surprise", "assemble"),
        Output(_PLOT, "figure"),
        Output(f"{_PLOT}-held", "data"),
        Input(f"{_PLOT}-drawn", "data"),
        prevent_initial_call=True,
    )
    for function, event in {
        "clicked": Input(_PLOT, "clickData"),
        "listed": Input("surprise-table", "html"),
    }.items():
        app.clientside_callback(
            ClientsideFunction("surprise", function), event, prevent_initial_call=True
        )

    @app.callback([Output(f"surprise-{part}", "html") for part in _PARTS], SETTLED, REVISION)
    def follow(fragment: str, _: str) -> list[str]:
        from eraca_dash.surprise.web.parts import render_parts

        rendered = render_parts(*site.view(fragment, SurpriseState))
        return [rendered.get(part, "") for part in _PARTS]


def _dots_of(state: SurpriseState) -> SurpriseState:
    """The view without what only moves the line or the table."""
    if state.plot == "heat":  # it draws the table's page
        return state
    return replace(state, step=0, search="", show="all", sort="", descending=False, rows=1)


PAGES = [Page("surprise", "Surprise", layout, place=30, state=SurpriseState)]
