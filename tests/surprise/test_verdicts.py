import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from eraca_dash.surprise import words
from eraca_dash.surprise.rarity import earlier_at_least
from eraca_dash.surprise.verdicts import fisher_greater


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 40)), max_size=80))
def test_counting_earlier_designs_equals_comparing_every_pair(designs):
    size, code = np.array(designs, int).reshape(-1, 2).T
    expected = ((size >= size[:, None]) & (code < code[:, None])).sum(axis=1)
    assert earlier_at_least(size.astype(float), code).tolist() == expected.tolist()


@given(*[st.integers(0, 300)] * 4)
def test_fisher_equals_scipy(a, b, c, d):
    expected = fisher_exact([[a, b], [c, d]], alternative="greater").pvalue
    assert fisher_greater(np.array([a]), a + b, np.array([c]), c + d).item() == pytest.approx(
        expected, abs=1e-9
    )


def by_the_definition(years, values, table, horizon):
    verdicts, surprise = {}, table["surprise"].to_numpy()
    for row in sorted(np.flatnonzero(table["rarity"] < 0.02), key=years.__getitem__):
        gap = years - years[row]
        before, after = (gap < 0) & (gap >= -horizon), (gap > 0) & (gap <= horizon)
        line = np.polyfit(years[gap < 0], values[gap < 0], 1)
        frozen, side = np.polyval(line, years), np.sign(surprise[row])
        frozen[after] = side * np.maximum(side * frozen[after], side * frozen[row])
        alike = (values - frozen) / surprise[row] >= 0.75
        cells = [[sum(part & alike), sum(part & ~alike)] for part in (after, before)]
        leaders = [k for k, verdict in verdicts.items() if verdict == "trendsetter" and before[k]]
        if any(0 < surprise[row] / surprise[leader] <= 2 for leader in leaders):
            verdicts[row] = "follower"
        elif gap.max() < horizon:
            verdicts[row] = "too recent"
        else:
            adopted = fisher_exact(cells, alternative="greater").pvalue < 0.05
            verdicts[row] = "trendsetter" if adopted else "matched" if cells[0][0] else "one-off"
    return verdicts


def test_verdicts_follow_their_definition(analyse):
    seen = set()
    for seed in range(12):
        random = np.random.default_rng(seed)
        years = random.choice(np.delete(np.arange(40), [9, 21, 22]), 500)
        shifts = np.cumsum(random.normal(0, 6, 40) * (random.random(40) < 0.2))
        values = shifts[years] + random.standard_t(3, 500)
        table = analyse(years, values, form="linear", horizon=3 + seed % 3).table()
        expected = by_the_definition(years, values, table, 3 + seed % 3)
        assert table["verdict"].dropna().to_dict() == expected
        for row in expected:
            further = np.sign(table["surprise"][row]) * (values - values[row]) >= 0
            later = years[further & (years > years[row])]
            np.testing.assert_equal(table["equalled"][row], later.min() if len(later) else np.nan)
        seen |= set(expected.values())
    assert len(seen) == 5


@pytest.mark.parametrize("fit", ["past", "all", "window"])
def test_pure_noise_has_about_two_percent_flagged(analyse, fit):
    years, random = np.repeat(np.arange(40), 25), np.random.default_rng(0)
    noise = {f"y{index}": random.normal(size=len(years)) for index in range(20)}
    rarity = analyse(years, noise, fit=fit).table()["rarity"].dropna()
    assert 0.012 < (rarity < 0.02).mean() < 0.024


def share_of(verdict, analyse, years, planted, pioneer):
    """How often the pioneer gets this verdict, over 40 draws of noise."""
    random = np.random.default_rng(0)
    draws = {f"y{draw}": planted(random) + random.normal(size=len(years)) for draw in range(40)}
    table = analyse(years, draws).table()
    return (table.loc[table["row"] == pioneer, "verdict"] == verdict).mean()


def test_a_lasting_shift_is_a_trendsetter_and_a_spike_a_one_off(analyse):
    years = np.repeat(np.arange(30), 10)
    spike = 6.0 * (np.arange(300) == 150)
    assert share_of("one-off", analyse, years, lambda _: spike, 150) >= 0.95
    assert share_of("trendsetter", analyse, years, lambda _: spike + 6 * (years > 15), 150) >= 0.9


def test_a_shift_that_spreads_over_15_years_at_three_designs_a_year_is_a_trendsetter(analyse):
    years = np.repeat(np.arange(60), 3)

    def adoption(random):
        return 8.0 * ((random.random(180) < (years - 30) / 15) | (np.arange(180) == 90))

    assert analyse(years, years).scores("y").verdicts.horizon == 10
    assert share_of("trendsetter", analyse, years, adoption, 90) >= 0.85


def test_a_pioneer_has_followers_and_a_lead(analyse):
    years = np.repeat(np.arange(2000, 2020), 10)
    values = 50 + (years - 2000) + np.tile(np.linspace(-1, 1, 10), 20)
    values[[100, 110, 111, 112, 120, 121, 130, 131]] += [6.5, 6.5, 6.5, 9, 6.5, 6.5, 6.5, 6.5]
    values[190] -= 12
    analysis = analyse(years, values, form="linear")
    scores = analysis.scores("y")
    assert scores.verdicts.followers(100).tolist() == [110, 111, 112, 120, 121, 130, 131]
    assert "7 designs went as far within 3 years" in words.hindsight(analysis, "y", 100)
    assert "Row 100 (2010) went this way first" in words.hindsight(analysis, "y", 112)
    assert words.lead(analysis, "y", 100).startswith("6 years ahead of its time")
    assert scores.surprising[190]
    assert words.lead(analysis, "y", 190) == ""
