"""Each compiled kernel against a slow, plain version of itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.generators import randoms

from footfall import samples
from footfall.pace import track_segment_speeds


@given(randoms, st.integers(2, 30), st.integers(2, 12), st.integers(1, 2))
def test_cell_means(random, count, cells, width):
    time, values = np.cumsum(random.choice([0.1, 0.5, 4], count)), random.random((count, width))
    grid, seen = np.empty(cells), np.empty(cells, bool)
    means = samples.cell_means(time, values, grid, seen)
    np.testing.assert_allclose(grid, np.linspace(time[0], time[-1], cells))
    fine = grid[1:-1, None] + (grid[1] - grid[0]) * (np.arange(2000) + 0.5 - 1000) / 2000
    for found, column in zip(means.T, values.T, strict=True):
        np.testing.assert_allclose(found, [column[0], *np.interp(fine, time, column).mean(1), column[-1]], atol=2e-3)
    assert seen[1:-1][(np.diff(time)[np.searchsorted(time, fine) - 1] < samples.BRIDGED_S).any(1)].all()


@given(randoms, st.integers(2, 40), st.integers(1, 2))
def test_fit_lines(random, count, width):
    grid, values = np.arange(count) * samples.STEP_S, random.random((count, width))
    level, slope = np.empty_like(values), np.empty_like(values)
    samples.fit_lines(grid, values, level, slope)
    for i, lag in enumerate(grid - grid[:, None]):
        weights = np.exp(-0.5 * (lag / samples.SMOOTHING_S) ** 2) * (abs(lag) < 3 * samples.SMOOTHING_S)
        np.testing.assert_allclose([slope[i], level[i]], np.polyfit(lag, values, 1, w=np.sqrt(weights)), atol=1e-9)


def test_the_estimate_is_the_deviation_of_the_jitter_whatever_the_walk():
    time, jitter = np.arange(300) / 10, np.random.default_rng(0).normal(0, 2, (200, 300, 2))
    found = [samples.estimate_jitter(time, time[:, None] * [50, 20] + one) for one in jitter]
    assert np.mean(found) == pytest.approx(jitter.std(), rel=0.02)


@given(randoms)
def test_track_segment_speeds(random):
    speed, points = random.random(12), random.random((12, 2))
    own, extent, total = track_segment_speeds(speed, points, np.array([0, 5, 12]))
    for segment, rows in enumerate((slice(0, 5), slice(5, 12))):
        assert own[segment] == pytest.approx(np.average(speed[rows], weights=speed[rows] ** 2))
        assert [extent[segment], total[segment]] == pytest.approx(
            [np.hypot(*np.ptp(points[rows], axis=0)), speed[rows].sum()]
        )
