"""Carry particles along the flow, and make a histogram of their steps for each frame."""

import math

import numpy as np

from footfall.action.motion import DIRECTIONS
from footfall.compiled import kernel
from footfall.types import Floats

STRIDE = 2  # pixels between seeds
MIN_STEP = 0.05  # pixels; a shorter step has no direction to speak of


@kernel
def step_histograms(flows: Floats, drifts: Floats, seeds: Floats, sharpest_turn: float, shortest_path: float) -> Floats:
    """For each of a run of flows, the summed lengths of the particles' steps by direction, in pixels.

    Particles start where `seeds` is over a half. The patch itself moves by `drifts`, so a particle's true step is the
    flow plus the drift. A particle ends where it leaves the patch or turns too sharply, and counts for nothing if it
    ends within `shortest_path` of its start.
    """
    count, _, height, width = flows.shape
    histograms, steps = np.zeros((count, DIRECTIONS), np.float32), np.empty((count, 2))
    for seed_y in range(0, height, STRIDE):
        for seed_x in range(0, width, STRIDE):
            if seeds[seed_y, seed_x] <= 0.5:
                continue
            x, y, taken = float(seed_x), float(seed_y), 0
            gone_x = gone_y = 0.0
            while taken < count and 0 <= round(x) < width and 0 <= round(y) < height:
                u, v = flows[taken, 0, round(y), round(x)], flows[taken, 1, round(y), round(x)]
                across, down = u + drifts[taken, 0], v + drifts[taken, 1]
                length, angle = math.sqrt(across * across + down * down), math.atan2(down, across)
                if taken and min(length, steps[taken - 1, 0]) > MIN_STEP:
                    turn = abs(angle - steps[taken - 1, 1])
                    if min(turn, math.tau - turn) > sharpest_turn:
                        break
                steps[taken, 0], steps[taken, 1] = length, angle
                x, y, gone_x, gone_y, taken = x + u, y + v, gone_x + across, gone_y + down, taken + 1
            if gone_x * gone_x + gone_y * gone_y >= shortest_path * shortest_path:
                for i in range(taken):
                    histograms[i, round(steps[i, 1] * DIRECTIONS / math.tau) % DIRECTIONS] += steps[i, 0]
    return histograms
