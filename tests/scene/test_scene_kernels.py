"""Each compiled kernel against a slow, plain version of itself."""

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.generators import randoms

from footfall.scene.geometry import area_depth, line_depth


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
