"""All that we use of Dash beyond its documented API.

tests/shell/test_internals.py checks each name against the installed release.
"""

from importlib.metadata import version
from typing import Any

from dash.development.base_component import Component
from dash.fingerprint import build_fingerprint

__all__ = ["ASSETS_ENDPOINT", "Component", "ScriptComponent", "plotly_js_path"]

ASSETS_ENDPOINT = "_dash_assets.static"
"""The Flask endpoint that serves the product's own style sheets, scripts and icons: no data."""


def plotly_js_path() -> str:
    """Where Dash serves plotly.js. With a version in its name, browsers keep it for a year."""
    name = build_fingerprint("package_data/plotly.min.js", version("plotly"), 0)
    return f"_dash-component-suites/plotly/{name}"


class ScriptComponent(Component):
    """A component that a script in assets/ defines under the same name, in `window.eraca`."""

    _namespace = "eraca"

    def __init__(self, prop_names: list[str], **props: Any) -> None:
        self._type = type(self).__name__
        self._prop_names = self.available_properties = prop_names
        self._valid_wildcard_attributes: list[str] = []
        self.available_wildcard_properties: list[str] = []
        super().__init__(**props)
