"""A Plotly figure for notebooks that never offers to send its data away."""

from typing import Any

import plotly.graph_objects as go

from eraca_dash.plotting.theme import PLOT_CONFIG, Figure


class PrivateFigure(go.Figure):
    """A figure cannot carry its own config, so each way of showing one is given it here."""

    def __init__(self, figure: Figure | None = None, **options: Any) -> None:
        super().__init__(figure, **options)
        self.layout.template = "none"

    def show(self, *arguments: Any, **options: Any) -> Any:
        return super().show(*arguments, **_private(options))

    def to_html(self, *arguments: Any, **options: Any) -> Any:
        return super().to_html(*arguments, **_private(options))

    def write_html(self, *arguments: Any, **options: Any) -> None:
        super().write_html(*arguments, **_private(options))

    def _ipython_display_(self) -> None:
        self.show()

    def _repr_mimebundle_(self, *arguments: Any, **options: Any) -> Any:
        return super()._repr_mimebundle_(*arguments, **_private(options))


def _private(options: Figure) -> Figure:
    return options | {"config": PLOT_CONFIG | (options.get("config") or {})}
