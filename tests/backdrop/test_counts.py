import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from eraca_dash.backdrop.counts import count_afresh, count_by_group
from eraca_dash.backdrop.examples import rows_in_hexagon
from eraca_dash.backdrop.grid import make_grid
from eraca_dash.backdrop.kernel import _log10
from eraca_dash.errors import EracaError


@pytest.fixture
def backdrop_of(make_study):
    def make(x, y, **more):
        return make_study({"x": np.array(x, float), "y": np.array(y, float), **more}).backdrop

    return make


def count(backdrop, **options):
    return count_afresh(backdrop, [make_grid(backdrop, "x", "y", **options)])[0]


def skewed(rows=250_000):
    random = np.random.default_rng(1)
    x = random.lognormal(0, 0.6, rows)
    return x, x + random.gamma(2, 1, rows)


def assert_equals_matplotlib(counts, x, y, **options):
    drawn = Figure().subplots().hexbin(x, y, mincnt=1, **options)
    expected = np.column_stack([drawn.get_offsets(), drawn.get_array()])
    expected = expected[np.lexsort(expected[:, 1::-1].T)]
    ours = counts.frame()
    assert ours["count"].tolist() == expected[:, 2].tolist()
    np.testing.assert_allclose(counts.grid.x.scaled(ours["x"]), expected[:, 0], atol=1e-6)
    np.testing.assert_allclose(counts.grid.y.scaled(ours["y"]), expected[:, 1], atol=1e-6)


@pytest.mark.parametrize("columns", [7, 40, 100])
def test_counts_equal_matplotlib(backdrop_of, columns):
    x, y = skewed()
    assert_equals_matplotlib(count(backdrop_of(x, y), columns=columns), x, y, gridsize=columns)


def test_log_axes_bin_in_log_space_and_report_data_units(backdrop_of):
    x, y = skewed()
    counts = count(backdrop_of(x, y), x_log=True, y_log=True)
    assert_equals_matplotlib(counts, np.log10(x), np.log10(y), gridsize=40)
    assert counts.frame()["x"].max() == pytest.approx(x.max(), rel=0.1)


def test_a_zoom_bins_the_rows_inside_it_afresh(backdrop_of):
    x, y = skewed()
    counts = count(backdrop_of(x, y), x_range=(1, 2), y_range=(2, 5))
    inside = (x >= 1) & (x <= 2) & (y >= 2) & (y <= 5)
    assert_equals_matplotlib(counts, x[inside], y[inside], gridsize=40, extent=(1, 2, 2, 5))
    assert (counts.outside, counts.left_out) == ((~inside).sum(), 0)


def test_marginals_equal_numpy_histograms(backdrop_of):
    x, y = skewed()
    counts = count(backdrop_of(x, y))
    assert counts.x_histogram.tolist() == np.histogram(x, 40)[0].tolist()
    assert counts.y_histogram.tolist() == np.histogram(y, 46)[0].tolist()


def test_one_row_has_one_hexagon_that_contains_it(backdrop_of):
    assert count(backdrop_of([-1], [1])).frame().to_numpy().tolist() == [pytest.approx([-1, 1, 1])]


def test_the_maximum_is_kept(backdrop_of):
    assert count(backdrop_of([1, 1.1, 1.2], [1, 1.1, 1.2])).hexagons.sum() == 3


def test_missing_and_infinite_rows_are_left_out(backdrop_of):
    counts = count(backdrop_of([1, np.nan, np.inf, 2], [1, 2, 3, 4]))
    assert (counts.hexagons.sum(), counts.left_out) == (2, 2)


def test_a_log_axis_leaves_out_what_is_not_positive(backdrop_of):
    counts = count(backdrop_of([0.01, 1, 100, 0, -1], [1, 2, 3, 4, 5]), x_log=True)
    assert (counts.hexagons.sum(), counts.left_out) == (3, 2)


