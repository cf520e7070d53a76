"""A backdrop's groups on one grid, each as shares of its own rows."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.counts import Counts, count_afresh, count_by_group
from eraca_dash.backdrop.grid import Grid, default_columns, view_grid
from eraca_dash.backdrop.group_order import ordered_groups
from eraca_dash.backdrop.row_sets import rows_of
from eraca_dash.compare.state import CompareState
from eraca_dash.plotting import hexagons, shown
from eraca_dash.plotting.axes import definitions, metric_axis
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.contours import Panel
from eraca_dash.plotting.density import CONTOURS
from eraca_dash.plotting.in_view import PANELS_A_SHEET, BackdropInView, InView
from eraca_dash.plotting.line_styles import DASHES
from eraca_dash.plotting.marks import MOST_MARKS, Marks
from eraca_dash.plotting.pair_figure import caption, far_rows, offer_far, say_missing
from eraca_dash.plotting.panels import anchors, axis_name, domains, layout_key
from eraca_dash.plotting.parts import KEY_ABOVE, Trace, flowing, heading, line_entry
from eraca_dash.plotting.tasks import Tasks
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure, Theme, blend
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study

_MOST_MARKS = 1_000  # in each of several panels
_STEPS = 4  # of colour on each side of no difference
_PADDING = 6  # half spacings, so that contours can close beyond the data


def groups_in_view(study: Study, state: CompareState) -> InView:
    """Of the other views' settings, only the task and those about people apply."""
    people = ViewState(hidden=state.hidden, highlight=state.highlight, colour=state.colour)
    return BackdropInView(study, replace(people, task=state.task, pooled=state.pooled))


def _count(backdrop: Backdrop, grid: Grid, tasks: Tasks) -> dict[str, Counts]:
    if not tasks:
        return count_by_group(backdrop, grid)
    among = rows_of(backdrop, (), tasks)
    return {
        name: count_afresh(backdrop, [grid], [name], among=among)[0] for name in backdrop.groups
    }


