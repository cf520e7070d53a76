"""Each name in shell/internals.py against the installed Dash, so that an upgrade shows."""

import pytest
from dash import Dash, html

from eraca_dash.shell.components import Html
from eraca_dash.shell.internals import ASSETS_ENDPOINT, plotly_js_path


@pytest.fixture
def app():
    app = Dash(__name__)
    app.layout = html.Div(Html("<b>", id="block"))
    return app


def test_the_endpoint_serves_the_assets_and_nothing_else(app):
    rules = app.server.url_map.iter_rules(ASSETS_ENDPOINT)
    assert [rule.rule for rule in rules] == ["/assets/<path:filename>"]


def test_plotly_js_is_served_to_be_kept(app):
    answer = app.server.test_client().get(plotly_js_path())
    assert "plotly.js v" in answer.text[:100]
    assert answer.cache_control.max_age == 365 * 24 * 3600


def test_a_script_component_reaches_the_browser_by_name(app):
    sent = app.server.test_client().get("/_dash-layout").json["props"]["children"]
    props = {"id": "block", "html": "&lt;b&gt;"}
    assert sent == {"namespace": "eraca", "type": "Html", "props": props}
