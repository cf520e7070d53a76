from dataclasses import fields

from eraca_dash.features import VIEWS
from eraca_dash.plotting.catalog import drawable_page

# A coded export leaves these as they are, or deals with them itself.
NAME_NO_ONE = {
    *("study", "page", "clock", "pick", "lasso", "sort", "card", "subject", "mode"),
    *("plot", "fit", "form", "period", "draft", "show"),
}


def test_every_text_field_of_a_view_says_what_it_names():
    states = [drawable_page(page).State for page in VIEWS]
    undeclared = {
        field.name
        for state in states
        for field in fields(state)
        if field.type in (str, tuple[str, ...]) and field.name not in state.naming()
    }
    assert undeclared == NAME_NO_ONE
