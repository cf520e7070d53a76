"""The groups in order of their distance to a corpus, and how much of it each reaches."""

from eraca_dash.compare.corpus import Result
from eraca_dash.findings import estimates, small_figure, titled
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import Trace, bars, row_axis
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study

_MOST_ROWS = 24


def distance_plot(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    ranking = findings["reference"][:_MOST_ROWS]
    if not ranking:
        return None
    distances = [(row["distance"], row["low"], row["high"]) for row in ranking]
    hover = [f"{escaped(row['group'])}: {row['distance']:.3g}" for row in ranking]
    trace = estimates(distances, [not row["farther"] for row in ranking], hover, canvas.theme)
    title = "Energy distance, with its 95% interval<br>◆ could be the nearest"
    return _by_group(findings, canvas, trace, titled(title, rangemode="tozero"))


def reach_plot(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    if findings["corpus"] is None:
        return None
    total = findings["corpus"]["compared"]
    reach = [row["reach"] for row in findings["reference"][:_MOST_ROWS]]
    counts = {
        "text": [f"{count:,}" for count in reach],
        "textposition": "outside",
        "cliponaxis": False,
    }
    trace = bars(reach, canvas.theme.shades(1)[0], width=0.55, hoverinfo="skip", **counts)
    across = titled(f"Artifacts reached,<br>of {total:,}", range=[0, total * 1.08], nticks=5)
    return _by_group(findings, canvas, trace, across)


def ranking_figure(study: Study, findings: Result, canvas: Canvas) -> Figure:
    """Both plots, side by side on one list of groups."""
    figure, reach = (draw(study, findings, canvas) for draw in (distance_plot, reach_plot))
    if figure is None or reach is None:
        return canvas.theme.empty_figure("Too few complete rows to rank the groups.")
    layout = figure["layout"]
    layout["xaxis"]["domain"] = [0, 0.64]
    layout["xaxis2"] = reach["layout"]["xaxis"] | {"domain": [0.7, 1], "anchor": "y"}
    layout["margin"] = {"l": 16, "r": 30, "t": 24, "b": 16}
    layout["meta"]["caption"] = "The groups, nearest to the corpus first"
    figure["data"].append(reach["data"][0] | {"xaxis": "x2"})
    return figure


def _by_group(findings: Result, canvas: Canvas, trace: Trace, across: Figure) -> Figure:
    ranking = findings["reference"]
    names = [wrapped(row["group"], 32, 1) for row in ranking[:_MOST_ROWS]]
    rows = row_axis(names, showgrid=True, ticklabelstandoff=6, tickfont={"color": canvas.theme.ink})
    if len(names) < len(ranking):
        rows |= titled(f"The nearest {len(names)} of {len(ranking):,}")
    meta = {"rows": len(names), "aspect": 0.2 + 0.03 * len(names)}
    return small_figure(canvas.theme, [trace], across, rows, meta=meta)
