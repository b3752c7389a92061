"""Blurring leaves no detail in the boxes, and changes nothing away from them."""

import numpy as np
from hypothesis import given
from support.generators import randoms

from footfall.video.privacy import CELLS, MARGIN, obscure


@given(randoms)
def test_each_box_loses_its_detail_and_the_rest_is_untouched(random):
    height, width = random.integers(90, 200, 2)
    picture, lengths = random.integers(0, 256, (height, width, 3), np.uint8), random.uniform(40, 120, 3)
    near = random.uniform(-40, (width + 30, height + 30), (3, 2))
    boxes, blurred = np.hstack([near, near + lengths[:, None] * (0.4, 1)]), picture.copy()
    obscure(blurred, boxes, lengths)
    untouched = np.ones((height, width), bool)
    for box, length in zip(boxes, lengths, strict=True):
        left, top, right, bottom = box.clip(0).astype(int)
        if min((inside := blurred[top:bottom, left:right].astype(int)).shape[:2]) > 4:
            # Noise changes by 85 levels from pixel to pixel. Means of n×n pixels, n apart, change by 85 / n².
            assert np.abs(np.diff(inside, axis=0)).mean() < 3 * 85 / (length / CELLS) ** 2 + 3
        left, top, right, bottom = (box + (MARGIN * length + 2) * np.array([-1, -1, 1, 1])).clip(0).astype(int)
        untouched[top:bottom, left:right] = False
    np.testing.assert_array_equal(blurred[untouched], picture[untouched])
