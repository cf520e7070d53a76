"""The artifacts on show as a sortable table: the plot's equivalent in text."""

from markupsafe import Markup

from eraca_dash.kinds.registry import kind_named
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.paging import table_page
from eraca_dash.shell.components import template

ROWS_A_PAGE = 50
_MOST_METRICS = 24


def artifact_table(in_view: InView) -> Markup:
    """Closed until it is asked for or some artifacts are selected, which it then lists."""
    study, state, rows = in_view.study, in_view.state, in_view.rows
    selected = shown.selection(study, state)
    if not state.table and (selected is None or not selected.any()):
        return Markup()
    rows = rows if selected is None else rows[selected[rows]]
    artifacts = study.artifacts

    words = {"participant": "Participant", "order": "Order"}
    words |= {
        name: name.capitalize() for name in ("condition", "group") if name in choices.facets(study)
    }
    words |= {name: name for name in in_view.labels if name not in words}
    if "time" in choices.clocks(study):
        words["time"] = "Time"
    if kind_named(study.kind).is_prose and artifacts["text"].notna().any():
        words["text"] = "Text"
    metrics = list(
        dict.fromkeys(filter(None, [state.x, state.y, *state.metrics, *study.visible_metrics]))
    )
    numbers = {name: study.metrics[name].title for name in metrics[:_MOST_METRICS]}

    if state.sort in words | numbers:
        keys = artifacts[state.sort]
        if state.sort == "participant":  # as in the sidebar, where P2 comes before P10
            keys = keys.map(study.participants)
        rows = (
            keys.iloc[rows]
            .sort_values(ascending=not state.descending, kind="stable")
            .index.to_numpy()
        )
    page = table_page(len(rows), state.rows, ROWS_A_PAGE)
    listed = artifacts.iloc[rows[page.rows]]
    times = listed["time"].astype(object).map(shown.time_name, na_action="ignore")
    listed = listed.assign(time=times.astype("str"))
    cells = listed[list(words | numbers)[1:]].fillna(dict.fromkeys(words, "")).to_dict("records")
    return template(
        "explore/table.html",
        study=study,
        state=state,
        colour=in_view.colour,
        columns=words | numbers,
        numeric=numbers,
        rows=zip(listed["id"], listed["participant"], cells, strict=True),
        selection=selected is not None,
        page=page,
    )
