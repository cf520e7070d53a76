"""Surprise through each interface, beside a statsmodels fit for each period."""

from functools import partial

import numba
import numpy as np
import pandas as pd
import statsmodels.api as sm

import eraca_dash as eraca
from benchmarks.harness import Result, browser_page, click_to_paint, command, served, timed
from eraca_dash.resources import DATA
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.designs import from_table
from eraca_dash.surprise.firsts import Firsts
from eraca_dash.surprise.method import MIN_DESIGNS, MIN_PERIODS, Method
from eraca_dash.surprise.timeline import make_timeline

CARS = DATA / "auto-mpg.csv"
ATTRIBUTES = [f"a{index}" for index in range(9)]
PEER = "statsmodels loop"


def catalogue(designs, periods=100, missing=0.0):
    random = np.random.default_rng(0)
    t = random.integers(0, periods, designs)
    values = 50 + 0.1 * t[:, None] + random.standard_t(5, (designs, len(ATTRIBUTES)))
    values[random.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values, columns=ATTRIBUTES).assign(time=1920.0 + t)


def ours(frame, **method):
    analysis = Analysis(from_table(frame), Method(form="linear", **method))
    trends = [analysis.scores(name).trend for name in analysis.designs.attributes]
    return [(trend.expected, trend.z) for trend in trends]


def statsmodels_loop(frame, given=(), frontier=None, leading="highest"):
    """Sorted once, so that each period's history is a slice and not a copy."""
    order = np.argsort(frame["time"].to_numpy(), kind="stable")
    x = sm.add_constant(frame[["time", *given]].to_numpy()[order])
    starts = np.unique(x[:, 1], return_index=True)[1]
    names = [name for name in ATTRIBUTES if name not in given]
    scores = np.full((len(names), 2, len(frame)), np.nan)
    for name, (expected, z) in zip(names, scores, strict=True):
        y, leaders, periods = frame[name].to_numpy()[order], np.array([], int), 0
        for start, end in zip(starts, [*starts[1:], len(y)], strict=True):
            used = leaders if frontier else slice(start)
            if periods >= MIN_PERIODS and len(y[used]) >= MIN_DESIGNS + len(given):
                prediction = sm.OLS(y[used], x[used]).fit().get_prediction(x[start:end])
                expected[order[start:end]] = prediction.predicted_mean
                z[order[start:end]] = (y[start:end] - prediction.predicted_mean) / prediction.se_obs
            if frontier:
                bar = np.partition(y[:end], -frontier)[-frontier]
                leaders = np.append(leaders, start + np.flatnonzero(y[start:end] >= bar))
            periods += not frontier or leaders[-1] >= start
    return scores


def floor(frame, score):
    """Only what each design needs, with every period's line and error given for nothing."""
    codes, periods = pd.factorize(frame["time"])
    return [score(frame[name].to_numpy(), codes, periods.to_numpy()) for name in ATTRIBUTES]


def numpy_score(y, codes, free):
    """It finds only each period's best design, which is less than its ten leaders."""
    best, expected = np.full(len(free), -np.inf), free.take(codes)
    np.maximum.at(best, codes, y)
    return y >= best.take(codes), expected, (y - expected) / free.take(codes)


@numba.njit(error_model="numpy")
def compiled_score(y, codes, free):
    best = np.full(len(free), -np.inf)
    for row, code in enumerate(codes):
        best[code] = max(best[code], y[row])
    leads, expected, z = np.empty(len(y), np.bool_), np.empty_like(y), np.empty_like(y)
    for row, code in enumerate(codes):
        leads[row], expected[row] = y[row] >= best[code], free[code]
        z[row] = (y[row] - free[code]) / free[code]
    return leads, expected, z


def our_firsts(frame):
    firsts = Firsts(make_timeline(frame["time"]), frame["kind"], Method())
    return pd.Series(firsts.rarity, firsts.places).dropna().sort_index()


