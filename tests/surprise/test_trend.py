import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from statsmodels.formula.api import ols

from eraca_dash.surprise import words
from eraca_dash.surprise.method import BROKEN_FIT_Z, FITS, FORMS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeds = st.integers(0, 10_000)


def catalogue(seed, size=120):
    """Years with gaps, and a positive attribute with holes."""
    random = np.random.default_rng(seed)
    years = random.choice([1990, 1991, 1992, 1993, 1995, 1996, 1997, 1998, 2001, 2002, 2003], size)
    values = np.exp(3 + 0.05 * (years - 1990) + 0.2 * random.standard_t(4, size))
    values[random.random(size) < 0.15] = np.nan
    return years, values


def by_statsmodels(years, values, fit, form, window):
    t = years - years.min() + 1.0
    x = sm.add_constant(np.log(t) if form in ("logarithmic", "power") else t)
    logged = form in ("exponential", "power")
    y, known = np.log(values) if logged else values, np.isfinite(values)
    expected, z, freedom = np.full((3, len(y)), np.nan)
    if fit == "all":
        line = sm.OLS(y[known], x[known]).fit()
        expected[known], freedom[known] = line.fittedvalues, line.df_resid - 1
        z[known] = line.get_influence().resid_studentized_external
    for year in np.unique(years) if fit != "all" else ():
        before = known & (years < year) & ((years >= year - window) | (fit == "past"))
        now = known & (years == year)
        if before.sum() >= 10 and len(set(years[before])) >= 3 and now.any():
            line = sm.OLS(y[before], x[before]).fit()
            prediction = line.get_prediction(x[now])
            expected[now], freedom[now] = prediction.predicted_mean, line.df_resid
            z[now] = (y[now] - expected[now]) / prediction.se_obs
    rarity = 2 * stats.t.sf(np.abs(z), freedom)
    for row in np.flatnonzero(np.isfinite(z)):
        earlier = np.abs(z[(years < years[row]) & np.isfinite(z)])
        if len(earlier):
            rarity[row] = max(rarity[row], np.mean(earlier >= abs(z[row])))
    return np.exp(expected) if logged else expected, z, rarity


@pytest.mark.parametrize("form", FORMS[1:])
@pytest.mark.parametrize(("fit", "window"), [("past", 5), ("all", 5), ("window", 4), ("window", 7)])
def test_scores_equal_statsmodels(analyse, fit, window, form):
    years, values = catalogue(1)
    table = analyse(years, values, fit=fit, form=form, window=window).table()
    expected, z, rarity = by_statsmodels(years, values, fit, form, window)
    assert np.isfinite(z).sum() > 30
    assert_allclose(table["expected"], expected, rtol=1e-9)
    assert_allclose(table["surprise"], values - expected, atol=1e-8)
    assert_allclose(table["z"], z, atol=1e-8)
    assert_allclose(table["rarity"], rarity, atol=1e-8)


def test_auto_goes_by_how_well_each_form_foretold_earlier_periods(analyse):
    years, values = catalogue(5, 400)
    values = 500 + values + 40 * np.exp(0.9 * (years - 1995)) * values / 30
    (line, line_z, _), (curve, curve_z, _) = (
        by_statsmodels(years, values, "past", form, 0) for form in ("linear", "exponential")
    )
    gain = stats.lognorm.logpdf(values, np.log(values / curve) / curve_z, scale=curve)
    gain -= stats.norm.logpdf(values, line, (values - line) / line_z)
    grows = np.zeros(len(years), bool)
    for year in np.unique(years[np.isfinite(line_z)]):
        earlier = pd.DataFrame({"t": years, "y": values, "gain": gain})[years < year]
        mean = earlier["gain"].mean()
        if np.isnan(mean):  # nothing was foretold yet
            line, curve = (ols(f"{y} ~ t", earlier).fit() for y in ("y", "np.log(y)"))
            mean = (curve.llf - line.llf) / line.nobs - np.log(earlier["y"]).mean()
        grows[years >= year] = mean > (0 if grows[years == year].any() else 0.25)
    assert 0 < grows[np.isfinite(line_z)].mean() < 1
    assert_allclose(analyse(years, values).table()["z"], np.where(grows, curve_z, line_z))


