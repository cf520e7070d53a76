"""The scripts with which a browser draws a sheet."""

from importlib.resources import files

from eraca_dash.resources import ASSETS


def drawing_scripts() -> list[str]:
    """plotly.js and our own, from the installed packages."""
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    return [
        file.read_text("utf-8")
        for file in (plotly, ASSETS / "internals.js", ASSETS / "exporting/paper.js")
    ]
