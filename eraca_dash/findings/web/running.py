"""Work out a view's findings once for everyone who asks, and show how far that has come."""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import starmap
from typing import cast

from dash import Input, Output, dcc, html
from dash.exceptions import PreventUpdate
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from eraca_dash.findings.results import Findings
from eraca_dash.findings.state import FindingsState, compute_findings, findings_key
from eraca_dash.shell.components import CURRENT_VIEW, Html, in_browser, template
from eraca_dash.shell.faults import explanation
from eraca_dash.shell.internals import Component
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study

_POLL_MILLISECONDS = 400

Fill = Callable[..., Component | list[Component]]


def findings_for(site: Site, study: Study, state: FindingsState) -> Findings:
    key, revision = findings_key(study, state), study.revision

    def report(done: float, step: str) -> None:
        # The page will ask again, and nobody who has just withdrawn may enter the cache.
        if study.revision != revision or not study.is_current():
            raise PreventUpdate
        site.cache.set(f"progress of {key}", [done, step])  # another worker may be asked for it

    def compute() -> Findings:
        findings = compute_findings(study, state, report)
        report(1.0, "Drawing")
        return findings

    return cast(Findings, site.cache(key, compute))


def progress_area(name: str, meanwhile: Sequence[Component] = ()) -> html.Div:
    """A place, with the id `name`, that shows progress until `fill_when_ready` has filled it."""
    parts = [
        Html(_bar(0, "Starting"), id=f"{name}-progress", className="progress"),
        html.Div(list(meanwhile), id=name, className="awaited"),
    ]
    poll = dcc.Interval(f"{name}-poll", _POLL_MILLISECONDS)
    return html.Div([*parts, poll], id=f"{name}-wait", className="" if meanwhile else "working")


def fill_when_ready(site: Site, name: str, *inputs: Input) -> Callable[[Fill], None]:
    """Fill a `progress_area` with what the function makes of the inputs.

    The wait ends with the answer itself. Dash's `running` would end it with whichever request
    finished first, even one whose answer is dropped because a later one has begun.
    """
    waiting = (f"{name}-wait", "className"), (f"{name}-poll", "disabled")
    again = [Output(*each, allow_duplicate=True) for each in waiting]
    in_browser(site, "findings.waiting", *again, *inputs)

    @site.app.callback(
        Output(f"{name}-progress", "html"),
        Input(f"{name}-poll", "n_intervals"),
        CURRENT_VIEW,
        prevent_initial_call=True,
    )
    def show_progress(_: int, fragment: str) -> Markup:
        key = findings_key(*site.view(fragment, FindingsState))
        return _bar(*site.cache.get(f"progress of {key}") or (0, "Starting"))

    def add(fill: Fill) -> None:
        @site.app.callback(Output(name, "children"), *starmap(Output, waiting), *inputs)
        @wraps(fill)
        def answer(*values: str) -> tuple[Component | list[Component], str, bool]:
            try:
                return fill(*values), "", True
            except (PreventUpdate, HTTPException):
                raise
            except Exception as error:  # or else the last answer would stay, as if it were this one
                return html.P(explanation(error)[0], role="alert", className="warning"), "", True

    return add


def _bar(done: float, step: str) -> Markup:
    return template("findings/progress.html", done=done, step=step)