def test_the_band_is_the_98_percent_prediction_interval(analyse):
    years, values = catalogue(2)
    trend = analyse(years, values, form="exponential").scores("y").trend
    line = sm.OLS(np.log(values), sm.add_constant(years), missing="drop").fit()
    interval = line.get_prediction([[1, 2006]]).conf_int(obs=True, alpha=0.02)
    ahead = np.array([2006.0])
    low, _, high = trend.band(ahead, ahead)
    assert_allclose([*low, *high], np.exp(interval[0]))


@pytest.mark.parametrize("form", FORMS)
@given(seeds, st.sampled_from(["past", "window"]), st.integers(1994, 2002))
def test_later_rows_never_change_a_score(analyse, form, seed, fit, cut):
    years, values = catalogue(seed)
    # Growth that sets in or stops after the cut is what would sway the choice of a form.
    values *= np.exp(0.6 * np.clip(years - cut, *[(0, None), (None, 0)][seed % 2]))
    values[(years > cut) & (seed % 3 == 0) & (np.arange(len(years)) % 4 == 0)] = 0
    early, columns = years <= cut, ["form", "expected", "z", "rarity"]
    whole = analyse(years, values, fit=fit, form=form).table()
    part = analyse(years[early], values[early], fit=fit, form=form).table()
    assert whole.loc[early, columns].reset_index(drop=True).equals(part[columns])


@given(seeds, st.sampled_from(FITS), st.sampled_from(FORMS), st.sampled_from([1e-9, 2.54, 1e12]))
def test_row_order_and_units_change_nothing(analyse, seed, fit, form, factor):
    years, values = catalogue(seed)
    order = np.random.default_rng(seed).permutation(len(years))
    first = analyse(years, values, fit=fit, form=form).table().iloc[order]
    second = analyse(years[order], values[order] * factor, fit=fit, form=form).table()
    assert_allclose(second[["z", "rarity"]], first[["z", "rarity"]], atol=1e-8)
    assert second["verdict"].tolist() == first["verdict"].tolist()


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("start", [2009, 1_700_000_000, 1_700_000_000_000])
def test_large_times_and_values_lose_no_precision(analyse, fit, start):
    steps = np.repeat(np.arange(30), 4)
    values = np.random.default_rng(0).integers(0, 99, len(steps)) + 3.0 * steps
    near, far = (
        analyse(steps + shift, values + offset, fit=fit, form="linear").scores("y").trend.z
        for shift, offset in [(0, 0), (start, 1e9)]
    )
    assert np.isfinite(near).sum() > 100
    assert_allclose(far, near, atol=1e-6)


def test_a_window_forgets_a_huge_typo_completely(analyse):
    years = np.repeat(np.arange(2000, 2020), 5)
    values = np.random.default_rng(0).normal(size=len(years))
    clean, ruined = (
        analyse(years, each, fit="window", form="linear").scores("y").trend.z[years > 2005]
        for each in (values, np.r_[1e15, values[1:]])
    )
    assert_allclose(ruined, clean, atol=1e-9)


@pytest.mark.parametrize(
    ("form", "make"),
    [
        ("linear", lambda t, noise: 100 + 2 * t + 5 * noise),
        ("linear", lambda t, noise: noise),  # the exponential would drop half of these
        ("linear", lambda t, noise: 7 + 0 * t),
        ("linear", lambda t, noise: 7 + t),
        ("exponential", lambda t, noise: 2.0**t),
        ("exponential", lambda t, noise: np.exp(0.3 * t + 0.3 * noise)),
        ("exponential", lambda t, noise: np.exp(-0.3 * t + 0.3 * noise)),
    ],
)
def test_auto_picks_the_form(analyse, form, make):
    t = np.repeat(np.arange(20), 10)
    values = make(t, np.random.default_rng(0).normal(size=len(t)))
    for fit in FITS:
        assert analyse(t, values, fit=fit).scores("y").trend.last.form == form


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(
    ("slope", "note"), [(0, "constant at 0.1"), (0.1, "exactly on the line"), (1e7, "exactly on")]
)
def test_a_perfect_fit_is_unsurprising_until_a_design_breaks_it(analyse, fit, slope, note):
    years = np.repeat(np.arange(2000, 2010), 7)
    values = 0.1 + slope * (years - 2000)
    perfect = analyse(years, values, fit=fit, form="linear")
    assert set(perfect.table()["z"].dropna()) == {0}
    assert note in " ".join(words.attribute_notes(perfect, "y"))

    values[-1] *= 0.99
    broken = analyse(years, values, fit=fit, form="linear")
    assert broken.scores("y").ranked.tolist() == [69]
    assert broken.scores("y").trend.z[-1] == -BROKEN_FIT_Z
    assert "1 design broke a perfect fit" in " ".join(words.attribute_notes(broken, "y"))


