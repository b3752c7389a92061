"""Each compiled kernel against a slow, plain version of itself."""

import numpy as np
from hypothesis import given
from support.generators import randoms

from footfall.measures import groups


@given(randoms)
def test_pairs_in_step(random):
    tick, points, velocity = random.integers(0, 3, 40), random.random((40, 2)) * 3, random.random((40, 2)) / 2
    order = np.lexsort((points[:, 0], tick))
    tick, points = tick[order].astype(float), points[order]
    expected = [
        [a, b]
        for a in range(40)
        for b in range(a + 1, 40)
        if tick[a] == tick[b]
        and np.hypot(*(points[a] - points[b])) < 1.9
        and np.hypot(*(velocity[a] - velocity[b])) < 0.4
    ]
    found = groups.pairs_in_step(tick, points, velocity, np.ones((40, 2)), 1.9, 0.4)
    assert np.reshape(found, (-1, 2)).tolist() == expected
