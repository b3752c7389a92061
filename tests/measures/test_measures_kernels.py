"""Each compiled kernel against a slow, plain version of itself."""

import numpy as np
from hypothesis import given
from support.generators import randoms

from footfall.measures import groups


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