class GroupPlot:
    def __init__(self, study: Study, state: CompareState, canvas: Canvas) -> None:
        assert study.backdrop is not None
        backdrop, theme = study.backdrop, canvas.theme
        self.study, self.state, self.canvas = study, state, canvas
        self.in_view = groups_in_view(study, state)
        # Coarse enough that a hexagon of the smallest group says something.
        tasks = self.in_view.tasks
        fewest = min(backdrop.groups.values()) // (len(self.in_view.task_choices) if tasks else 1)
        suited = max(10, min(default_columns(backdrop), math.isqrt(fewest)))
        self.grid = grid = view_grid(
            backdrop,
            state.x,
            state.y,
            columns=state.columns or suited,
            x_log=state.x_log,
            y_log=state.y_log,
            whole=state.whole,
        )
        counts = canvas.cached(
            repr(("groups", backdrop.hash, grid, tasks)),
            lambda: {
                name: [each.hexagons.tolist(), each.outside, each.left_out]
                for name, each in _count(backdrop, grid, tasks).items()
            },
        )
        self.counts = {name: np.array(counts[name][0]) for name in ordered_groups(backdrop)}
        self.outside = {name: counts[name][1] for name in counts}
        self.sizes = {
            name: int(each.sum()) + sum(counts[name][1:]) for name, each in self.counts.items()
        }
        self.notes = self.in_view.omissions
        self.far_marks: set[int] = set()
        self.missing_marks: set[int] = set()
        self.shares = {name: each / (self.sizes[name] or 1) for name, each in self.counts.items()}
        self.layout = theme.layout(
            margin={"l": 66, "r": 84, "t": 34, "b": 52},
            legend=dict(KEY_ABOVE),
            annotations=[],
            meta={"definitions": definitions(study, [state.x, state.y])},
        )

    def shown(self) -> list[str]:
        """The groups that this view draws."""
        state, names = self.state, list(self.counts)
        if state.mode == "single":
            return [state.b]
        most = {"side": PANELS_A_SHEET, "contours": len(DASHES), "difference": 0}[state.mode]
        return names if len(names) <= most else list(dict.fromkeys([state.a, state.b]))

    def draw(self) -> Figure:
        names = self.shown()
        paint = {"contours": self._contours, "difference": self._difference}.get(
            self.state.mode, self._panels
        )
        traces, reading = paint(names)
        outside = sum(self.outside[name] for name in names)
        left_out = sum(self.sizes[name] - int(self.counts[name].sum()) for name in names) - outside
        far = offer_far(self.layout, self.state, generated=outside, artifacts=len(self.far_marks))
        missing = say_missing(self.state, generated=left_out, artifacts=len(self.missing_marks))
        caption(self.layout, self.canvas, [reading], [*missing, *far, *self.notes])
        return {"data": traces, "layout": self.layout}

    def numbers(self) -> pd.DataFrame:
        names, grid = self.shown(), self.grid
        column, row = np.nonzero(np.sum([self.counts[name] for name in names], axis=0))
        table = {"x": grid.x.unscaled(grid.x.at(column)), "y": grid.y.unscaled(grid.y.at(row))}
        for name in names:
            table[f"count of {name}"] = self.counts[name][column, row]
            table[f"share of {name}"] = self.shares[name][column, row]
        if self.in_view.task:
            table[TASK] = np.repeat(self.in_view.tasks, len(row))
        return pd.DataFrame(table).rename(columns={"x": self.state.x, "y": self.state.y})

    def _panels(self, names: list[str]) -> tuple[list[Trace], str]:
        state, theme = self.state, self.canvas.theme
        across = len(names) if len(names) <= 3 else math.ceil(math.sqrt(len(names)))
        lefts, tops = self._axes(len(names), across)
        # One scale for every group, also those not on show, so that the slider changes no colour.
        unit = max(self.sizes.values())
        scaled = {
            name: -(-counts * unit // (self.sizes[name] or 1))
            for name, counts in self.counts.items()
        }
        most = max(int(each.max()) for each in scaled.values())
        starts = hexagons.level_starts(most, log=not state.linear_colour)
        # This page has no list of participants to serve as their key.
        marks = Marks(
            self.in_view,
            replace(self.canvas, standalone=True),
            copies=len(names),
            most=_MOST_MARKS if len(names) > 1 else MOST_MARKS,
        )
        drawable = marks.drawable(
            marks.rows, state.x, state.y, x_log=state.x_log, y_log=state.y_log
        )
        panels = []
        for place, name in enumerate(names):
            row, column = divmod(place, across)
            axes = {"xaxis": axis_name("x", column), "yaxis": axis_name("y", row)}
            layers = hexagons.paint(
                self.grid,
                hexagons.shade(scaled[name], starts),
                theme.shades(len(starts)),
                self.canvas,
            )
            hexagons.placed(self.layout, layers, *axes.values())
            belongs = shown.chosen(self.study, ViewState(groups=(name,)))
            rows = drawable[belongs[drawable]]
            self.missing_marks.update(np.setdiff1d(marks.rows[belongs[marks.rows]], rows).tolist())
            self.far_marks.update(far_rows(self.study, state, rows).tolist())
            panels.append(Panel(rows, state.x, state.y, axes))
            title = f"<b>{wrapped(name, 70 // across, 1)}</b> · {self.sizes[name]:,}"
            self.layout["annotations"].append(heading(title, lefts[column][0], tops[row][1]))
        traces = marks.draw(self.layout, panels, size=8, rings=False)
        self.notes += marks.notes
        ticks: dict[float, str] = {
            level: f"{100 * start / unit:.2g}%" for level, start in enumerate([*starts, most + 1])
        }
        traces.append(
            _stepped_key(theme, theme.shades(len(starts)), ticks, "Share of the group in a hexagon")
        )
        key = marks.legend()
        self.layout["showlegend"] = bool(key)
        self.layout["legend"] |= {"y": 1.06, "traceorder": "grouped", "tracegroupgap": 0}
        reading = "Each group as shares of its own rows, on one grid and one colour scale"
        if len(self.study.artifacts):
            unticked = ", but for those of unticked participants" if state.hidden else ""
            reading += f"; the marks are artifacts{unticked}"
        return traces + flowing(key), reading

    def _contours(self, names: list[str]) -> tuple[list[Trace], str]:
        self._axes(1, 1)
        x, y = (
            axis.unscaled(axis.at(np.arange(-_PADDING, 2 * axis.cells + 1 + _PADDING)))
            for axis in (self.grid.x, self.grid.y)
        )
        traces: list[Trace] = []
        for number, name in enumerate(names):
            line: Trace = {"color": self.canvas.theme.colour(number), "dash": DASHES[number]}
            z = enclosed_shares(self.counts[name]).T.round(3)
            contour: Trace = {
                "type": "contour",
                "x": x,
                "y": y,
                "z": z,
                "name": wrapped(name, 30, 1),
            }
            contour |= {"autocontour": False, "showscale": False, "hoverinfo": "skip"}
            for share, width in CONTOURS.items():
                levels = {"start": share, "end": share, "size": 1, "coloring": "none"}
                look = {"line": line | {"width": width}, "showlegend": share == 0.5}
                traces.append(contour | look | {"contours": levels})
        for share, width in CONTOURS.items():
            line = {"color": self.canvas.theme.muted, "width": width}
            traces.append(line_entry(f"densest {share:.0%}", line))
        self.layout["showlegend"] = True
        return traces, "Lines enclose the densest parts of each group, after smoothing"

    def _difference(self, names: list[str]) -> tuple[list[Trace], str]:
        self._axes(1, 1)
        a, b, theme, grid = self.state.a, self.state.b, self.canvas.theme, self.grid
        gaps = self.shares[b] - self.shares[a]
        reach = float(np.abs(gaps).max()) or 1.0
        steps = np.round(gaps / reach * _STEPS).astype(np.intp)
        colours = _diverging(theme)
        levels = np.where(self.counts[a] + self.counts[b] > 0, steps + _STEPS, -1)
        hexagons.placed(self.layout, hexagons.paint(grid, levels, colours, self.canvas))
        column, row = np.nonzero(steps)
        signs = {
            "type": "scatter",
            "mode": "text",
            "x": grid.x.unscaled(grid.x.at(column)),
            "y": grid.y.unscaled(grid.y.at(row)),
            "text": np.where(steps[column, row] > 0, "+", "−").tolist(),
            "customdata": np.column_stack(
                [self.shares[name][column, row] for name in (a, b)]
            ).tolist(),
            "hovertemplate": (
                f"{wrapped(a, 30, 1)}: %{{customdata[0]:.2%}}<br>"
                f"{wrapped(b, 30, 1)}: %{{customdata[1]:.2%}}<extra></extra>"
            ),
        }
        ticks = {
            step + _STEPS + 0.5: f"{100 * reach * step / _STEPS:+.2g}" if step else "0"
            for step in range(-_STEPS, _STEPS + 1, 2)
        }
        key = _stepped_key(
            theme, colours, ticks, f"{wrapped(b, 20, 1)} − {wrapped(a, 20, 1)}, in points of share"
        )
        return [signs, key], f"+ marks where {b} has the larger share of its rows, − where {a} has"

    def _axes(self, panels: int, across: int) -> tuple[list[list[float]], list[list[float]]]:
        state, grid, down = self.state, self.grid, math.ceil(panels / across)
        lefts, tops = domains(across, 0.025), domains(down, 0.08)[::-1]
        sides = (("x", lefts, grid.x, 70 // across), ("y", tops, grid.y, 55 // down))
        for letter, spans, along, width in sides:
            for index, anchor in enumerate(anchors(letter, panels, across)):
                self.layout[layout_key(axis_name(letter, index))] = metric_axis(
                    self.study,
                    getattr(state, letter),
                    self.canvas.theme,
                    log=along.log,
                    whole=state.whole,
                    grid_axis=along,
                    title_width=width,
                    domain=spans[index],
                    anchor=anchor,
                    fixedrange=True,
                    automargin=True,
                )
        return lefts, tops


def enclosed_shares(counts: Floats) -> Floats:
    """For each place of the padded grid, the share of the rows that lie where it is denser."""
    from scipy.ndimage import gaussian_filter

    # A half spacing up is √3 times as long as one across.
    density = gaussian_filter(np.pad(counts.astype(float), _PADDING), (1.5, 1.5 / math.sqrt(3)))
    order = np.argsort(-density, axis=None)
    shares = np.empty(density.size)
    shares[order] = np.cumsum(density.ravel()[order]) / (density.sum() or 1)
    return shares.reshape(density.shape)


def _diverging(theme: Theme) -> list[str]:
    ends = [theme.colour(0), theme.sparse, theme.colour(3)]
    return blend(ends, 0.5 + 0.425 * np.arange(-_STEPS, _STEPS + 1) / _STEPS)


def _stepped_key(theme: Theme, colours: list[str], ticks: Mapping[float, str], title: str) -> Trace:
    return hexagons.key_bar({"title": title, "colours": colours, "ticks": [*ticks.items()]}, theme)
