"""Flow by nearest neighbours in local-jet space (Manzanera): a pixel is its Gaussian derivatives at several scales."""

import cv2
import numpy as np

from footfall.action.flow.pyramid import coarse_to_fine
from footfall.compiled import kernel
from footfall.types import Floats

SCALES = (0.8, 1.6, 3.2)
ORDERS = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
RADIUS = 2  # pixels searched round the coarser scale's answer
INERTIA = 0.5  # the cost of a squared pixel of change, which settles ties in flat areas


def jet_flow(first: Floats, second: Floats) -> Floats:
    """Return the flow from one greyscale picture to the next, as (2, height, width) in pixels."""
    return coarse_to_fine(first, second, lambda a, b, flow: nearest_jets(local_jets(a), local_jets(b), flow), 0.6, 5)


def local_jets(picture: Floats) -> Floats:
    """Return each pixel's jet, as (height, width, features). Order n is scaled by the scale to the n, to compare."""
    features = []
    for scale in SCALES:
        smooth = cv2.GaussianBlur(picture, (0, 0), scale)
        for across, down in ORDERS:
            taps = cv2.getDerivKernels(across, down, 3, normalize=True) if across + down else None
            gain = (2 * scale) ** (across + down)
            features.append(gain * cv2.sepFilter2D(smooth, -1, *taps) if taps else smooth / len(SCALES))
    return np.stack(features, axis=-1, dtype=np.float32)


@kernel
def nearest_jets(first: Floats, second: Floats, flow: Floats) -> Floats:
    """Move each pixel's flow to the nearest jet within reach, then to the vertex of a parabola through the costs."""
    height, width, features = first.shape
    better = np.empty((2, height, width), np.float32)
    side = 2 * RADIUS + 1
    costs = np.empty((side, side))
    for y in range(height):
        for x in range(width):
            u, v = round(flow[0, y, x]) - RADIUS, round(flow[1, y, x]) - RADIUS
            best_row = best_column = 0
            for row in range(side):
                for column in range(side):
                    to_y, to_x = min(max(y + v + row, 0), height - 1), min(max(x + u + column, 0), width - 1)
                    cost = INERTIA * ((u + column - flow[0, y, x]) ** 2 + (v + row - flow[1, y, x]) ** 2)
                    for i in range(features):
                        cost += (first[y, x, i] - second[to_y, to_x, i]) ** 2
                    costs[row, column] = cost
                    if cost < costs[best_row, best_column]:
                        best_row, best_column = row, column
            better[0, y, x] = u + _vertex(costs[best_row], best_column)
            better[1, y, x] = v + _vertex(costs[:, best_column], best_row)
    return better


@kernel
def _vertex(costs: Floats, best: int) -> float:
    if best == 0 or best == len(costs) - 1:
        return float(best)
    before, at, after = costs[best - 1], costs[best], costs[best + 1]
    return float(best + (before - after) / (2 * (before + after - 2 * at) + 1e-9))
