"""The dynamic programme against the paper's exhaustive search, and the other naive twins of the regime kernels."""

import math
from itertools import combinations, groupby, pairwise, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import footfall
from footfall.activity.regimes import Regimes, regime_costs, untrained_regimes
from footfall.activity.segmentation import segment_steps
from footfall.activity.viterbi import viterbi

seeds = st.integers(0, 2**32 - 1)


def random_regimes(random, count):
    roots = random.normal(0, 0.4, (count, 2, 2))
    covariances = roots @ roots.transpose(0, 2, 1) + 0.02 * np.eye(2)
    return Regimes(tuple(map(str, range(count))), random.normal(0, 1.5, (count, 2)), covariances)


def surprise(step, mean, covariance):
    offset = step - mean
    return 0.5 * (offset @ np.linalg.solve(covariance, offset) + np.log(np.linalg.det(2 * np.pi * covariance)))


def exhaustive(steps, regimes, most, least):
    """Equations 6 to 9: every choice of switch times, the likeliest regime for each segment, then the MDL penalty."""
    n, c = len(steps), len(regimes.names)
    costs = np.array(
        [[surprise(step, *r) for r in zip(regimes.means, regimes.covariances, strict=True)] for step in steps]
    )
    best = (math.inf, None)
    for count in range(1, most + 1):
        for switches in combinations(range(1, n), count - 1):
            parts = [costs[a:b] for a, b in pairwise([0, *switches, n])]
            if min(map(len, parts)) >= min(least, n):
                length = sum(part.sum(0).min() for part in parts) + count * math.log(c) + (count - 1) * math.log(n)
                best = min(best, (length, [part.sum(0).argmin() for part in parts for _ in part]))
    return best


@given(seeds, st.integers(1, 10), st.integers(2, 5), st.sampled_from([1, 2, 3, None]), st.integers(1, 3))
def test_segmentation_equals_the_exhaustive_search(seed, n, count, most, least):
    random = np.random.default_rng(seed)
    regimes = random_regimes(random, count)
    steps = regimes.means[np.repeat(random.integers(count, size=n), random.integers(1, 4, n))[:n]]
    steps = steps + random.normal(0, 0.4, steps.shape)
    path, length = segment_steps(steps, regimes, most, least)
    expected_length, expected_path = exhaustive(steps, regimes, most or n, least)
    assert length == pytest.approx(expected_length)
    assert path.tolist() == expected_path


@given(seeds)
def test_regime_costs_are_gaussian(seed):
    random = np.random.default_rng(seed)
    regimes, steps, noise = random_regimes(random, 3), random.normal(0, 2, (4, 2)), random.random(2)
    widened = regimes.covariances + np.diag(noise**2)
    expected = [[surprise(step, *regime) for regime in zip(regimes.means, widened, strict=True)] for step in steps]
    np.testing.assert_allclose(regime_costs(steps, regimes.means, regimes.covariances, noise), expected)


@given(seeds, st.integers(1, 6))
def test_the_search_equals_trying_every_path(seed, n):
    random = np.random.default_rng(seed)
    costs, least = random.random((n, 3)) * 3, random.integers(1, 4, 3)
    begin, follow, finish = (np.where(random.random(s) < 0.25, np.inf, random.random(s)) for s in (3, (3, 3), 3))

    def cost_of(path):
        runs = [(state, len(list(run))) for state, run in groupby(path)]
        if any(length < least[state] for state, length in runs):
            return np.inf
        switches = sum(follow[a, b] for (a, _), (b, _) in pairwise(runs))
        return costs[range(n), path].sum() + begin[path[0]] + switches + finish[path[-1]]

    path = np.zeros(n, np.int64)
    found = viterbi(costs, begin, follow, finish, least, path)
    assert found == pytest.approx(min(cost_of(list(one)) for one in product(range(3), repeat=n)))
    assert found == np.inf or cost_of(path) == pytest.approx(found)


def test_the_untrained_regimes_name_the_pictures_directions():
    regimes = untrained_regimes()
    path, _ = segment_steps(np.repeat([(1, 0), (0, -1), (0, 0), (-1, 0), (0, 1)], 6, axis=0), regimes)
    assert [regimes.names[k] for k, _ in groupby(path)] == ["right", "up", "stopped", "left", "down"]


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("unit", [1, 0.01])
def test_segment_returns_switch_times_and_speeds_under_each_tracks_own_id(frame, unit):
    time = np.arange(0, 12.01, 0.04)
    x, y = np.interp(time, [0, 4, 8], [0, 200, 200]), np.interp(time, [8, 12], [200, 0])
    table = footfall.segment(frame({"track_id": [7] * len(time), "time": time, "x": x * unit, "y": y * unit}))
    assert table.select("person_id", "regime").rows() == [(7, "right"), (7, "stopped"), (7, "up")]
    assert table["start"].to_list() == pytest.approx([0, 4, 8], abs=0.35)
    assert table["end"].to_list() == [*table["start"][1:], 12]
    assert (table["speed"] / unit).to_list() == pytest.approx([50, 0, 50], abs=4)
