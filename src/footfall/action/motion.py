"""Per-frame features of one body, from which any stretch of time can be described."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footfall.types import Floats, Ints

DIRECTIONS = 32
ROWS, COLUMNS = 7, 6
IDLE = 0.25  # a window with less of the motion energy of its clip's busiest one is a pause, not the action

# What each cell holds. Bins start at the right and turn downwards; an edge's four bins cover half a turn.
FLOW = slice(0, 8)  # less the trunk's own
ACROSS_BOUNDARIES, DOWN_BOUNDARIES = slice(8, 16), slice(16, 24)  # the gradients of the flow's two parts
EDGES, MOVING_EDGES = slice(24, 28), slice(28, 32)
ENERGY = 32  # the sum of the foreground's speeds
PLANES = 33
HISTOGRAMS = (FLOW, ACROSS_BOUNDARIES, DOWN_BOUNDARIES, EDGES, MOVING_EDGES)


def _reflected(bins: slice, about: int) -> Ints:
    count = bins.stop - bins.start
    return bins.start + (about - np.arange(count)) % count


# A mirror also negates the flow across, so the gradient of that part is reflected in the other axis.
_MIRRORED_PLANES = np.hstack([*map(_reflected, HISTOGRAMS, (4, 0, 4, 0, 0), strict=True), ENERGY])


@dataclass(frozen=True)
class Motion:
    """One body's features, with a row for each step from one frame to the next. Speeds are body heights a second."""

    times: Floats  # the middle of each step
    directions: Floats  # (n, DIRECTIONS): the particles' steps, weighted by speed
    cells: Floats  # (n, ROWS, COLUMNS, PLANES), on a grid round the body
    velocity: Floats  # (n, 2): the trunk's

    def __len__(self) -> int:
        return len(self.times)

    @property
    def energy(self) -> Floats:
        """The motion energy of each row: the sum of the foreground's speeds."""
        return self.cells[..., ENERGY].sum(axis=(1, 2))

    @property
    def seconds(self) -> float:
        """For how long the body is seen, without any gaps."""
        return len(self) * float(np.median(np.diff(self.times))) if len(self) > 1 else 0.0

    def between(self, start: float, end: float) -> Motion:
        """Return the rows from `start` to `end` seconds, as a view, so that windows cost nothing to cut."""
        rows = slice(*np.searchsorted(self.times, [start, end]))
        return Motion(self.times[rows], self.directions[rows], self.cells[rows], self.velocity[rows])

    def busy_windows(self, length: float, max_windows: int) -> list[Motion]:
        """Cut the clip into overlapping windows of `length` seconds, and return an even spread of the busy ones."""
        first, last = self.times[0], self.times[-1] + 1e-6
        starts = np.linspace(first, max(last - length, first), 1 + round(max(last - first - length, 0) / (length / 3)))
        cuts = [self.between(start, start + length) for start in starts]
        energies = np.array([cut.energy.sum() for cut in cuts])
        busy = [cut for cut, energy in zip(cuts, energies, strict=True) if len(cut) and energy >= IDLE * energies.max()]
        count = min(len(busy), max_windows)
        return [busy[(2 * i + 1) * len(busy) // (2 * count)] for i in range(count)]

    def mirrored(self) -> Motion:
        """Return the features that the picture would give if it were flipped from left to right."""
        return Motion(
            self.times,
            self.directions[:, _reflected(slice(0, DIRECTIONS), DIRECTIONS // 2)],
            self.cells[:, :, ::-1].take(_MIRRORED_PLANES, axis=-1),
            self.velocity * np.array([-1, 1], np.float32),
        )

    def neighbours(self, step_s: float, max_rows: int) -> Ints:
        """Return up to `max_rows` evenly spread rows, each between those `step_s` earlier and later, as (n, 3)."""
        times = self.times[np.linspace(0, len(self) - 1, min(len(self), max_rows)).round().astype(int)]
        return np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times[:, None] + [-step_s, 0, step_s])


NO_MOTION = Motion(
    np.empty(0),
    np.empty((0, DIRECTIONS), np.float32),
    np.empty((0, ROWS, COLUMNS, PLANES), np.float32),
    np.empty((0, 2), np.float32),
)


def concatenate_motions(parts: Sequence[Motion]) -> Motion:
    """Return the rows of all the parts as one Motion."""
    return Motion(*map(np.concatenate, zip(*(vars(part).values() for part in (NO_MOTION, *parts)), strict=True)))


def with_mirrored(motions: Sequence[Motion]) -> list[Motion]:
    """Return the clips, followed by their mirror images."""
    return [*motions, *(motion.mirrored() for motion in motions)]
