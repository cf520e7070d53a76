"""Selections, against matplotlib's point-in-polygon test and plain comparisons."""

import numpy as np
import pytest
from matplotlib.path import Path

from eraca_dash.backdrop.row_sets import RowSet, rows_inside
from eraca_dash.backdrop.selection import Region, Selection, Span


@pytest.fixture
def columns():
    random = np.random.default_rng(0)
    made = {name: random.lognormal(size=210_003) for name in "abc"}  # two threads, a ragged end
    made["a"][::97], made["b"][::89], made["a"][5::101] = np.nan, np.inf, -1
    return made | {"whole": random.integers(0, 10, 210_003).astype(float)}


@pytest.fixture
def backdrop(make_study, columns):
    return make_study(columns).backdrop


def test_a_lasso_holds_what_matplotlib_finds_in_it(backdrop, columns):
    random = np.random.default_rng(1)
    for logs, count in (("", 3), ("", 4), ("x", 9), ("xy", 40), ("y", 200)):
        corners = random.uniform(0.1, 4, (count, 2))  # its edges cross each other
        selection = Selection(((Region("a", "b", logs, tuple(corners.ravel().tolist())),),))
        points = np.column_stack([columns["a"], columns["b"]])
        with np.errstate(invalid="ignore"):
            for side in map("xy".index, logs):
                points[:, side], corners[:, side] = (
                    np.log10(points[:, side]),
                    np.log10(corners[:, side]),
                )
        expected = Path(corners).contains_points(points)
        assert expected.any()
        assert (rows_inside(backdrop, selection).mask() == expected).all()
        assert (selection.holds(columns.get) == expected).all()


def test_parts_narrow_each_other_and_the_shapes_of_a_part_add_up(backdrop, columns):
    a, b, c, whole = columns.values()
    texts = ('["a","b","",1,1,2,1,2,3,1,3]', '["c",0.0,0.5]', 'and["whole",3,5]')
    selection = Selection.parse(texts)
    expected = ((a >= 1) & (a < 2) & (b >= 1) & (b < 3) | (c <= 0.5)) & np.isin(whole, [3, 4, 5])
    found = rows_inside(backdrop, selection)
    assert (found.mask() == expected).all() and found.count == expected.sum()
    assert (selection.holds(columns.get) == expected).all()
    assert Selection.parse(selection.texts()) == selection


def test_a_part_stays_apart_when_its_first_shape_cannot_be_read():
    selection = Selection.parse(
        ['["a",0,1]', "and[", '["b",2,1]', '"abc"', '["a","b","x",0,1,2,1,2,3]']
    )
    assert selection.parts == ((Span("a", 0, 1),), (Span("b", 1, 2),))


@pytest.mark.parametrize("total", [1, 64, 1000])
def test_a_set_samples_and_inverts_only_its_own_rows(total):
    mask = np.random.default_rng(total).random(total) < 0.3
    rows = RowSet.of(mask)
    assert sorted(rows.sample(total)) == np.flatnonzero(mask).tolist()
    assert sorted((~rows).sample(total)) == np.flatnonzero(~mask).tolist()
