import pytest

from eraca_dash.errors import EracaError
from eraca_dash.study.study import open_study
from eraca_dash.study.views import SavedView, saved_views, store_view


def test_a_view_is_replaced_only_on_request_and_keeps_its_place_and_caption(small_study):
    revision = small_study.revision
    store_view(small_study, SavedView(" Figure  1 ", "Widths.", "x=width"))
    store_view(small_study, SavedView("Another", "", "x=doors"))
    with pytest.raises(EracaError, match="saved already"):
        store_view(small_study, SavedView("figure 1", "Lost?", "x=height"))
    store_view(small_study, SavedView("Figure 1", "", "x=height"), replace=True)

    reopened = open_study(small_study.folder)
    assert saved_views(reopened) == [
        SavedView("Figure 1", "Widths.", "x=height"),
        SavedView("Another", "", "x=doors"),
    ]
    assert reopened.revision == revision


@pytest.mark.parametrize(("name", "caption"), [(" ", ""), ("n" * 121, ""), ("n", "c" * 5001)])
def test_an_empty_or_overlong_view_is_refused(small_study, name, caption):
    with pytest.raises(EracaError):
        store_view(small_study, SavedView(name, caption, ""))
    assert saved_views(small_study) == []


def test_views_outlast_a_new_backdrop(small_study, make_study):
    store_view(small_study, SavedView("Kept", "", "x=width"))
    again = make_study({"width": [1.0, 2.0]}, name="rooms", replace=True)
    assert [view.name for view in saved_views(again)] == ["Kept"]
