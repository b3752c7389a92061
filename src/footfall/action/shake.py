"""Measure how the camera moved between two patches."""

import numpy as np

from footfall.compiled import kernel
from footfall.types import Floats

BLOCK = 8
ROUNDS = 4
PLAIN = 1.0  # a block whose squared slope, in grey levels a pixel, is well under this says that nothing moved


@kernel
def camera_shift(before: Floats, after: Floats) -> tuple[float, float]:
    """Return how many pixels right and down the scene moved between two patches.

    It is the median Lucas-Kanade shift of the blocks down the two sides, which are mostly background.
    """
    height, width = before.shape
    rows = (height - 2) // BLOCK
    shifts = np.empty((2, 2 * rows))
    for block in range(2 * rows):
        top, left = 2 + block // 2 * BLOCK, width - 2 - BLOCK if block % 2 else 2
        shifts[0, block], shifts[1, block] = _block_shift(before, after, top, left)
    return _median(shifts[0]), _median(shifts[1])


@kernel
def _block_shift(before: Floats, after: Floats, top: int, left: int) -> tuple[float, float]:
    height, width = before.shape
    u = v = 0.0
    for _ in range(ROUNDS):
        xx = yy = 0.25 * PLAIN * BLOCK**2
        xy = xt = yt = 0.0
        whole_u, whole_v = int(np.floor(u)), int(np.floor(v))
        across, down = u - whole_u, v - whole_v
        for y in range(max(top, -whole_v), min(top + BLOCK, height - 1 - max(whole_v, 0))):
            for x in range(max(left, -whole_u), min(left + BLOCK, width - 1 - max(whole_u, 0))):
                to_y, to_x = y + whole_v, x + whole_u
                upper = after[to_y, to_x] + across * (after[to_y, to_x + 1] - after[to_y, to_x])
                lower = after[to_y + 1, to_x] + across * (after[to_y + 1, to_x + 1] - after[to_y + 1, to_x])
                change = upper + down * (lower - upper) - before[y, x]
                dx, dy = (before[y, x + 1] - before[y, x - 1]) / 2, (before[y + 1, x] - before[y - 1, x]) / 2
                xx, xy, yy, xt, yt = xx + dx * dx, xy + dx * dy, yy + dy * dy, xt + dx * change, yt + dy * change
        step_u, step_v = (xy * yt - yy * xt) / (xx * yy - xy * xy), (xy * xt - xx * yt) / (xx * yy - xy * xy)
        u, v = u + step_u, v + step_v
        if abs(step_u) + abs(step_v) < 0.02:
            break
    return u, v


@kernel
def _median(values: Floats) -> float:
    """Return the median, sorting in place by insertion. NumPy's median takes seconds to compile."""
    for i in range(1, len(values)):
        while i and values[i - 1] > values[i]:
            values[i - 1], values[i] = values[i], values[i - 1]
            i -= 1
    return float(values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2
