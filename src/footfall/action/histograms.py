"""Compiled histograms of one patch: flow, motion boundaries and edges on a grid, and the steps of particles."""

import math
from typing import Any

import numpy as np

from footfall.action import motion
from footfall.action.motion import COLUMNS, DIRECTIONS, ENERGY, PLANES, ROWS
from footfall.compiled import kernel
from footfall.types import Floats

_FLOW, _ACROSS, _DOWN = motion.FLOW.start, motion.ACROSS_BOUNDARIES.start, motion.DOWN_BOUNDARIES.start
_EDGES, _MOVING_EDGES = motion.EDGES.start, motion.MOVING_EDGES.start
FAINT_EDGE = 2.0  # grey levels a pixel; stronger edges count by their square root, so that clothes matter less
f: Any = np.float32

STRIDE = 2  # pixels between seeds
MIN_STEP = 0.05  # pixels; a shorter step has no direction to speak of


@kernel
def cell_histograms(patch: Floats, flow: Floats, foreground: Floats, trunk: Floats) -> Floats:
    """Return the histograms of one patch, as (ROWS, COLUMNS, PLANES).

    `flow` is (2, height, width). `foreground` weighs each pixel from 0 to 1. `trunk` is the flow along x and y that the
    limbs' is measured against.
    """
    height, width = patch.shape
    cells = np.zeros((ROWS, COLUMNS, PLANES), np.float32)
    slopes = np.empty((3, 2, width), np.float32)
    cell_of = np.empty(width, np.uint64)
    for x in range(width):
        cell_of[x] = x * COLUMNS // width
    for y in range(1, height - 1):
        _sobel_row(patch, y, slopes[0])
        _sobel_row(flow[0], y, slopes[1])
        _sobel_row(flow[1], y, slopes[2])
        row = cells[y * ROWS // height]
        for x in range(1, width - 1):
            cell, weight, across, down = cell_of[x], foreground[y, x], slopes[0, 0, x], slopes[0, 1, x]
            if weight == 0 and across == 0 and down == 0:
                continue
            damping = f(1) / np.sqrt(np.sqrt(across * across + down * down) + f(FAINT_EDGE))
            axis, on_axis, diagonal, on_diagonal = _split(damping * across, damping * down)
            row[cell, _EDGES + (axis & 3)] += on_axis
            row[cell, _EDGES + (diagonal & 3)] += on_diagonal
            if weight == 0:
                continue
            u, v = flow[0, y, x], flow[1, y, x]
            energy = weight * np.sqrt(u * u + v * v)
            row[cell, ENERGY] += energy
            row[cell, _MOVING_EDGES + (axis & 3)] += energy * on_axis
            row[cell, _MOVING_EDGES + (diagonal & 3)] += energy * on_diagonal
            for first, across, down in (
                (_FLOW, u - trunk[0], v - trunk[1]),
                (_ACROSS, slopes[1, 0, x], slopes[1, 1, x]),
                (_DOWN, slopes[2, 0, x], slopes[2, 1, x]),
            ):
                axis, on_axis, diagonal, on_diagonal = _split(weight * across, weight * down)
                row[cell, first + axis] += on_axis
                row[cell, first + diagonal] += on_diagonal
    return cells


@kernel
def _sobel_row(picture: Floats, y: int, slopes: Floats) -> None:
    above, here, below = picture[y - 1], picture[y], picture[y + 1]
    for x in range(len(here) - 2):
        falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
        slopes[0, x + 1] = (falling + rising) * f(1 / 8) + (here[x + 2] - here[x]) * f(1 / 4)
        slopes[1, x + 1] = (falling - rising) * f(1 / 8) + (below[x + 1] - above[x + 1]) * f(1 / 4)


@kernel
def _split(across: float, down: float) -> tuple[int, float, int, float]:
    """Split a vector between the nearest axis and the nearest diagonal, which needs no arctangent.

    Returns the axis's bin and amount, then the diagonal's.
    """
    wide, high = abs(across), abs(down)
    axis = (0 if across > 0 else 4) if wide > high else (2 if down > 0 else 6)
    diagonal = (1 if across > 0 else 3) if down > 0 else (7 if across > 0 else 5)
    return axis, abs(wide - high), diagonal, f(2**0.5) * min(wide, high)


@kernel
def step_histograms(flows: Floats, drifts: Floats, seeds: Floats, sharpest_turn: float, shortest_path: float) -> Floats:
    """Return the summed lengths of the particles' steps by direction, in pixels, as (flows, DIRECTIONS).

    Particles start where `seeds` is over a half. The patch itself moves by `drifts`, so a particle's true step is the
    flow plus the drift. A particle ends where it leaves the patch or turns too sharply, and counts for nothing if it
    ends within `shortest_path` of its start.
    """
    count, _, height, width = flows.shape
    histograms, lengths, angles = np.zeros((count, DIRECTIONS), np.float32), np.empty(count), np.empty(count)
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
                if taken and min(length, lengths[taken - 1]) > MIN_STEP:
                    turn = abs(angle - angles[taken - 1])
                    if min(turn, math.tau - turn) > sharpest_turn:
                        break
                lengths[taken], angles[taken] = length, angle
                x, y, gone_x, gone_y, taken = x + u, y + v, gone_x + across, gone_y + down, taken + 1
            if gone_x * gone_x + gone_y * gone_y >= shortest_path * shortest_path:
                for i in range(taken):
                    histograms[i, round(angles[i] * DIRECTIONS / math.tau) % DIRECTIONS] += lengths[i]
    return histograms
