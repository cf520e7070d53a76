from dataclasses import fields

from eraca_dash.exporting.coded import CodedStudy
from eraca_dash.exporting.views import View
from eraca_dash.features import VIEWS
from eraca_dash.plotting.catalog import drawable_page
from eraca_dash.plotting.view import ViewState

# A coded export leaves these as they are, or deals with them itself.
NAME_NO_ONE = {
    *("time_from", "time_to"),  # a coded export makes positions of them
    "statistic",
    *("study", "page", "clock", "pick", "lasso", "sort", "card", "subject", "mode"),
    *("plot", "fit", "form", "period", "draft", "show", "box_on", "leading", "family"),
    *("parameter", "split_by", "aim"),  # the backdrop's own columns, and a keyword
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


def test_a_coded_view_keeps_no_real_time(lab):
    times = sorted(set(lab.artifacts["time"].dropna()))
    state = ViewState(clock="time", window=2, time_from=str(times[1]), time_to=str(times[2]))
    coded = CodedStudy(lab).translate(View(state, "", "")).state
    assert (coded.step, coded.time_from, coded.time_to) == (0, "2", "3")


def test_a_coded_selection_does_not_list_people_in_the_order_of_their_names(lab):
    state = ViewState(selected=tuple(lab.artifacts["id"]))
    selected = CodedStudy(lab).translate(View(state)).state.selected
    assert len(selected) == len(lab.artifacts) and list(selected) == sorted(selected)


def test_coded_pictures_lose_their_files_names(make_study):
    rows = {"participant": ["Alice"], "x": 1.0, "text": "alice.png", "image": "stored.png"}
    coded = CodedStudy(make_study(artifacts=rows, kind="image"), content=True).artifacts
    assert coded["text"].isna().all() and coded["image"].tolist() == ["stored.png"]
