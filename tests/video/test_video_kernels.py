"""Each compiled kernel against a slow, plain version of itself."""

import numpy as np
from hypothesis import given
from support.generators import randoms

from footfall.video import converter


@given(randoms)
def test_quartered(random):
    plane = random.integers(0, 256, (14, 32), np.uint8)[:, :22]
    expected = np.floor(plane[:12, :20].reshape(3, 4, 5, 4).mean(axis=(1, 3)) + 0.5)
    np.testing.assert_array_equal(converter.shrunk(plane, 4), expected)
