"""Which pair of metrics to look at, judged on the backdrop alone."""

from collections.abc import Sequence

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.sampling import SEED, shuffled, values_at, varying
from eraca_dash.study.columns import Backdrop, PairRanking, RankedPair

FORMULA = "score = independence × evenness × (1 + reach) ÷ 2"
TERMS = (
    "Independence is 1 − |Spearman ρ| within the pair. Evenness is the entropy of a 10 × 10 grid "
    "over the pair's range, as a share of its maximum, times the share of rows that have both "
    "values. Reach is how well the pair stands for the metrics left out: the mean, over those, "
    "of the larger |ρ| with either of the two."
)
REPEAT = 0.98  # the |ρ| from which one metric says nothing that another does not

_BINS = 10
_SAMPLE = 4000
_MOST_PAIRS = 1000
_FEWEST_SHARED = 10  # fewer rows than this agree by chance


def rank_pairs(backdrop: Backdrop, metrics: Sequence[str] | None = None) -> PairRanking:
    """The best pairs first, the constant metrics, and those that repeat an earlier one."""
    given = [name for name in backdrop.stats if metrics is None or name in metrics]
    names = varying(backdrop, given)
    values = values_at(backdrop, names, np.sort(shuffled(backdrop.rows, _SAMPLE, SEED)))
    rho, shared = spearman(values)
    strength = np.abs(rho)
    ranges = np.array([(backdrop.body(name).min, backdrop.body(name).max) for name in names])
    evenness = _evenness(values, ranges.reshape(-1, 2)) * shared / len(values)
    reach = _reach(strength)
    score = (1 - strength) * evenness * (1 + reach) / 2

    xs, ys = np.triu_indices(len(names), 1)
    best = np.argsort(-score[xs, ys].round(12), kind="stable")[:_MOST_PAIRS]

    def ranked(x: int, y: int) -> RankedPair:
        a, b, c, d = (round(float(term[x, y]), 4) for term in (score, rho, evenness, reach))
        return RankedPair(x=names[x], y=names[y], score=a, rho=b, evenness=c, reach=d)

    alike = np.triu((strength >= REPEAT) & (shared >= _FEWEST_SHARED), 1)
    return {
        "pairs": list(map(ranked, xs[best], ys[best])),
        "constant": [name for name in given if backdrop.stats[name].constant],
        "repeats": {names[y]: names[alike[:, y].argmax()] for y in np.flatnonzero(alike.any(0))},
        "rows": len(values),
        "seed": SEED,
    }


def repeats_among(backdrop: Backdrop, metrics: Sequence[str], strength: float) -> dict[str, str]:
    """Each metric that has this |ρ| with an earlier one that is kept, and that earlier one."""
    names = varying(backdrop, metrics)
    rho, shared = spearman(
        values_at(backdrop, names, np.sort(shuffled(backdrop.rows, _SAMPLE, SEED)))
    )
    alike = np.tril((np.abs(rho) >= strength) & (shared >= _FEWEST_SHARED), -1)
    repeats = {}
    for place, name in enumerate(names):
        if alike[place].any():
            repeats[name] = names[alike[place].argmax()]
            alike[:, place] = False
    return repeats


def spearman(values: Floats) -> tuple[Floats, Floats]:
    """ρ between columns, each ranked once, and how many rows each two columns share."""
    present = np.isfinite(values)
    ranks = np.zeros(values.shape)
    for column, has in enumerate(present.T):
        _, place, ties = np.unique(values[has, column], return_inverse=True, return_counts=True)
        ranks[has, column] = (np.cumsum(ties) - ties / 2)[place] - has.sum() / 2
    weights = present.astype(float)
    shared, sums = weights.T @ weights, ranks.T @ weights
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = (ranks**2).T @ weights - sums**2 / shared
        rho = (ranks.T @ ranks - sums * sums.T / shared) / np.sqrt(spread * spread.T)
    return np.where(np.isfinite(rho), rho, 0).clip(-1, 1), shared


def _evenness(values: Floats, ranges: Floats) -> Floats:
    """Filled above the diagonal only."""
    count, side = values.shape[1], _BINS + 1  # one more bin holds the missing values
    places = np.minimum((values - ranges[:, 0]) / np.ptp(ranges, axis=1) * _BINS, _BINS - 1)
    bins = np.nan_to_num(places, nan=_BINS).astype(np.intp).T.copy()
    cells = bins + side**2 * np.arange(count)[:, None]
    evenness = np.zeros((count, count))
    for x in range(count - 1):
        counts = np.bincount((cells[x + 1 :] + side * bins[x]).ravel(), minlength=count * side**2)
        grids = counts.reshape(count, side, side)[x + 1 :, :_BINS, :_BINS]
        shares = grids / np.maximum(grids.sum((1, 2), keepdims=True), 1)
        entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum((1, 2))
        evenness[x, x + 1 :] = entropy / np.log(_BINS**2)
    return evenness


def _reach(strength: Floats) -> Floats:
    count = len(strength)
    if count < 3:
        return np.ones((count, count))
    others = strength * (1 - np.eye(count))
    # The two members each add their |ρ| with one another to the sum.
    totals = np.array([np.maximum(row, others).sum(1) for row in others]) - 2 * others
    return totals / (count - 2)
