"""Hypothesis strategies."""

import numpy as np
from hypothesis import strategies as st

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)
