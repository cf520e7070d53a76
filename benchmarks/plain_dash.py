"""The peer for click to paint: a plain Dash app that draws hexagon markers.

It is given every advantage but ours: its counts are ready in memory before the first click.
"""

import sys
from functools import cache

import plotly.graph_objects as go
from dash import Dash, Input, Output, dcc, html

import eraca_dash as eraca


def main(folder: str, port: str, x: str, *ys: str) -> None:
    study = eraca.open_study(folder)
    counts = cache(lambda y: eraca.hexbin(study, x, y))
    app = Dash(__name__, assets_folder="none")
    buttons = [html.Button(name, id=name) for name in ("pair", "toggle", "step")]
    app.layout = html.Div([*buttons, dcc.Graph("plot", style={"width": 736, "height": 600})])

    @app.callback(Output("plot", "figure"), *(Input(button.id, "n_clicks") for button in buttons))
    def draw(pairs: int | None, toggles: int | None, steps: int | None) -> go.Figure:
        y = ys[(pairs or 0) % len(ys)]
        cells, artifacts = counts(y), study.artifacts
        marker = {"symbol": "hexagon", "size": 14, "color": cells["count"], "showscale": True}
        figure = go.Figure(go.Scatter(x=cells["x"], y=cells["y"], mode="markers", marker=marker))
        artifacts = artifacts[artifacts["order"] <= artifacts["order"].max() - (steps or 0) % 2]
        for name, theirs in list(artifacts.groupby("participant"))[(toggles or 0) % 2 :]:
            figure.add_scatter(x=theirs[x], y=theirs[y], mode="markers", name=name)
        return figure

    for y in ys:
        counts(y)
    app.run(host="127.0.0.1", port=port)


if __name__ == "__main__":
    main(*sys.argv[1:])
