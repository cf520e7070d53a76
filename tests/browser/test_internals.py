"""What our scripts assume of the installed plotly.js and Dash, so that an upgrade shows."""

import re

import pytest
from playwright.sync_api import expect

from eraca_dash.exporting.scripts import drawing_scripts
from eraca_dash.resources import ASSETS

FIGURE = {
    "data": [
        {
            "x": [1, 2, 3],
            "y": [10, 20, 30],
            "name": "in the key",
            "mode": "markers+text",
            "text": ["a", "b", "c"],
            "marker": {"color": [0, 4, 9], "colorbar": {"tickvals": [5], "ticktext": ["bar"]}},
        },
        {"x": ["one", "two"], "y": [15, 25], "xaxis": "x2", "showlegend": False},
    ],
    "layout": {
        "width": 700,
        "height": 400,
        "margin": {"l": 90, "r": 200, "t": 40, "b": 70},
        "showlegend": True,
        "clickanywhere": True,
        "xaxis": {"domain": [0, 0.45], "tickvals": [2], "title": {"text": "across"}},
        "xaxis2": {"domain": [0.55, 1]},
        "yaxis": {"tickvals": [20], "title": {"text": "up"}},
        "annotations": [
            {"x": 2, "y": 20, "text": "pointing"},
            {"x": 2, "y": 12, "text": "standing", "showarrow": False},
        ],
    },
}


@pytest.fixture
def run(page):
    """Evaluate an expression that may name `plot` and anything in internals.js."""
    page.set_content("<body style='margin: 0'><div id='plot'></div>")
    for script in drawing_scripts():
        page.add_script_tag(content=script)
    page.evaluate("figure => Plotly.newPlot(plot, figure).then(() => {})", FIGURE)
    page.evaluate("() => void Object.assign(window, eracaInternals)")
    page.evaluate("() => void (all = (part) => [...plot.querySelectorAll(part)])")
    return page.evaluate


def test_the_parts_of_a_figure_keep_their_names(run):
    found = run("Object.entries(parts).map(([k, part]) => [k, all(part).map(e => e.textContent)])")
    assert {name: sorted(texts) for name, texts in found} == {
        "axisTitle": ["across", "up"],
        "callout": ["pointing"],
        "colourBar": ["bar"],
        "colourBarFill": [""],
        "key": ["in the key"],
        "marker": [""] * 5,
        "markerText": ["a", "b", "c"],
        "tick": ["2", "20", "bar", "one", "two"],
    }
    titles = run("all(parts.axisTitle).map(text => [text.textContent, directionOfTitle(text)])")
    assert dict(titles) == {"across": "x", "up": "y"}
    ticks = run("all(parts.tick).map(text => [text.textContent, axisOfTick(text)])")
    axes = {text: (axis["key"], len(axis["labels"])) for text, axis in ticks}
    assert (axes["20"], axes["one"]) == (("yaxis", 1), ("xaxis2", 2))
    assert run("plot.layout.xaxis2.type") == "category"


def test_the_frame_and_the_axis_of_a_click(run, page):
    assert run("frame(plot)") == {"left": 90, "top": 40, "below": 70, "width": 410, "height": 290}
    run("() => void plot.on('plotly_click', event => window.clicked = axisName(event.xaxes[0]))")
    page.mouse.click(450, 300, delay=30)
    assert page.wait_for_function("window.clicked").json_value() == "x2"


def test_the_svg_keeps_our_edits(run):
    run("all(parts.callout)[0].remove()")
    svg = run("svgAsShown(plot)")
    assert svg.startswith("<svg") and ">standing<" in svg and ">pointing<" not in svg


def test_shapes_and_annotations_are_replaced_without_laying_out_the_dots(run):
    run("() => void (before = plot.calcdata)")
    line = {"type": "line", "x0": 1, "x1": 3, "y0": 10, "y1": 30}
    lists = {"shapes": [line], "annotations": [{"x": 1, "y": 10, "text": "new"}]}
    run("lists => replaceShapesAndAnnotations(plot, lists).then(() => {})", lists)
    assert run("all('.annotation').map(each => each.textContent)") == ["new"]
    assert run("all('.shapelayer path').length") == 1
    assert run("before.length === 2 && before === plot.calcdata")


def test_dash_tells_its_hook_of_lost_polls_lost_changes_and_refusals(page, serve, small_study):
    page.clock.install()
    page.goto(serve(small_study))
    expect(page.get_by_role("status").filter(has_text="24 artifacts")).to_be_visible()
    page.wait_for_load_state("networkidle")
    alert, callbacks = page.get_by_role("alert"), re.compile("_dash-update-component|/plots/")

    def poll_and(answer):
        page.route(callbacks, answer)
        page.clock.fast_forward(2_000)

    poll_and(lambda route: route.abort())
    expect(alert).to_contain_text("not answering")
    poll_and(lambda route: route.continue_())
    expect(alert).to_have_count(0)
    poll_and(lambda route: route.abort())
    with page.expect_event("requestfailed", lambda sent: "n_intervals" not in sent.post_data):
        page.get_by_role("checkbox", name="P2").uncheck()
    expect(alert).to_contain_text("not answering")
    expect(page.locator(".stage")).to_have_css("opacity", "0.4")
    poll_and(lambda route: route.continue_())
    expect(page.get_by_role("status").filter(has_text="18 of 24 artifacts")).to_be_visible()
    expect(page.locator(".stage")).to_have_css("opacity", "1")
    expect(alert).to_have_count(0)
    poll_and(lambda route: route.fulfill(status=401))
    expect(alert).to_contain_text("You are signed out")
    page.unroute_all(behavior="ignoreErrors")
    page.goto("about:blank")
    page.problems.clear()


def test_no_other_script_reaches_inside():
    private = r"\._[a-z]\w+|nsewdrag|_dash-|js-plotly-plot|Plotly\.(?:Snapshot|Lib|Fx)"
    found = {
        path.name: re.findall(private, path.read_text("utf-8")) for path in ASSETS.rglob("*.js")
    }
    assert [name for name, uses in found.items() if uses] == ["internals.js"]
