"""The Surprise tab. Its analysis needs SciPy, so that is loaded when the tab is first used."""

from dataclasses import replace
from functools import partial

from dash import Input, Output, html

from eraca_dash.plotting.canvas import Canvas
from eraca_dash.shell import controls
from eraca_dash.shell.components import (
    REVISION,
    SETTLED,
    Html,
    Layered,
    in_browser,
    keep_drawn,
    plot,
    template,
)
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study
from eraca_dash.surprise.state import SurpriseState
from eraca_dash.surprise.web.meaning import register_actions
from eraca_dash.surprise.web.sidebar import sidebar

_PLOT = "surprise-plot"
# The blocks of HTML that follow the view and the study.
_PARTS = ("reading", "coverage", "table", "scrubber", "meaning")


def layout(site: Site, study: Study, state: SurpriseState) -> html.Div:
    tools = [["zoom2d", "pan2d", "autoScale2d"]]
    label = "The designs and what was expected of them. The table below lists them."
    stage = [
        Html(template("surprise/plots.html", state=state), className="surprise-plots"),
        plot(_PLOT, label, modeBarButtons=tools),
        Html(template("shell/caption.html"), className="status"),
        Html(id="surprise-scrubber", className="timeline"),
        Html(template("surprise/search.html", state=state), className="surprise-search row"),
        Html(id="surprise-table", className="drawer surprise-table"),
    ]
    details = [Html(id="surprise-reading"), Html(id="surprise-coverage")]
    return controls.workbench(sidebar(study, state), stage, details)


def register(site: Site) -> None:
    def draw(fragment: str, canvas: Canvas) -> Layered:
        from eraca_dash.surprise.figures import view

        study, state = site.view(fragment, SurpriseState)
        return Layered(
            f"{study.revision} {canvas.theme.name} {_dots_of(state).fragment()}",
            whole=partial(view.draw, study, state, canvas),
            overlay=partial(view.moving_parts, study, state, canvas),
        )

    register_actions(site)
    keep_drawn(site, _PLOT, draw)
    in_browser(site, "surprise.clicked", Input(_PLOT, "clickData"))
    in_browser(site, "surprise.zoomed", Input(_PLOT, "relayoutData"))
    in_browser(site, "surprise.listed", Input("surprise-table", "html"))

    @site.app.callback([Output(f"surprise-{part}", "html") for part in _PARTS], SETTLED, REVISION)
    def follow(fragment: str, _: str) -> list[str]:
        from eraca_dash.surprise.web.parts import render_parts

        study, state = site.view(fragment, SurpriseState)
        rendered = render_parts(study, state, site.may_edit(study))
        return [rendered.get(part, "") for part in _PARTS]


def _dots_of(state: SurpriseState) -> SurpriseState:
    """The view without what only moves the line or the table."""
    if state.plot in ("heat", "firsts") or state.given:  # their marks follow the table or the time
        return state
    return replace(state, when=None, search="", show="all", sort="", descending=False, rows=1)


PAGES = [Page("surprise", "Surprise", layout, place=30, state=SurpriseState)]
