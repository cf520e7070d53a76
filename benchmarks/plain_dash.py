"""The peer for click to paint: a plain Dash app that draws hexagon markers.

It is given every advantage but ours: its counts are ready in memory before the first click,
and its controls are bare buttons. They lead through the same views as benchmarks/explore.py.
"""

import json
import sys

import plotly.graph_objects as go
from dash import Dash, Input, Output, dcc, html

import eraca_dash as eraca


def main(folder: str, port: str, pairs_as_json: str) -> None:
    study = eraca.open_study(folder)
    views = [(x, y, eraca.hexbin(study, x, y)) for x, y in json.loads(pairs_as_json)]
    app = Dash(__name__, assets_folder="none")
    buttons = [html.Button(name, id=name) for name in ("pair", "toggle", "step")]
    app.layout = html.Div([*buttons, dcc.Graph("plot", style={"width": 736, "height": 600})])

    @app.callback(Output("plot", "figure"), *(Input(button.id, "n_clicks") for button in buttons))
    def draw(pairs: int | None, toggles: int | None, steps: int | None) -> go.Figure:
        x, y, cells = views[pairs or 0]
        marker = {"symbol": "hexagon", "size": 14, "color": cells["count"], "showscale": True}
        figure = go.Figure(go.Scatter(x=cells["x"], y=cells["y"], mode="markers", marker=marker))
        orders = study.artifacts["order"]
        artifacts = study.artifacts[orders <= orders.max() - (steps or 0)]
        hidden = (toggles or 0) ^ (toggles or 0) >> 1  # a bit for each person, in Gray's code
        for place, (name, theirs) in enumerate(artifacts.groupby("participant")):
            if not hidden >> place & 1:
                figure.add_scatter(x=theirs[x], y=theirs[y], mode="markers", name=name)
        return figure

    app.run(host="127.0.0.1", port=port)


if __name__ == "__main__":
    main(*sys.argv[1:])
