"""Each compiled kernel against a slow, plain version of itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.generators import random_boxes, randoms

from footfall.boxes import body_lengths, centres
from footfall.tracking import flow
from footfall.tracking import match_costs as costs
from footfall.tracking import motion_model as model
from footfall.tracking.postprocess import running_median


@given(randoms, st.integers(3, 40))
def test_running_median(random, count):
    values, expected = random.random(count), []
    for centre in np.arange(count).clip(1, count - 2):
        side = min(4, centre, count - 1 - centre)
        expected.append(np.median(values[centre - side : centre + side + 1]))
    np.testing.assert_array_equal(running_median(np.arange(count) / 10, values, 0.45), expected)


@given(randoms, st.booleans())
def test_end_states(random, tail):
    time, points = np.arange(30) * 0.15, random.random((30, 2))
    state = model.end_states(time, points, np.array([0]), np.array([30]), np.zeros(1), np.ones(1), 0.1, tail)[0]
    lag = time - time[-1 if tail else 0]
    velocity, place = np.polyfit(lag[abs(lag) <= model.END_S], points[abs(lag) <= model.END_S], 1)
    np.testing.assert_allclose(state[model.X : model.VY + 1], [*place, *velocity], atol=1e-4)


@given(randoms)
def test_link_cost_of_walkers_is_two_student_densities(random):
    gap, (v0, v1), place = random.uniform(0.1, 3), random.uniform(0.5, 1, (2, 2)), random.normal(0, 1, 2)
    tail, head = np.array([0, 0, 0, *v0, 0.01, 0.02, 1]), np.array([gap, *place, *v1, 0.01, 0.02, 1])
    drift = gap * (model.STANDING_DRIFT + model.WALKING_DRIFT * max(v0 @ v0, v1 @ v1))

    def student(miss, variance):
        return -np.log(
            (1 + miss @ miss / (model.STUDENT_DF * variance)) ** (-model.STUDENT_DF / 2 - 1) / (2 * np.pi * variance)
        )

    expected = student(place - gap * (v0 + v1) / 2, 0.02 + gap**2 * (0.01 + drift / 12)) + student(
        v1 - v0, 0.04 + drift
    )
    assert model.link_cost(tail, head) == pytest.approx(expected + model.GAP_COST * gap)


@given(randoms)
def test_link_costs(random):
    tails, heads = random.uniform(0.1, 2, (2, 5, 8))
    assert model.link_costs(tails, heads).tolist() == pytest.approx(
        list(map(model.link_cost, tails, heads, strict=True))
    )


@given(randoms)
def test_candidate_links(random):
    heads, tails = random.uniform(0.1, 1, (2, 12, 8))
    heads[:, model.TIME] = random.uniform(0, 20, 12)
    tails[:, model.TIME] = heads[:, model.TIME] + random.uniform(0, 3, 12)
    expected = set()
    for earlier, later in np.ndindex(12, 12):
        tail, head = tails[earlier], heads[later]
        in_order = heads[earlier, model.TIME] < head[model.TIME] and tail[model.TIME] < tails[later, model.TIME]
        if in_order and -0.3 <= head[model.TIME] - tail[model.TIME] <= 10 and model.link_cost(tail, head) < 9:
            expected.add((earlier, later))
    assert {link[1:] for link in model.candidate_links(heads, tails, 0.3, 100.0, 9.0)} == expected
    heads[:, model.X] += 1000
    assert model.candidate_links(heads, tails, 0.3, 0.3, np.inf) == []


@given(randoms)
def test_the_costs_of_matching(random):
    expected, boxes, variances = random_boxes(random, 4), random_boxes(random, 5), random.uniform(0.01, 0.1, 4)
    sides, their_sides = expected[:, None, 2:] - expected[:, None, :2], boxes[:, 2:] - boxes[:, :2]
    misses = np.abs(centres(expected)[:, None] - centres(boxes)) - costs.EDGE_FIT * np.abs(sides - their_sides)
    of_place = (misses.clip(0) ** 2).sum(-1) / (variances * body_lengths(expected) ** 2)[:, None]
    of_size = ((np.log(their_sides / sides) / (0.5, 0.25)) ** 2).sum(-1)
    np.testing.assert_allclose(costs.box_costs(expected, variances, boxes, 0.25), (of_place + of_size) / 2)
    np.testing.assert_allclose(costs.squared_distances(expected, boxes), ((expected[:, None] - boxes) ** 2).sum(-1))


@given(randoms)
def test_visible_points(random):
    (box,), others = random_boxes(random, 1), random_boxes(random, 3)
    points, in_front = box[:2] + flow.GRID * (box[2:] - box[:2]), others[others[:, 3] > 1.02 * box[3] - 0.02 * box[1]]
    hidden = ((points[:, None] > in_front[:, :2]) & (points[:, None] < in_front[:, 2:])).all(axis=2).any(axis=1)
    inside = ((points >= 0) & (points < (45, 40))).all(axis=1)
    np.testing.assert_allclose(flow.visible_points(box, others, 45, 40), points[inside & ~hidden])


@given(randoms, st.sampled_from([0.1, 0.3, 2.0]), st.sampled_from([0.5, 2.0]))
def test_agreed_step(random, speed, error):
    points, change = random.uniform(0, 20, (25, 2)), random.integers(0, 256, (20, 20), np.uint8)
    there, back = points + random.normal(0, speed, (25, 2)), points + random.normal(0, error, (25, 2))
    found, steps = (random.random((25, 1)) < 0.8).astype(np.uint8), there - points
    reliable = (found[:, 0] > 0) & (np.hypot(*(back - points).T) < flow.ROUND_TRIP)
    moving, changed = np.hypot(*steps.T) >= flow.MIN_STEP, change.T[*points.astype(int).T] >= flow.MIN_CHANGE
    enough = [steps[reliable & kind] for kind in (moving, changed) if (reliable & kind).sum() >= flow.MIN_POINTS]
    expected = np.median(enough[0], axis=0) if enough else [np.nan, np.nan]
    np.testing.assert_allclose(flow.agreed_step(points, there, back, found, points, change), expected)
