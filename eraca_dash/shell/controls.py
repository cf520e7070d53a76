"""Controls that are bound to a field of the view state. They need no callback of their own.

`resets` names the fields that go back to their defaults when the control changes.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html
from flask import get_template_attribute

from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.components import Html
from eraca_dash.shell.internals import Component

Options = Mapping[str, str] | Mapping[int, str]
"""Each value's label."""


def select(
    state: ViewState, field: str, label: str, options: Options, *, resets: str = "", **props: Any
) -> dmc.Select:
    return dmc.Select(
        id=bound_id(state, field, resets=resets),
        label=label,
        data=option_list(options),
        value=str(getattr(state, field)),
        **{"allowDeselect": False, "size": "xs", "maxDropdownHeight": 340} | props,
    )


def multi_select(
    state: ViewState, field: str, label: str, options: Options, *, resets: str = "", **props: Any
) -> dmc.MultiSelect:
    return dmc.MultiSelect(
        id=bound_id(state, field, resets=resets),
        label=label,
        data=option_list(options),
        **{
            "value": [str(each) for each in getattr(state, field)],
            "searchable": True,
            "hidePickedOptions": True,
            "limit": 200,
            "size": "xs",
        }
        | props,
    )


def segmented(
    state: ViewState, field: str, label: str, options: Options, *, resets: str = ""
) -> Html:
    return _native(
        "segmented",
        field=field,
        label=label,
        options=options,
        default=_default(state, field),
        resets=resets,
    )


def slider(
    field: str,
    label: str,
    low: float,
    high: float,
    *,
    default: float,
    step: float = 1,
    resets: str = "",
) -> Html:
    """At `default` the field is left out of the URL, and so takes the state's own default."""
    return _native(
        "slider",
        field=field,
        label=label,
        low=low,
        high=high,
        default=default,
        step=step,
        resets=resets,
    )


def form(action: str, *children: Component, **data: str) -> html.Form:
    """Posts its named fields to an action. `data` holds more of the attributes in assets/ask.js."""
    attributes: dict[str, Any] = {f"data-{name}": value for name, value in data.items()}
    attributes["data-post"] = action
    return html.Form(list(children), className="stack", **attributes)


def section(title: str, *children: Component | None) -> html.Section:
    return html.Section([html.H2(title), *children], className="controls")


def workbench(
    sidebar: Sequence[Component], stage: Sequence[Component], details: Sequence[Component] = ()
) -> html.Div:
    """The usual page: controls on the left, the plot in the middle, what is selected beside it."""

    def aside(children: Sequence[Component], name: str, label: str) -> html.Aside:
        described: dict[str, Any] = {"aria-label": label}
        return html.Aside(list(children), className=name, tabIndex=0, **described)

    parts = [aside(sidebar, "sidebar", "Controls"), html.Div(list(stage), className="stage")]
    if details:
        parts.append(aside(details, "details", "Details"))
    return html.Div(parts, className="workbench")


def bound_id(
    state: ViewState | type[ViewState], field: str, *, resets: str = ""
) -> dict[str, str | bool]:
    """The id of a select, from which assets/shell/view.js learns how to bind it."""
    default = _default(state, field)
    many = isinstance(default, tuple)
    resets = resets.replace(" ", ",")  # or aria-labelledby would read the id as several
    return {"field": field, "default": "" if many else str(default), "many": many, "resets": resets}


def bound_selects(part: object) -> Iterator[dict[str, object]]:
    """The id and the options of each `select` and `multi_select` in a layout."""
    if isinstance(part, list | tuple):
        for each in part:
            yield from bound_selects(each)
    elif isinstance(part, dmc.Select | dmc.MultiSelect):
        props = part.to_plotly_json()["props"]
        if isinstance(props.get("id"), dict):
            yield {"id": props["id"], "data": props["data"]}
    elif isinstance(part, Component):
        yield from bound_selects(getattr(part, "children", None))


def option_list(options: Options) -> list[dict[str, str]]:
    return [{"value": str(value), "label": label} for value, label in options.items()]


def _default(state: ViewState | type[ViewState], field: str) -> str | float | tuple[()]:
    default: str | float | tuple[()] | None = getattr(
        state if isinstance(state, type) else type(state), field
    )
    return "" if default is None else int(default) if isinstance(default, bool) else default


def _native(macro: str, **arguments: Any) -> Html:
    return Html(get_template_attribute("shell/controls.html", macro)(**arguments))
