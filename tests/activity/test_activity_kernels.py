"""Each compiled kernel against a slow, plain version of itself."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.generators import randoms

from footfall.activity import nearest_example, outlines, pattern_search
from footfall.activity.pattern_search import build_graph
from footfall.activity.patterns import built_in_patterns
from footfall.activity.regimes import regime_costs, untrained_regimes
from footfall.activity.viterbi import viterbi
from footfall.video.synthetic.stage import SCENE

TERMS = pattern_search.CostTerms(6.0, 1.8, 0.08, 0.2, 10.0, 0.4)


@given(randoms)
def test_state_costs_away_from_the_ends(random):
    graph = build_graph(built_in_patterns(SCENE))
    fits, depth, seen = random.uniform(0, 9, (12, 5)), random.normal(0, 0.3, (12, 2)), random.random(12) < 0.8
    misfit = (
        np.where(graph.regimes, (fits - fits.min(1, keepdims=True))[:, None], np.inf).min(2).clip(0, TERMS.max_misfit)
    )
    astray = (-graph.places * depth[:, None]).clip(0)
    tie_breaks = pattern_search.TIE_BREAK * (astray / TERMS.boundary_margin).clip(0, 1)
    tie_breaks[:, graph.regimes[:, -1], 0] = 0
    wrong = TERMS.wrong_place_cost * ((astray - TERMS.boundary_margin) / TERMS.boundary_ramp).clip(0, 1) + tie_breaks
    expected = (misfit + wrong.sum(2)) * seen[:, None]
    np.testing.assert_allclose(pattern_search.state_costs(fits, depth, seen, 0.0, graph, TERMS)[1:-1], expected[1:-1])


@given(randoms)
def test_fit_chains_cuts_the_viterbi_path_into_its_patterns(random):
    regimes = untrained_regimes()
    graph = build_graph(built_in_patterns(SCENE))
    velocity = regimes.means[random.integers(5, size=6).repeat(12)] + random.normal(0, 0.02, (72, 2))
    depth, seen, path = random.normal(0, 1, (4, 2)).repeat(18, 0), np.ones(72, bool), np.zeros(72, np.int64)
    costs = pattern_search.state_costs(
        regime_costs(velocity, regimes.means, regimes.covariances, np.zeros(2)), depth, seen, 0.0, graph, TERMS
    )
    viterbi(costs, graph.begin, graph.follow, graph.finish, graph.min_samples, path)
    noise = (np.zeros((1, 2)), np.zeros(1))
    found = pattern_search.fit_chains(
        (velocity, depth, seen), (np.array([0, 72]), *noise), (regimes.means, regimes.covariances), graph, TERMS
    )
    pattern, first, _, stop, margin = np.reshape(found, (-1, 5)).T
    np.testing.assert_array_equal(pattern.repeat((stop - first).astype(int)), graph.pattern[path])
    assert (margin >= -1e-9).all()


@given(randoms)
def test_waypoints(random):
    path = (random.normal(0, 1, (33, 2)) * random.choice([0.02, 1], (33, 1))).cumsum(0)
    kept = [path[0]]
    for point in path[1:-1]:
        if np.hypot(*(point - kept[-1])) > outlines.MIN_MOVE * np.hypot(*np.ptp(path, axis=0)):
            kept.append(point)
    kept = np.array([*kept, path[-1]])
    along = np.append(0, np.hypot(*np.diff(kept, axis=0).T).cumsum())
    expected = [np.interp(np.linspace(0, along[-1], outlines.WAYPOINTS), along, axis) for axis in kept.T]
    np.testing.assert_allclose(outlines.waypoints(path[None])[0].T, expected, atol=1e-9)


@given(randoms, st.integers(0, 6))
def test_dtw(random, reach):
    first, second = random.random((2, 2, 5, 2))

    def cost(a, b, i, j):
        if min(i, j) < 0 or abs(i - j) > reach:
            return 0 if i == j == -1 else np.inf
        apart = np.linalg.norm(a[i] - b[j])
        return apart + min(cost(a, b, i - 1, j - 1) + apart, cost(a, b, i - 1, j), cost(a, b, i, j - 1))

    np.testing.assert_allclose(
        nearest_example.dtw(first, second, reach), [[cost(a, b, 4, 4) / 10 for b in second] for a in first]
    )


@given(randoms)
def test_lane_distances(random):
    route, headings, their_headings = random.uniform([-3, -2], [8, 2], (6, 2)), *random.random((2, 3, 2))
    example = np.column_stack([np.arange(6.0), np.zeros(6)])
    aside = np.hypot(route[:, 1], nearest_example.OVERRUN * (route[:, 0] - route[:, 0].clip(0, 5))).mean()
    there = their_headings[(np.floor(route[:, 0]).astype(int) - 1).clip(0, 2)]
    astray = np.linalg.norm(headings[(np.arange(6) - 1).clip(0, 2)] - there, axis=1).mean()
    np.testing.assert_allclose(
        np.ravel(nearest_example.lane_distances(route[None], headings[None], example[None], their_headings[None])),
        [aside, astray],
    )
