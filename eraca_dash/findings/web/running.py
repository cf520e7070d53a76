"""Work out a view's findings once for everyone who asks, and show how far that has come."""

from typing import cast

from dash import Input, Output, dcc, html
from dash.exceptions import PreventUpdate
from markupsafe import Markup

from eraca_dash.findings.results import Findings
from eraca_dash.findings.state import FindingsState, compute_findings, findings_key
from eraca_dash.shell.components import CURRENT_VIEW, Html, template
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study

_POLL_MILLISECONDS = 400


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


def progress_area(name: str) -> html.Div:
    """A place, with the id `name`, that shows progress while its callback runs."""
    parts = [
        Html(_bar(0, "Starting"), id=f"{name}-progress", className="progress"),
        html.Div(id=name, className="awaited"),
    ]
    poll = dcc.Interval(f"{name}-poll", _POLL_MILLISECONDS, disabled=True)
    return html.Div([*parts, poll], id=f"{name}-wait")


def while_running(site: Site, name: str) -> list[tuple[Output, bool | str, bool | str]]:
    """The `running` option for the callback that fills a `progress_area`."""

    @site.app.callback(
        Output(f"{name}-progress", "html"),
        Input(f"{name}-poll", "n_intervals"),
        CURRENT_VIEW,
        prevent_initial_call=True,
    )
    def show_progress(_: int, fragment: str) -> Markup:
        key = findings_key(*site.view(fragment, FindingsState))
        return _bar(*site.cache.get(f"progress of {key}") or (0, "Starting"))

    return [
        (Output(f"{name}-poll", "disabled"), False, True),
        (Output(f"{name}-wait", "className"), "working", ""),
    ]


def _bar(done: float, step: str) -> Markup:
    return template("findings/progress.html", done=done, step=step)
