"""Explore: the pair, corner and trajectory views, which share their controls and selection."""

from dash import Input, Output, State, html
from markupsafe import Markup

from eraca_dash import vectors
from eraca_dash.drafts import in_focus
from eraca_dash.explore.web.details import details, kind_panel
from eraca_dash.explore.web.sidebar import participants, shading_options, sidebar, task_picker
from eraca_dash.explore.web.table import artifact_table
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage, drawable_page
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell import controls
from eraca_dash.shell.components import (
    CURRENT_VIEW,
    REVISION,
    SETTLED,
    Html,
    in_browser,
    keep_drawn,
    plot,
    template,
)
from eraca_dash.shell.page import PEOPLE, Page, about_people
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study, remembered

# Whole figures are kept in memory, until the study changes, where they are small.
_RECENT_VIEWS = 128
_MOST_ARTIFACTS_KEPT = 1_000
_FOLLOWING = ("reading", "kind-panel", "artifact-table", "timeline", "task", "shading")


def layout(site: Site, study: Study, state: ViewState) -> html.Div:
    tools = ["lasso2d", "select2d"]
    tools = tools if state.page == "corner" else ["zoom2d", "pan2d", *tools, "autoScale2d"]
    figure = plot(
        "explore-plot",
        "The artifacts over the backdrop. The table lists them.",
        marks_move=True,
        look=f"{state.page}-plot",
        modeBarButtons=[tools],
    )
    stage = [
        figure,
        Html(template("explore/status.html"), className="status"),
        Html(_timeline(study, state), id="timeline", className="timeline"),
        Html(id="artifact-table", className="drawer"),
    ]
    return controls.workbench(
        sidebar(_page(state).in_view(study, state)),
        stage,
        [Html(id="reading"), Html(id="kind-panel")],
    )


def register(site: Site) -> None:
    def draw(fragment: str, canvas: Canvas) -> Figure:
        study, state = site.view(fragment, ViewState)
        is_small = len(study.artifacts) <= _MOST_ARTIFACTS_KEPT
        return (_recently_drawn if is_small else _draw)(study, state, canvas)

    keep_drawn(site, "explore-plot", draw)

    @site.app.callback(
        [Output(part, "html") for part in _FOLLOWING],
        SETTLED,
        REVISION,
        State("theme", "data"),
    )
    def follow(fragment: str, _: str, theme: str) -> list[Markup]:
        study, state = site.view(fragment, ViewState)
        in_view = _page(state).in_view(study, state)
        return [
            vectors.panel(study, state, details(in_view, site.canvas(theme))),
            kind_panel(in_view),
            artifact_table(in_view),
            _timeline(study, state),
            task_picker(in_view),
            shading_options(study, state),
        ]

    @site.app.callback(
        Output("participants", "html"), REVISION, CURRENT_VIEW, prevent_initial_call=True
    )
    def list_participants(_: str, fragment: str) -> Markup:
        return participants(site.study(fragment))

    in_browser(site, "explore.clicked", Input("explore-plot", "clickData"))
    in_browser(site, "selection.lassoed", Input("explore-plot", "selectedData"))
    in_browser(site, "explore.zoomed", Input("explore-plot", "relayoutData"))


def _page(state: ViewState) -> DrawablePage[ViewState]:
    return drawable_page(state.page if state.page in (page.name for page in PAGES) else "pair")


def _draw(study: Study, state: ViewState, canvas: Canvas) -> Figure:
    figure = _page(state).draw(study, state, canvas)
    if pinned := shown.pinned_time(study, state):
        figure["layout"].setdefault("meta", {})["pinned"] = pinned
    return figure


_recently_drawn = remembered(_RECENT_VIEWS)(_draw)


def _timeline(study: Study, state: ViewState) -> Markup:
    if replay := in_focus(study, state):
        return template("explore/draft_scrubber.html", stops=len(replay.drafts))
    stops = len(shown.moments(study, state.clock)[1])
    return template("explore/timeline.html", stops=stops, clocks=choices.clocks(study))


PAGES = [
    Page("pair", "Pair", layout, place=10),
    Page("corner", "Corner", layout, place=11),
    Page("trajectories", "Trajectories", layout, place=12, applies=about_people, needs=PEOPLE),
]