@pytest.mark.parametrize("form", ["exponential", "power"])
def test_a_zero_under_a_log_form_is_left_out_and_explained(analyse, form):
    years, values = catalogue(3)
    zero, missing = values.copy(), values.copy()
    zero[:2], missing[:2] = [0, -4], np.nan
    analysis = analyse(years, zero, form=form)
    assert_array_equal(analysis.table()["z"], analyse(years, missing, form=form).table()["z"])
    assert "only values above zero" in words.sentence(analysis, "y", 0)
    assert "2 designs left out" in " ".join(words.attribute_notes(analysis, "y"))


@pytest.mark.parametrize("fit", FITS)
def test_a_single_period_scores_nothing_and_says_why(analyse, fit):
    analysis = analyse([2001] * 30, np.arange(30), fit=fit)
    assert analysis.by_design[["z", "rarity", "verdict", "novelty"]].isna().all(axis=None)
    assert "only 1 year" in words.table_notes(analysis)[0]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([np.nan, np.inf, 1, 2, 3, 4, 5, 6, 90, 1e9]),
            st.sampled_from([np.nan, np.inf, 0, 0, 1, 1, -2, 1e-30, 3.5, 1e30]),
        ),
        min_size=15,
        max_size=80,
    ),
    st.sampled_from(FITS),
    st.sampled_from(FORMS),
)
def test_no_table_gives_an_infinity(analyse, rows, fit, form):
    analysis = analyse(*zip((1, 1), *rows, strict=True), fit=fit, form=form)
    scores = analysis.by_design[["value", "expected", "surprise", "z", "rarity", "novelty"]]
    assert not np.isinf(scores).any(axis=None)


@pytest.mark.parametrize("fit", FITS)
def test_a_typed_design_scores_as_it_would_in_the_table(analyse, fit):
    years, values = catalogue(4)
    trial = analyse(years, values, fit=fit, form="power").scores("y").trial(2004, 70)
    added = analyse([*years, 2004], [*values, 70], fit=fit, form="power").table().iloc[-1]
    assert trial.z == pytest.approx(added["z"])
    if fit != "all":  # there the new design moves the line that it is shown against
        assert trial == pytest.approx(tuple(added[["expected", "z", "rarity"]]))


@pytest.mark.parametrize(
    ("time", "period", "names"),
    [
        (pd.to_datetime(["2019-12-31", "2020-04-01", None]), None, ["2019", "2020"]),
        (pd.to_datetime(["2019-12-31", "2020-04-01", None]), "quarter", ["2019 Q4", "2020 Q2"]),
        (pd.to_datetime(["1969-12-31", "2020-04-01", None]), "month", ["Dec 1969", "Apr 2020"]),
        (pd.to_datetime(["2019-12-31", "2020-04-01", None]), "step", ["step 1", "step 2"]),
        ([1971.875, 1972.25, np.nan], None, ["1971", "1972"]),
        ([2000.083, 2000.99, np.nan], "month", ["Feb 2000", "Dec 2000"]),
        ([0, 7, np.nan], None, ["step 0", "step 7"]),
    ],
)
def test_times_fall_into_periods(analyse, time, period, names):
    analysis = analyse(time, [1, 2, 3], period=period)
    assert [analysis.timeline.name(each) for each in analysis.timeline.periods] == names
    assert words.table_notes(analysis)[0] == "1 design with no time cannot be scored."
