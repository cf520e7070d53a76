import numpy as np
import pytest
from numpy.testing import assert_allclose

from eraca_dash.surprise import novelty


def designs(size, attributes, holes):
    random = np.random.default_rng(0)
    years = random.integers(0, 25, size)
    values = random.normal(size=(size, attributes)) + 0.1 * years[:, None]
    values[random.random(values.shape) < holes] = np.nan
    return years, values


def named(values):
    return {f"y{index}": column for index, column in enumerate(values.T)}


@pytest.mark.parametrize("holes", [0, 0.4])
def test_novelty_is_the_distance_to_the_nearest_earlier_design(analyse, holes):
    years, values = designs(400, 3, holes)
    points = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)
    described, expected = np.isfinite(points).any(axis=1), np.full(400, np.nan)
    for row in np.flatnonzero(described & (years > 0)):
        has = np.isfinite(points[row])
        own, others = points[row, has], points[described & (years < years[row])][:, has]
        squares = np.where(np.isnan(others), own**2 + 1, (own - others) ** 2)
        expected[row] = np.sqrt(squares.mean(axis=1).min())
    assert_allclose(analyse(years, named(values), form="linear").novelty[0], expected, atol=1e-7)


def test_the_search_for_large_tables_is_close_and_never_too_low(analyse, monkeypatch):
    years, values = designs(8000, 5, 0)
    exact = analyse(years, named(values)).novelty[0]
    monkeypatch.setattr(novelty, "EXACT_DESIGNS", 1000)
    rough, nearest = analyse(years, named(values)).novelty
    later = years > 0
    assert (nearest[~later] == -1).all()
    assert (years[nearest] < years)[later].all()
    assert 1 - 1e-9 <= (rough / exact)[later].min() <= (rough / exact)[later].mean() < 1.15


def test_a_design_can_be_novel_and_expected_or_familiar_and_surprising(analyse):
    years = np.repeat(np.arange(20), 5)
    values = 10.0 * years + np.tile([-2, -1, 0, 1, 2], 20)
    values[-1] = values[0]
    on_trend, throwback = (
        analyse(years, values, form="linear").by_design.iloc[[-3, -1]].itertuples()
    )
    assert on_trend.rarity > 0.5 and on_trend.novelty > 0.1
    assert throwback.rarity < 0.02 and throwback.novelty == 0
