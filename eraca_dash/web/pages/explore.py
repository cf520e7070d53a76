"""Explore: the pair, corner and trajectory views, which share their controls and selection."""

import zlib
from typing import Any

from dash import ClientsideFunction, Input, Output, State, dcc, html, no_update
from markupsafe import Markup

from eraca_dash.figures import choices, shown
from eraca_dash.figures.canvas import Canvas
from eraca_dash.figures.pages.catalog import drawable_page
from eraca_dash.figures.theme import Figure
from eraca_dash.figures.view import ViewState
from eraca_dash.study.study import Study
from eraca_dash.web import controls
from eraca_dash.web.components import REVISION, SETTLED, Html, draws, plot, template
from eraca_dash.web.explore.details import details, kind_panel
from eraca_dash.web.explore.sidebar import participants, sidebar
from eraca_dash.web.explore.table import artifact_table
from eraca_dash.web.page import Page
from eraca_dash.web.site import Site

# The blocks of HTML that follow the view and the study.
_PARTS = ("reading", "kind-panel", "artifact-table", "timeline", "participants")


def layout(site: Site, study: Study, state: ViewState) -> html.Div:
    tools = ["lasso2d", "select2d"]
    tools = tools if state.page == "corner" else ["zoom2d", "pan2d", *tools, "autoScale2d"]
    stage = [
        plot(
            "explore-plot",
            "The artifacts over the backdrop. The table lists them.",
            modeBarButtons=[tools],
        ),
        Html(template("explore/status.html"), className="status"),
        Html(_timeline(study, state), id="timeline", className="timeline"),
        Html(id="artifact-table", className="drawer"),
        dcc.Store("explore-parts"),
    ]
    return controls.workbench(
        sidebar(study, state), stage, [Html(id="reading"), Html(id="kind-panel")]
    )


def register(site: Site) -> None:
    def draw(fragment: str, canvas: Canvas) -> Figure:
        study, state = site.view(fragment, ViewState)
        name = state.page if state.page in (page.name for page in PAGES) else "pair"
        figure: Figure = drawable_page(name).draw(study, state, canvas)
        return figure

    draws(site, "explore-plot", draw)

    @site.app.callback(
        [*(Output(part, "html") for part in _PARTS), Output("explore-parts", "data")],
        SETTLED,
        REVISION,
        State("theme", "data"),
        State("explore-parts", "data"),
    )
    def follow(fragment: str, _: str, theme: str, held: list[int] | None) -> list[Any]:
        study, state = site.view(fragment, ViewState)
        parts = [
            details(study, state, site.canvas(theme)),
            kind_panel(study, state),
            artifact_table(study, state),
            _timeline(study, state),
            participants(study),
        ]
        digests = [zlib.crc32(part.encode()) for part in parts]
        before = held or [None] * len(parts)
        return [
            *(
                no_update if new == old else part
                for part, new, old in zip(parts, digests, before, strict=True)
            ),
            digests,
        ]

    for event, function in (
        ("clickData", "clicked"),
        ("selectedData", "lassoed"),
        ("relayoutData", "zoomed"),
    ):
        site.app.clientside_callback(
            ClientsideFunction("explore", function),
            Input("explore-plot", event),
            prevent_initial_call=True,
        )


def _timeline(study: Study, state: ViewState) -> Markup:
    stops = len(shown.moments(study, state.clock)[1])
    return template("explore/timeline.html", stops=stops, clocks=choices.clocks(study))


def _has_participants(study: Study) -> bool:
    return bool(study.participants) and not study.setting("designs")


PAGES = [
    Page("pair", "Pair", layout, place=10),
    Page("corner", "Corner", layout, place=11),
    Page("trajectories", "Trajectories", layout, place=12, applies=_has_participants),
]
