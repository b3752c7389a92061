"""Per-frame features of one body, from which any stretch of time can be described."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footfall.types import Floats, Ints

DIRECTIONS = 32
ROWS, COLUMNS = 7, 6

# What each cell holds. Bins start at the right and turn downwards; an edge's four bins cover half a turn.
FLOW = slice(0, 8)  # less the trunk's own
ACROSS_BOUNDARIES, DOWN_BOUNDARIES = slice(8, 16), slice(16, 24)  # the gradients of the flow's two parts
EDGES, MOVING_EDGES = slice(24, 28), slice(28, 32)
EFFORT = 32  # the sum of the foreground's speeds
PLANES = 33


def _reflected(bins: int, about: int) -> Ints:
    return (about - np.arange(bins)) % bins


# A mirror also negates the flow across, so the gradient of that part is reflected in the other axis.
_MIRRORED_PLANES = np.concatenate(
    [
        _reflected(8, 4),
        8 + _reflected(8, 0),
        16 + _reflected(8, 4),
        24 + _reflected(4, 0),
        28 + _reflected(4, 0),
        [EFFORT],
    ]
)


@dataclass(frozen=True)
class Motion:
    """One row for each step from a frame to the next in which the body was seen. Speeds are body heights a second."""

    times: Floats  # the middle of each step
    directions: Floats  # (n, DIRECTIONS): the particles' steps, weighted by speed
    cells: Floats  # (n, ROWS, COLUMNS, PLANES), on a grid round the body
    velocity: Floats  # (n, 2): the trunk's

    def __len__(self) -> int:
        return len(self.times)

    @property
    def effort(self) -> Floats:
        return self.cells[..., EFFORT].sum(axis=(1, 2))

    def between(self, start: float, end: float) -> Motion:
        """A view, so windows cost nothing to cut."""
        rows = slice(*np.searchsorted(self.times, [start, end]))
        return Motion(self.times[rows], self.directions[rows], self.cells[rows], self.velocity[rows])

    def mirrored(self) -> Motion:
        return Motion(
            self.times,
            self.directions[:, _reflected(DIRECTIONS, DIRECTIONS // 2)],
            self.cells[:, :, ::-1].take(_MIRRORED_PLANES, axis=-1),
            self.velocity * np.array([-1, 1], np.float32),
        )

    def neighbours(self, step_s: float, most: int) -> Ints:
        """For up to `most` evenly spread rows, the rows nearest to `step_s` earlier, the same time and later."""
        times = self.times[np.linspace(0, len(self) - 1, min(len(self), most)).round().astype(int)]
        return np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times[:, None] + [-step_s, 0, step_s])


NO_MOTION = Motion(
    np.empty(0),
    np.empty((0, DIRECTIONS), np.float32),
    np.empty((0, ROWS, COLUMNS, PLANES), np.float32),
    np.empty((0, 2), np.float32),
)


def joined(parts: Sequence[Motion]) -> Motion:
    return Motion(*map(np.concatenate, zip(*(vars(part).values() for part in (NO_MOTION, *parts)), strict=True)))
