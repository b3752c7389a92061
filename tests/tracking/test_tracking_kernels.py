"""Each compiled kernel against a slow, plain version of itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.generators import randoms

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
