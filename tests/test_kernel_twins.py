"""Each compiled kernel against a slow, plain version of itself."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall.activity import chain, likeness
from footfall.activity.graph import build_graph
from footfall.activity.patterns import built_in_patterns
from footfall.counts import groups
from footfall.linking import links, states
from footfall.motion import outlines, samples
from footfall.motion.pace import spell_speeds
from footfall.regimes.model import regime_costs, untrained_regimes
from footfall.regimes.search import cheapest_path
from footfall.scene.geometry import area_depth, line_depth
from footfall.synthetic.stage import SCENE
from footfall.tracking.hindsight import running_median
from footfall.video import shaping

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(randoms, st.integers(3, 40))
def test_running_median(random, count):
    values, expected = random.random(count), []
    for centre in np.arange(count).clip(1, count - 2):
        side = min(4, centre, count - 1 - centre)
        expected.append(np.median(values[centre - side : centre + side + 1]))
    np.testing.assert_array_equal(running_median(np.arange(count) / 10, values, 0.45), expected)


@given(randoms, st.integers(2, 30), st.integers(2, 12))
def test_cell_means(random, count, cells):
    time, values = np.cumsum(random.choice([0.1, 0.5, 4], count)), random.random((count, 1))
    grid, seen = np.empty(cells), np.empty(cells, bool)
    means = samples.cell_means(time, values, grid, seen)[:, 0]
    np.testing.assert_allclose(grid, np.linspace(time[0], time[-1], cells))
    fine = grid[1:-1, None] + (grid[1] - grid[0]) * (np.arange(2000) + 0.5 - 1000) / 2000
    expected = np.interp(fine, time, values[:, 0]).mean(1)
    np.testing.assert_allclose(means, [values[0, 0], *expected, values[-1, 0]], atol=2e-3)
    assert seen[1:-1][(np.diff(time)[np.searchsorted(time, fine) - 1] < samples.BRIDGED_S).any(1)].all()


@given(randoms, st.integers(2, 15))
def test_fit_lines(random, count):
    grid, values = np.arange(count) * samples.STEP_S, random.random((count, 2))
    level, slope = np.empty_like(values), np.empty_like(values)
    samples.fit_lines(grid, values, level, slope)
    for i, lag in enumerate(grid - grid[:, None]):
        weights = np.exp(-0.5 * (lag / samples.SMOOTHING_S) ** 2) * (abs(lag) < 3 * samples.SMOOTHING_S)
        np.testing.assert_allclose([slope[i], level[i]], np.polyfit(lag, values, 1, w=np.sqrt(weights)), atol=1e-9)


def test_stray_is_the_deviation_of_the_jitter_whatever_the_walk():
    time, jitter = np.arange(300) / 10, np.random.default_rng(0).normal(0, 2, (200, 300, 2))
    found = [samples.stray(time, time[:, None] * [50, 20] + one) for one in jitter]
    assert np.mean(found) == pytest.approx(jitter.std(), rel=0.02)


@given(randoms, st.integers(3, 8))
def test_area_depth(random, corners):
    polygon, points = random.integers(0, 100, (corners, 2)).astype(np.float32), random.uniform(-20, 120, (30, 2))
    edges = np.hstack([polygon, np.roll(polygon, -1, 0)]).astype(float)
    edges = edges[(edges[:, :2] != edges[:, 2:]).any(1)]
    expected = [cv2.pointPolygonTest(polygon, point, True) for point in points]
    np.testing.assert_allclose(area_depth(points, edges, np.ones(len(edges), bool)), expected, atol=1e-3)


@given(randoms, st.integers(1, 25))
def test_line_depth(random, count):
    x, y = (path := random.normal([5, 0], 5, (count, 2))).T
    crossed_at = x[:-1] - y[:-1] * np.diff(x) / np.diff(y)
    through = 1 + np.flatnonzero((y[:-1] * y[1:] < 0) & (crossed_at >= 0) & (crossed_at <= 10))
    sheltered = np.mean((y > 0) & (x >= 0) & (x <= 10)) >= 0.9
    sign = np.full(count, -np.sign(y[through[0]]) if len(through) else 1 if sheltered else -1)
    for step in through:
        sign[step:] = np.sign(y[step])
    depth, _ = line_depth(path, np.array([0, count]), np.array([[0.0, 0, 10, 0]]))
    np.testing.assert_allclose(depth, sign * np.hypot(x - x.clip(0, 10), y))


@given(randoms, st.booleans())
def test_end_states(random, tail):
    time, points = np.arange(30) * 0.15, random.random((30, 2))
    state = links.end_states(time, points, np.array([0]), np.array([30]), np.zeros(1), np.ones(1), 0.1, tail)[0]
    lag = time - time[-1 if tail else 0]
    velocity, place = np.polyfit(lag[abs(lag) <= links.END_S], points[abs(lag) <= links.END_S], 1)
    np.testing.assert_allclose(state[links.X : links.VY + 1], [*place, *velocity], atol=1e-4)


@given(randoms)
def test_link_cost_of_walkers_is_two_student_densities(random):
    gap, (v0, v1), place = random.uniform(0.1, 3), random.uniform(0.5, 1, (2, 2)), random.normal(0, 1, 2)
    tail, head = np.array([0, 0, 0, *v0, 0.01, 0.02, 1]), np.array([gap, *place, *v1, 0.01, 0.02, 1])
    drift = gap * (links.STANDING_DRIFT + links.WALKING_DRIFT * max(v0 @ v0, v1 @ v1))

    def student(miss, variance):
        return -np.log((1 + miss @ miss / (links.TAIL * variance)) ** (-links.TAIL / 2 - 1) / (2 * np.pi * variance))

    expected = student(place - gap * (v0 + v1) / 2, 0.02 + gap**2 * (0.01 + drift / 12)) + student(
        v1 - v0, 0.04 + drift
    )
    assert links.link_cost(tail, head) == pytest.approx(expected + links.GAP_COST * gap)


@given(randoms)
def test_link_costs(random):
    tails, heads = random.uniform(0.1, 2, (2, 5, 8))
    assert states.link_costs(tails, heads).tolist() == pytest.approx(list(map(links.link_cost, tails, heads)))


@given(randoms)
def test_state_costs_away_from_the_ends(random):
    graph = build_graph(built_in_patterns(SCENE))
    fits, depth, seen = random.uniform(0, 9, (12, 5)), random.normal(0, 0.3, (12, 2)), random.random(12) < 0.8
    misfit = (
        np.where(graph.regimes, (fits - fits.min(1, keepdims=True))[:, None], np.inf).min(2).clip(0, chain.WORST_MISFIT)
    )
    astray = (-graph.places * depth[:, None]).clip(0)
    tie_breaks = chain.TIE_BREAK * (astray / chain.THRESHOLD).clip(0, 1)
    tie_breaks[:, graph.regimes[:, -1], 0] = 0
    wrong = chain.WRONG_PLACE * ((astray - chain.THRESHOLD) / chain.RAMP).clip(0, 1) + tie_breaks
    expected = (misfit + wrong.sum(2)) * seen[:, None]
    np.testing.assert_allclose(chain.state_costs(fits, depth, seen, 0.0, graph)[1:-1], expected[1:-1])


@given(randoms)
def test_fit_chains_cuts_the_cheapest_path_into_its_patterns(random):
    regimes = untrained_regimes()
    graph = build_graph(built_in_patterns(SCENE))
    velocity = regimes.means[random.integers(5, size=6).repeat(12)] + random.normal(0, 0.02, (72, 2))
    depth, seen, path = random.normal(0, 1, (4, 2)).repeat(18, 0), np.ones(72, bool), np.zeros(72, np.int64)
    costs = chain.state_costs(
        regime_costs(velocity, regimes.means, regimes.covariances, np.zeros(2)), depth, seen, 0.0, graph
    )
    cheapest_path(costs, graph.begin, graph.follow, graph.finish, graph.least, path)
    noise = (np.zeros((1, 2)), np.zeros(1))
    found = chain.fit_chains(
        velocity, depth, seen, np.array([0, 72]), *noise, regimes.means, regimes.covariances, graph
    )
    _, pattern, first, _, stop, margin = np.reshape(found, (-1, 6)).T
    np.testing.assert_array_equal(pattern.repeat((stop - first).astype(int)), graph.pattern[path])
    assert (margin >= -1e-9).all()


@given(randoms)
def test_spell_speeds(random):
    speed, points = random.random(12), random.random((12, 2))
    own, ground = spell_speeds(speed, points, np.array([0, 5, 12]))
    for spell, rows in enumerate((slice(0, 5), slice(5, 12))):
        assert own[spell] == pytest.approx(np.average(speed[rows], weights=speed[rows] ** 2))
        assert ground[spell] == pytest.approx([np.hypot(*np.ptp(points[rows], axis=0)), speed[rows].sum()])


@given(randoms)
def test_waypoints(random):
    path = (random.normal(0, 1, (33, 2)) * random.choice([0.02, 1], (33, 1))).cumsum(0)
    kept = [path[0]]
    for point in path[1:-1]:
        kept += [point] * bool(np.hypot(*(point - kept[-1])) > outlines.DITHER * np.hypot(*np.ptp(path, axis=0)))
    kept = np.array([*kept, path[-1]])
    along = np.append(0, np.hypot(*np.diff(kept, axis=0).T).cumsum())
    expected = [np.interp(np.linspace(0, along[-1], outlines.WAYPOINTS), along, axis) for axis in kept.T]
    np.testing.assert_allclose(outlines.waypoints(path[None])[0].T, expected, atol=1e-9)


@given(randoms, st.integers(0, 6))
def test_warped(random, reach):
    first, second = random.random((2, 2, 5, 2))

    def cost(a, b, i, j):
        if min(i, j) < 0 or abs(i - j) > reach:
            return 0 if i == j == -1 else np.inf
        apart = np.linalg.norm(a[i] - b[j])
        return apart + min(cost(a, b, i - 1, j - 1) + apart, cost(a, b, i - 1, j), cost(a, b, i, j - 1))

    np.testing.assert_allclose(
        likeness.warped(first, second, reach), [[cost(a, b, 4, 4) / 10 for b in second] for a in first]
    )


@given(randoms)
def test_beside(random):
    route, headings, their_headings = random.uniform([-3, -2], [8, 2], (6, 2)), *random.random((2, 3, 2))
    example = np.column_stack([np.arange(6.0), np.zeros(6)])
    aside = np.hypot(route[:, 1], likeness.OVERRUN * (route[:, 0] - route[:, 0].clip(0, 5))).mean()
    there = their_headings[(np.floor(route[:, 0]).astype(int) - 1).clip(0, 2)]
    astray = np.linalg.norm(headings[(np.arange(6) - 1).clip(0, 2)] - there, axis=1).mean()
    np.testing.assert_allclose(
        np.ravel(likeness.beside(route[None], headings[None], example[None], their_headings[None])), [aside, astray]
    )


@given(randoms)
def test_pairs_in_step(random):
    table = np.column_stack(
        [random.integers(0, 3, 40), random.random((40, 2)) * 3, random.random((40, 2)) / 2, np.ones((40, 2))]
    )
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    expected = [
        [a, b]
        for a in range(40)
        for b in range(a + 1, 40)
        if table[a, 0] == table[b, 0]
        and np.hypot(*(table[a] - table[b])[1:3]) < groups.AROUND
        and np.hypot(*(table[a] - table[b])[3:5]) < groups.IN_STEP
    ]
    assert np.reshape(groups.pairs_in_step(table), (-1, 2)).tolist() == expected


@given(randoms)
def test_quartered(random):
    plane = random.integers(0, 256, (14, 32), np.uint8)[:, :22]
    expected = np.floor(plane[:12, :20].reshape(3, 4, 5, 4).mean(axis=(1, 3)) + 0.5)
    np.testing.assert_array_equal(shaping.shrunk(plane, 4), expected)
