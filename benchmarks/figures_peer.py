"""A paper's figures as a researcher would draw them in matplotlib, with what ours show.

Run as `python -m benchmarks.figures_peer FOLDER COUNT`. The folder has the two tables.
"""

import sys
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

PAIRS = [("m0", "m1"), ("m2", "m3"), ("m0", "m4"), ("m1", "m2"), ("m3", "m4"), ("m1", "m3")]
METRICS = [f"m{number}" for number in range(5)]
MOST_IN_KEY = 24
SHAPES = "osD^Pv*Xp"


def hexagons(axes, backdrop, x, y, across):
    return axes.hexbin(
        backdrop[x], backdrop[y], gridsize=across, bins="log", mincnt=1, cmap="Greys", linewidths=0
    )


def marks(axes, made, x, y):
    """One call for each shape, which is quicker than one for each person."""
    for shape, rows in made.groupby(made["person"] % len(SHAPES)):
        colours = plt.cm.tab10(rows["person"] % 8)
        axes.scatter(rows[x], rows[y], 9, colours, marker=SHAPES[shape], edgecolors="black", lw=0.4)


def key(figure, made, columns):
    people = made.drop_duplicates("person")[:MOST_IN_KEY]
    handles = [
        plt.Line2D([], [], color=f"C{person % 8}", marker=SHAPES[person % len(SHAPES)], ls="")
        for person in people["person"]
    ]
    figure.legend(handles, people["participant"], loc="outside upper center", ncols=columns)


def pair(backdrop, made, x, y):
    ratios = {"width_ratios": (9, 1), "height_ratios": (1, 9)}
    figure, parts = plt.subplot_mosaic("t.;pr", figsize=(3.33, 3.5), **ratios)
    drawn = hexagons(parts["p"], backdrop, x, y, 50)
    marks(parts["p"], made, x, y)
    parts["p"].set(xlabel=x, ylabel=y)
    parts["t"].hist(backdrop[x], 50, histtype="stepfilled")
    parts["r"].hist(backdrop[y], 50, histtype="stepfilled", orientation="horizontal")
    for strip in "tr":
        parts[strip].set_axis_off()
    figure.colorbar(drawn, ax=parts["r"], fraction=0.5, label="Generated artifacts in a hexagon")
    key(figure, made, 5)
    return figure


def corner(backdrop, made):
    figure = plt.figure(figsize=(7, 5.2))
    grid = figure.add_gridspec(len(METRICS), len(METRICS))
    for row, y in enumerate(METRICS):
        for column, x in enumerate(METRICS[: row + 1]):
            axes = figure.add_subplot(grid[row, column], xlabel=x, ylabel=y)
            if x == y:
                axes.hist(backdrop[x], 25, histtype="stepfilled")
            else:
                drawn = hexagons(axes, backdrop, x, y, 25)
                marks(axes, made, x, y)
            axes.label_outer()
    figure.colorbar(drawn, figure.add_axes((0.9, 0.6, 0.015, 0.3)))
    key(figure, made, 8)
    return figure


def trajectories(backdrop, made, x="m0", y="m3"):
    figure, panels = plt.subplots(3, 4, figsize=(7, 4.6), sharex=True, sharey=True)
    for axes, (_, rows) in zip(panels.flat, made.groupby("person"), strict=False):
        drawn = hexagons(axes, backdrop, x, y, 40)
        axes.plot(rows[x], rows[y], color="black", lw=0.5)
        axes.scatter(rows[x], rows[y], 9, rows["order"], zorder=3)
        axes.set_title(rows["participant"].iloc[0])
    figure.colorbar(drawn, ax=panels, label="Generated artifacts in a hexagon")
    figure.supxlabel(x)
    figure.supylabel(y)
    return figure


def main(folder: Path, count: int) -> None:
    plt.rcParams.update({"font.size": 7, "figure.constrained_layout.use": True, "backend": "pdf"})
    backdrop, made = (pd.read_parquet(folder / f"{name}.parquet") for name in ("backdrop", "made"))
    made["person"] = pd.factorize(made["participant"])[0]
    figures = [*(partial(pair, x=x, y=y) for x, y in PAIRS), corner, trajectories]
    for number, draw in enumerate(figures[:count], 1):
        draw(backdrop, made).savefig(folder / f"peer-{number}.pdf")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
