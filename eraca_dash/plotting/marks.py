"""Artifacts as markers or, in a crowd, as contours.

One trace holds every participant's marks, which draws far faster than one each.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from eraca_dash.arrays import Floats, Mask
from eraca_dash.backdrop.pools import in_tasks
from eraca_dash.backdrop.sampling import out_of_range
from eraca_dash.phrases import counted
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.contours import Contours, Panel
from eraca_dash.plotting.density import CONTOURS
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.line_styles import DASHES
from eraca_dash.plotting.parts import Trace, key_entry, line_entry, scatter
from eraca_dash.plotting.piles import PileScale, stacked, tallest
from eraca_dash.plotting.shown import Rows, values
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import SYMBOLS, Figure
from eraca_dash.study.body import Range
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study, remembered

MOST_MARKS = 3_000  # more hide each other and the backdrop
PICKED = 3  # the colour of the person picked out, where colour means nothing else
_MOST_SVG_MARKERS = 1_500
_MOST_LARGE_MARKS = 200  # and the most with ticks, which would merge
_MOST_HOVER_TEXTS = 5_000
_MOST_LEGEND_ENTRIES = 24
_MOST_OUTERMOST = 120  # in a whole figure
_MOST_RINGS = 40
_UNSELECTED, _OTHER_PEOPLE = 0.18, 0.25  # opacities


class Marks:
    """The artifacts of one view. Its key holds what `draw` and `rug` have drawn.

    `copies` is the number of panels that show each. With `by_order`, colour is their order.
    """

    def __init__(
        self,
        in_view: InView,
        canvas: Canvas,
        *,
        copies: int = 1,
        most: int = MOST_MARKS,
        by_order: bool = False,
    ) -> None:
        self.study, self.state, self.canvas = in_view.study, in_view.state, canvas
        self.in_view, self.rows = in_view, in_view.rows
        self.selected = shown.selection(self.study, self.state)
        self.notes: list[str] = []
        self._copies, self._most, self._by_order = copies, most, by_order
        self._codes = shown.codes(self.study, in_view.colour)
        self._present = shown.present(self._codes[in_view.chosen]) if in_view.colour else [0]
        self._makers = shown.codes(self.study, "participant")
        self._named = shown.places_of(self.study, [self.state.focus, *self.state.callouts])
        self._focus = shown.places_of(self.study, [self.state.focus])
        self._type = "scatter"
        self._scale = PileScale(9)
        self._drawn: dict[str, Trace] = {}  # entries for the key, beyond the colours
        self._is_dense = self._has_lines = self._has_marks = False

    def drawable(
        self, rows: Rows, x: str, y: str, *, x_log: bool = False, y_log: bool = False
    ) -> Rows:
        xs, ys = values(self.study, x), values(self.study, y)
        has_place = (xs > (0 if x_log else -np.inf)) & (ys > (0 if y_log else -np.inf))
        return rows if has_place.all() else rows[has_place[rows]]

    def draw(
        self, layout: Figure, panels: Sequence[Panel], *, size: float = 11, rings: bool = True
    ) -> list[Trace]:
        """On axes that are laid. `rings` go round the artifacts that lie beyond the backdrop."""
        contours = Contours(self.study, layout)
        if self.state.highlight and not self.is_picked(self.rows).any():
            self.notes.append("The person picked out has no artifact in this view")
        self._is_dense = sum(len(panel.rows) for panel in panels) > self._most * self._copies
        rings = rings and self._are_rings_few(panels)
        if self._is_dense:
            spare = _MOST_OUTERMOST // len(panels)
            panels = [each._replace(rows=self._enclose(contours, each, spare)) for each in panels]
        self._has_lines = bool(contours.traces)
        count = sum(len(panel.rows) for panel in panels)
        # WebGL has a cost for each panel, so across several it pays only for a larger crowd.
        if count > _MOST_SVG_MARKERS * min(self._copies, 2) and not self.canvas.vector:
            self._type = "scattergl"
        if size > 6:
            is_many = np.count_nonzero(self.in_view.chosen) > _MOST_LARGE_MARKS
            is_crowded = self._is_dense or count > _MOST_SVG_MARKERS
            size = max(5, size * (0.6 if is_crowded else 0.75 if is_many else 1))
        self._scale = PileScale(size, max(map(self._tallest, panels), default=1))
        layout["meta"] |= {"colour": self.in_view.colour, "sized": self._scale.most > 1}
        marks = (trace for panel in panels for trace in self._marks(panel, rings))
        return [*contours.traces, *marks]

    def points(self, rows: Rows, x: str, y: str, *, size: float) -> Trace:
        """Marks of one size and nothing else, for a small map that has no key."""
        return self._points(Panel(rows, x, y, {}), PileScale(size), {"width": 0})

    def rug(self, rows: Rows, x: str, y: str, *, left: Range, bottom: Range) -> list[Trace]:
        """Ticks along the bottom and the left edge, for a few artifacts.

        Markers would triple the time that the marks take to draw. So each look is one line, a
        comb whose back lies out of sight. `left` and `bottom` give its back and its teeth's tips.
        """
        if not has_ticks(self.in_view):
            return []
        if self.canvas.standalone and len(rows):  # a page says so beside the plot
            self._enter("Value on an axis", {"symbol": "line-ns-open", "line": {"width": 1.5}})
        look = self._coloured(np.arange(len(self.study.artifacts)))
        colours, opacities = np.broadcast_arrays(look["color"], look["opacity"])
        traces = []
        # An empty one stays, so that a toggle only moves them.
        for colour, opacity in product(np.unique(colours).tolist(), np.unique(opacities).tolist()):
            own = rows[(colours[rows] == colour) & (opacities[rows] == opacity)]
            xs, ys = (values(self.study, name)[own].repeat(3) for name in (x, y))
            lefts, bottoms = (np.tile([back, tip, back], len(own)) for back, tip in (left, bottom))
            comb = np.r_[xs, left[0], lefts], np.r_[bottoms, bottom[0], ys]
            line = {"color": self._colour(colour), "width": 1.5, "simplify": False}
            traces.append(scatter("lines", *comb, line=line, opacity=opacity))
        return traces

    def legend(self, *, colours: bool = True) -> list[Trace]:
        """Empty traces for the key."""
        piles = [
            key_entry(f"{count:,} on a spot", {"color": self.canvas.theme.muted, "size": size})
            for count, size in self._scale.samples()
        ]
        return [*(self._colour_key() if colours else ()), *self._drawn.values(), *piles]

    def caption(self) -> str:
        total = len(self.study.artifacts)
        if not total:
            return "No artifacts yet: add some with “eraca add”"
        parts = [counted(total, "artifact")]
        if len(self.rows) < total:
            parts = [f"{len(self.rows):,} of {parts[0]}"]
        if self._has_lines:
            parts[0] += " as contours"
        if self.selected is not None:
            parts.append(f"{self.selected[self.rows].sum():,} selected")
        return ", ".join(parts)

    def why_empty(self) -> list[Figure]:
        """An annotation that says so, when the filters leave nothing to draw."""
        if len(self.in_view.on_sheet) or not len(self.study.artifacts):
            return []
        text = "No artifact matches.<br>Show more participants, clear a filter or move the slider."
        return [self.canvas.theme.message(text)]

    def is_picked(self, rows: Rows) -> Mask:
        """Which were made by the person who is picked out."""
        picked: Mask = self._makers[rows] == self.state.highlight - 1
        return picked

    def stand_out(self, rows: Rows) -> Mask:
        """Which are selected, pinned, being read, or by the person who is picked out."""
        named = np.isin(rows, self._named) | self.is_picked(rows)
        return named if self.selected is None else named | self.selected[rows]

    def identities(self, rows: Rows) -> Trace:
        """What a click on each of these points reads, and whom it picks out."""
        ids: Trace = {"customdata": values(self.study, "id")[rows].tolist()}
        if choices.picks_people(self.study) and not self.canvas.standalone:
            ids["meta"] = {"people": self._makers[rows] + 1}
        return ids

    def _enclose(self, contours: Contours, panel: Panel, spare: int) -> Rows:
        """Add a panel's contours, and return the artifacts that are marks all the same.

        Those are the `spare` outermost, and any colour, selection or person that has only few.
        """
        theme, rows, selected = self.canvas.theme, panel.rows, self.selected
        faded = 0.35 if selected is not None else 0.6 if self.state.highlight else 1
        colours = list(self._by_colour(panel))
        marked = [contours.enclose(*each, faded, spare // len(colours)) for each in colours]
        if contours.traces:
            for share, width in CONTOURS.items():
                self._enter_line(f"Densest {share:.0%}", theme.muted, width)
            if any(map(len, marked)):
                self._enter("Outermost", {"size": 6})
        if selected is not None:
            self._enter_line("Selected or not", theme.muted, 3, faded)
            inside = panel._replace(rows=rows[selected[rows]])
            if np.count_nonzero(selected[self.rows]) <= self._most // 3:
                marked.append(inside.rows)
            else:
                marked += [contours.enclose(*each) for each in self._by_colour(inside)]
        if self.state.highlight:
            picked = panel._replace(rows=rows[self.is_picked(rows)])
            if len(picked.rows) <= self._most:
                marked.append(picked.rows)
            else:
                marked.append(contours.enclose(picked, {"color": theme.ink}))
                self._enter_line(self._person(), theme.ink, 3)
        return np.unique(np.concatenate([*marked, _among(self._named, rows)]))

    @property
    def _pools_colours(self) -> bool:
        """Whether there are too many for a set of contours each."""
        return self._is_dense and len(self._present) > choices.MOST_COLOURS

    def _by_colour(self, panel: Panel) -> Iterator[tuple[Panel, Figure]]:
        """With the look of each one's lines."""
        if self._pools_colours:
            yield panel, {"color": self._colour(0)}
            return
        for code in self._present:
            rows = panel.rows
            own = rows[self._codes[rows] == code] if len(self._present) > 1 else rows
            yield panel._replace(rows=own), self._dashed(code)

    def _are_rings_few(self, panels: Sequence[Panel]) -> bool:
        """Where not all who lie beyond the backdrop get a ring, a note counts them."""
        count = sum(np.count_nonzero(beyond(self.study, rows, x, y)) for rows, x, y, _ in panels)
        if count > (0 if self._is_dense else _MOST_RINGS):
            self.notes.append(f"{counted(int(count), 'artifact')} at or beyond the backdrop’s edge")
        return bool(count <= _MOST_RINGS)

    def _tallest(self, panel: Panel) -> int:
        rows, total = panel.rows, len(self.study.artifacts)
        if total <= _MOST_LARGE_MARKS and not (self.canvas.standalone or self.in_view.split):
            rows = np.arange(total)  # so that sizes and the key hold still as people toggle
        return tallest(values(self.study, panel.x)[rows], values(self.study, panel.y)[rows])

    def _marks(self, panel: Panel, rings: bool) -> Iterator[Trace]:
        theme, rows = self.canvas.theme, panel.rows
        self._has_marks |= bool(len(rows))
        picked = self.is_picked(rows)
        edge = {"color": theme.ink if self._by_order else theme.paper, "width": 1}
        if self._scale.usual < 7 and self._scale.most == 1 and not self._by_order:
            edge["width"] = 0
        yield self._points(panel._replace(rows=rows[~picked]), self._scale, edge)
        if picked.any():
            edge = {"color": theme.ink, "width": 1.6}
            yield self._points(panel._replace(rows=rows[picked]), self._scale, edge)
            self._enter(self._person(), {"color": self._picked_colour(), "line": edge})
        if self.selected is not None and not (self.selected[rows] | picked).all():
            self._enter("Not selected", {"opacity": _UNSELECTED})
        elif self.selected is None and self.state.highlight and not picked.all():
            self._enter("Other participants", {"opacity": _OTHER_PEOPLE})

        outside = rows[beyond(self.study, rows, panel.x, panel.y)] if rings else rows[:0]
        for marked, symbol, gap, name in (
            (outside, "circle-open", 0.8, "Beyond the backdrop"),
            (_among(self._focus, rows), "square-open", 1.2, "Being read"),
        ):
            if len(marked):
                marker = {"symbol": symbol, "color": theme.ink, "line": {"width": 1.2}}
                self._enter(name, marker)
                xs, ys = (values(self.study, metric)[marked] for metric in (panel.x, panel.y))
                ring = marker | {"size": self._scale.usual * (1 + gap)}
                yield scatter(
                    "markers", xs, ys, type=self._type, marker=ring, name=name, **panel.axes
                )

    def _points(self, panel: Panel, scale: PileScale, edge: Figure) -> Trace:
        study, (rows, x, y, axes) = self.study, panel
        counts, is_seen = np.ones(len(rows), np.intp), None
        if scale.most > 1:
            layers = self._codes[rows]
            if self.selected is not None:  # which then lie on top
                layers = layers + self.selected[rows] * (self._codes.max() + 1)
            order, counts, is_seen = stacked(values(study, x)[rows], values(study, y)[rows], layers)
            rows = rows[order]
        marker = self._coloured(rows) | {
            "symbol": np.array(SYMBOLS)[self._codes[rows] % len(SYMBOLS)].tolist(),
            "size": scale.sizes(counts),
            "line": edge,
        }
        if is_seen is not None:
            marker["opacity"] = marker["opacity"] * is_seen.astype(float)
        titles = [escaped(study.metrics[name].title) for name in (x, y)]
        numbers = f"{titles[0]}: %{{x:,.6~g}}<br>{titles[1]}: %{{y:,.6~g}}<extra></extra>"
        texts = [] if self.canvas.vector else _hover_texts(study, rows)
        xs, ys = values(study, x)[rows], values(study, y)[rows]
        hover = {"hovertext": texts, "hovertemplate": "%{hovertext}<br>" + numbers}
        trace = scatter("markers", xs, ys, type=self._type, marker=marker, **hover) | axes
        return trace | self.identities(rows)

    def _coloured(self, rows: Rows) -> Figure:
        opacity: float | Floats = 1
        if self.selected is not None:
            opacity = np.where(self.selected[rows] | self.is_picked(rows), 1, _UNSELECTED)
        elif self.state.highlight:
            opacity = np.where(self.is_picked(rows), 1, _OTHER_PEOPLE)
        if self._by_order:
            orders = values(self.study, "order")[rows]
            return {"color": orders, "coloraxis": "coloraxis", "opacity": opacity}
        # As numbers on a stepped scale: Plotly parses colour names again for every point.
        palette = self.canvas.theme.palette
        last = len(palette) - 1
        codes = self._codes[rows] if self.in_view.colour else PICKED * self.is_picked(rows)
        return {
            "color": codes % len(palette),
            "colorscale": [[index / last, colour] for index, colour in enumerate(palette)],
            "cmin": 0,
            "cmax": last,
            "opacity": opacity,
        }

    def _colour_key(self) -> list[Trace]:
        """On a page, the participants' key is the sidebar."""
        column, present = self.in_view.colour, self._present
        if not (self._has_marks or self._has_lines):
            return []
        is_named_elsewhere = self._by_order or not self.canvas.standalone
        if column == "participant" and is_named_elsewhere and not self._pools_colours:
            return []
        names = shown.code_names(self.study, column) if column else {0: "Artifacts"}
        entries = {code: wrapped(names[code], 30, 1) for code in present[:_MOST_LEGEND_ENTRIES]}
        if self._pools_colours or len(present) > _MOST_LEGEND_ENTRIES:
            look = "Shape" if self._by_order else "Colour and shape"
            name = f"{look}: {wrapped(column, 20, 1)}, of {len(present):,}"
            entries = {0: "All artifacts" if self._pools_colours else name}
        key = []
        for code, name in entries.items():
            colour = self._colour(code)
            entry = key_entry(name, {"color": colour, "symbol": SYMBOLS[code % len(SYMBOLS)]})
            if self._has_lines:
                line = self._dashed(code) | {"width": 2}
                entry |= {"mode": "lines+markers", "line": line}
            key.append(entry)
        return key

    def _colour(self, code: int) -> str:
        return self.canvas.theme.muted if self._by_order else self.canvas.theme.colour(code)

    def _dashed(self, code: int) -> Figure:
        return {"color": self._colour(code), "dash": DASHES[code % len(DASHES)]}

    def _picked_colour(self) -> str:
        return self.canvas.theme.sparse if self.in_view.colour else self._colour(PICKED)

    def _person(self) -> str:
        return wrapped(shown.code_names(self.study, "participant")[self.state.highlight - 1], 30, 1)

    def _enter(self, name: str, marker: Figure) -> None:
        colour = self.canvas.theme.muted if self.in_view.colour else self._colour(0)
        self._drawn[name] = key_entry(name, {"color": colour} | marker)

    def _enter_line(self, name: str, colour: str, width: float, opacity: float = 1) -> None:
        line = {"color": colour, "width": width}
        self._drawn[name] = line_entry(name, line) | {"opacity": opacity}


