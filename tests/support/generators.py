"""Hypothesis strategies."""

import numpy as np
from hypothesis import strategies as st

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def random_boxes(random, count, side=60):
    near = random.uniform(-5, 0.6 * side, (count, 2))
    return np.hstack([near, near + random.uniform(5, 0.6 * side, (count, 2))])
