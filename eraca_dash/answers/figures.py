"""An answer against a measure: a panel for each condition, then for differences within people."""

from math import ceil

import pandas as pd

from eraca_dash.answers.analysis import Panel, among, in_brief, panels
from eraca_dash.answers.measures import measure_titles
from eraca_dash.answers.state import AnswersState, table_from, tests_of
from eraca_dash.findings import findings_of
from eraca_dash.phrases import counted
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.line_styles import people_marks
from eraca_dash.plotting.panels import axis_name, domains, layout_key
from eraca_dash.plotting.parts import heading
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study

_ROWS_ON_SCREEN, _ROWS_ON_PAPER = 2, 4
_HEADING = 0.24  # of a row's height


def draw(study: Study, state: AnswersState, canvas: Canvas) -> Figure:
    theme, titles = canvas.theme, measure_titles(study)
    if state.answer not in study.questions or state.measure not in titles:
        return theme.empty_figure("This answer or measure is not included.")
    table = table_from(lambda: findings_of(study, state, canvas))
    every = panels(study, state.answer, state.measure, table)
    if not every:
        return theme.empty_figure("Nobody has both this answer and this measure. Choose another.")
    family = tests_of(study, state, table, canvas.cached)
    tests = [t for t in family if (t["answer"], t["measure"]) == (state.answer, state.measure)]
    most_down, most_across = (_ROWS_ON_PAPER, 3) if canvas.standalone else (_ROWS_ON_SCREEN, 4)
    shown = every[: most_down * most_across]
    down = ceil(len(shown) / most_across)
    across = ceil(len(shown) / down)
    run = sum(test["p"] is not None for test in family)
    caption = (
        "Each mark is one participant. Spearman’s ρ has its 95% interval, and p is corrected for "
        f"{counted(run, 'test')}."
    )
    if any(panel.is_adjusted for panel in shown):
        caption += " The measure is adjusted for the tasks that each person did."
    if len(every) > len(shown):
        caption += f" These are the first {len(shown)} of {len(every)} panels."
    layout = theme.layout(
        margin={"l": 56, "r": 16, "t": 8, "b": 58},
        annotations=[],
        meta={"caption": caption, "aspect": 1.15 * down / across},
    )
    traces = []
    for index, (panel, test) in enumerate(zip(shown, tests, strict=False)):
        row, column = divmod(index, across)
        x, y = axis_name("x", index), axis_name("y", index)
        top, bottom = 1 - (row + _HEADING) / down, 1 - (row + 1) / down
        change = "Difference in " if panel.minus else ""
        for axis, anchor, domain, title in (
            (x, y, domains(across, 0.08)[column], titles[state.measure]),
            (y, x, [bottom + (0.2 / down if row < down - 1 else 0), top], state.answer),
        ):
            layout[layout_key(axis)] = theme.axis(
                domain=domain,
                anchor=anchor,
                title={"text": wrapped(change + title, 28, 2), "standoff": 4, "font": {"size": 11}},
                fixedrange=True,
                zeroline=bool(panel.minus),
                zerolinecolor=theme.border,
                nticks=6,
                **({} if panel.minus else _common_range(shown, axis == x)),
            )
        name = f"{panel.condition} − {panel.minus}" if panel.minus else panel.condition
        lines = [f"<b>{wrapped(name or 'Everyone', 36, 1)}</b>", *in_brief(test).splitlines()]
        text = "<br>".join([lines[0], *map(escaped, lines[1:])])
        above = heading(text, 0.5, 1, xref=f"{x} domain", yref=f"{y} domain", xanchor="center")
        layout["annotations"].append(above | {"font": {"size": 11}})
        names = panel.points.index.tolist()
        at = panel.points["measure"].tolist(), panel.points["answer"].tolist()
        size = 8 if len(names) < 100 else 5
        marks = people_marks(study, names, *at, theme, size=size, says=": %{y} at %{x}")
        traces.append(marks | {"xaxis": x, "yaxis": y})
    return {"data": traces, "layout": layout}


def _common_range(shown: list[Panel], is_x: bool) -> Figure:
    column = "measure" if is_x else "answer"
    values = pd.concat([panel.points[column] for panel in shown if not panel.minus])
    room = 0.08 * (values.max() - values.min()) or 1
    return {"range": [float(values.min() - room), float(values.max() + room)]}


def numbers(study: Study, state: AnswersState) -> pd.DataFrame:
    """The plotted points."""
    if state.answer not in study.questions or state.measure not in measure_titles(study):
        return pd.DataFrame()
    table = table_from(lambda: findings_of(study, state, Canvas()))
    rows = [
        (who, among(panel.condition, panel.minus), measure, answer, panel.is_adjusted)
        for panel in panels(study, state.answer, state.measure, table)
        for who, measure, answer in panel.points.itertuples()
    ]
    columns = ["participant", "among", state.measure, f"answer_{state.answer}", "adjusted_for_task"]
    return pd.DataFrame(rows, columns=columns)


VIEW = DrawablePage(AnswersState, draw, numbers, shows=("analysed",))