def _among(few: Rows, rows: Rows) -> Rows:
    return few[np.isin(few, rows)] if len(few) else few


def has_ticks(in_view: InView) -> bool:
    return not in_view.split and 0 < int(np.count_nonzero(in_view.chosen)) <= _MOST_LARGE_MARKS


def beyond(study: Study, rows: Rows, *metrics: str) -> Mask:
    """Which artifacts lie outside the backdrop's range on any of these metrics."""
    outside = np.zeros(len(rows), bool)
    for name in metrics:
        outside |= _beyond_own_task(study, name)[rows]
    return outside


@remembered()
def _beyond_own_task(study: Study, metric: str) -> Mask:
    backdrop = study.backdrop
    if backdrop is None or metric not in backdrop.stats:
        return np.zeros(len(study.artifacts), bool)
    made = values(study, metric)
    outside = out_of_range(backdrop, metric, made)
    for task in filter(None, backdrop_tasks(study) if study.has_tasks else ()):
        if (own := study.artifacts[TASK].eq(task).to_numpy(bool, na_value=False)).any():
            outside[own] = out_of_range(backdrop, metric, made[own], in_tasks(backdrop, [task]))
    return outside


def _hover_texts(study: Study, rows: Rows) -> list[str]:
    """Each is written when it is first drawn, since a crowd shows few of its artifacts."""
    texts = study.remember(_hover_texts, lambda: np.full(len(study.artifacts), "", object))
    new = rows[texts[rows] == ""]
    with_text = len(texts) <= _MOST_HOVER_TEXTS
    columns = (values(study, name)[new] for name in ("participant", "order", "condition", "text"))
    texts[new] = [
        f"<b>{escaped(participant)}</b> · {order}"
        + (f" · {escaped(condition)}" if condition else "")
        + (f"<br>{wrapped(text, 48)}" if with_text and isinstance(text, str) else "")
        for participant, order, condition, text in zip(*columns, strict=True)
    ]
    return list(texts[rows])