def pandas_firsts(frame):
    """statsmodels has nothing for categories, so the peer counts each period's history."""
    found = []
    for time, now in list(frame.groupby("time"))[MIN_PERIODS:]:
        counts = frame.loc[frame["time"] < time, "kind"].value_counts()
        chance = ((counts == 1).sum() + 1) / (counts.sum() + 1)
        found.append(pd.Series(chance, now.index[~now["kind"].isin(counts.index)]))
    return pd.concat(found).sort_index()


def three_more_ways(frame, size):
    for work, method in {
        "Given another attribute": {"given": ("a0",)},
        "Against the frontier of 10": {"frontier": 10, "leading": "highest"},
    }.items():
        own, peer = (partial(each, frame, **method) for each in (ours, statsmodels_loop))
        np.testing.assert_allclose(own(), peer(), atol=1e-6)
        slow = timed(peer, repeats=1, warm=False)
        yield Result(f"{work}, {size}", "Python", timed(own), PEER, slow, "50×")
    # The frontier's peer fits only the few hundred leaders, so it is quick already.
    for how, score in {"NumPy": numpy_score, "numba, once compiled": compiled_score}.items():
        seconds = timed(partial(floor, frame, score), repeats=15)
        yield Result(
            f"only find each period's best and score, in {how}", "Python", seconds, PEER, slow
        )
    kinds = frame.assign(kind=np.random.default_rng(0).zipf(2, len(frame)).astype(str))
    own, peer = partial(our_firsts, kinds), partial(pandas_firsts, kinds)
    np.testing.assert_allclose(own(), peer())
    slow = timed(peer, repeats=1, warm=False)
    yield Result("Firsts, 100,000 designs", "Python", timed(own), "pandas loop", slow, "50×")


def run(scratch):
    large = catalogue(100_000)
    np.testing.assert_allclose(ours(large), statsmodels_loop(large), atol=1e-6)
    peer = timed(lambda: statsmodels_loop(large), repeats=1, warm=False)
    size = "100,000 designs × 9 × 100 periods"
    yield Result(
        f"Expected values and z, {size}", "Python", timed(lambda: ours(large)), PEER, peer, "50×"
    )
    yield from three_more_ways(large, size)
    seconds = timed(lambda: eraca.score_surprise(large, time="time"), repeats=3)
    note = "the peer gives no form, rarity or verdict"
    yield Result(f"score_surprise, {size}", "Python", seconds, PEER, peer, note=note)
    yield Result("score_surprise, 398 cars", "Python", timed(lambda: eraca.score_surprise(CARS)))

    for work, frame in {
        "1M designs × 9, a third missing": catalogue(1_000_000, missing=1 / 3),
        "1M designs × 1, in 1M steps": catalogue(1_000_000, periods=1_000_000)[["a0", "time"]],
    }.items():
        seconds = timed(
            lambda frame=frame: eraca.score_surprise(frame, time="time", by_design=True),
            repeats=1,
            warm=False,
        )
        yield Result(f"Rarity, verdicts and novelty, {work}", "Python", seconds, target="seconds")

    large.to_csv(scratch / "designs.csv", index=False)
    for work, path in {"398 cars": CARS, size: scratch / "designs.csv"}.items():
        seconds = timed(lambda path=path: command("surprise", path), repeats=1, warm=False)
        yield Result(f"eraca surprise, {work}", "CLI", seconds)

    for work, table in {"398 cars": CARS, "100,000 designs": large}.items():
        study = eraca.import_study(scratch / work.replace(" ", "-").replace(",", ""), designs=table)
        yield from in_the_browser(work, study.folder)


def in_the_browser(work, folder):
    slide = """{{ const slider = document.querySelector(".scrubber input");
        slider.value = +slider.min + {};
        slider.dispatchEvent(new Event("input", {{bubbles: true}})); }}"""
    with served(folder) as url, browser_page() as page:
        page.goto(url)
        page.get_by_role("button", name="Play").wait_for()
        page.get_by_text("surprising among").wait_for()
        seconds = click_to_paint(page, [slide.format(step) for step in range(3, 13)])
        yield Result(f"A scrubber step, {work}", "browser", seconds, target="about 50 ms")