@pytest.mark.parametrize("scale", [1, 1 / 63, 2.5])
def test_a_full_lattice_is_flat_inside(backdrop_of, scale):
    x, y = (np.float32(side.ravel() * scale + 3) for side in np.indices((50, 50)))
    backdrop = backdrop_of(x, y)
    for columns in (6, 7, 8, 10, 12, 16, 20, 25, 40, 80):
        counts = count(backdrop, columns=columns)
        inner = counts.hexagons[2:-3, 2:-3]
        even, odd = inner[::2, ::2], inner[1::2, 1::2]
        assert len({*even.ravel(), *odd.ravel()}) == 1, columns
        assert len(set(counts.x_histogram[:-1])) == len(set(counts.y_histogram[:-2])) == 1
        assert counts.hexagons.sum() == 2500


def test_a_zoomed_lattice_is_flat_inside(backdrop_of):
    backdrop = backdrop_of(*(side.ravel() for side in np.indices((300, 300))))
    inner = count(backdrop, x_range=(10.3, 141.9), y_range=(7.7, 190.2)).hexagons[3:-4, 3:-4]
    assert len(set(inner[inner > 0])) == 1


def test_every_row_is_in_the_hexagon_with_the_nearest_centre(backdrop_of):
    random = np.random.default_rng(2)
    x, y = random.integers(0, 97, 3000), random.normal(size=3000)
    counts = count(backdrop_of(x, y), columns=13)
    grid = counts.grid
    column, row = np.nonzero(np.indices(grid.shape).sum(axis=0) % 2 == 0)
    across = (x[:, None] - grid.x.at(column)) / grid.x.spacing
    up = (y[:, None] - grid.y.at(row)) / grid.y.spacing
    nearest = np.argmin(across**2 + 3 * up**2, axis=1)
    assert (
        counts.hexagons[column, row].tolist() == np.bincount(nearest, minlength=len(row)).tolist()
    )
    assert np.array_equal(grid.locate(x, y), (column[nearest], row[nearest]))


@given(
    rows=st.lists(st.tuples(st.floats(width=32), st.floats(width=32)), min_size=1, max_size=30),
    log=st.booleans(),
)
def test_counts_and_rows_left_out_add_up(tmp_path_factory, rows, log):
    import pyarrow as pa

    from eraca_dash.importing.create import create_study

    x, y = np.array(rows).T
    folder = tmp_path_factory.mktemp("any")
    backdrop = create_study(folder, backdrop=[pa.table({"x": x, "y": y})]).backdrop
    counts = count(backdrop, x_log=log)
    drawable = np.isfinite(x) & np.isfinite(y) & ((x > 0) | (not log))
    assert (counts.hexagons.sum(), counts.left_out) == (drawable.sum(), (~drawable).sum())


def test_groups_share_one_grid(backdrop_of):
    x, y = skewed(3000)
    backdrop = backdrop_of(x, y, group=["a"] * 1000 + ["b"] * 2000)
    grid = make_grid(backdrop, "x", "y")
    groups = count_by_group(backdrop, grid)
    extent = (x.min(), x.max(), y.min(), y.max())
    assert_equals_matplotlib(groups["b"], x[1000:], y[1000:], gridsize=40, extent=extent)
    assert np.array_equal(count_afresh(backdrop, [grid], ["a"])[0].hexagons, groups["a"].hexagons)


def test_examples_come_from_the_hexagon(backdrop_of):
    x, y = skewed(5000)
    backdrop = backdrop_of(x, y)
    counts = count(backdrop)
    fullest = np.unravel_index(counts.hexagons.argmax(), counts.hexagons.shape)
    rows = rows_in_hexagon(backdrop, counts.grid, fullest, 5000)
    assert len(rows) == counts.hexagons.max()
    assert set(rows_in_hexagon(backdrop, counts.grid, fullest, 5)) < set(rows)


def test_an_impossible_range_is_refused(backdrop_of):
    with pytest.raises(EracaError, match="positive numbers on a log axis"):
        count(backdrop_of([1, 2], [1, 2]), x_range=(0, 1), x_log=True)


def test_the_kernels_logarithm_equals_numpys():
    values = np.append(10 ** np.random.default_rng(0).uniform(-320, 308, 9999), [1, 5e-324, 0.5])
    values = np.append(values, [0, -1, np.inf, -np.inf, np.nan])
    logs = np.empty_like(values)
    _log10(values, logs)
    np.testing.assert_allclose(logs[:-5], np.log10(values[:-5]), rtol=1e-15, atol=1e-15)
    assert np.isnan(logs[-5:]).all()
