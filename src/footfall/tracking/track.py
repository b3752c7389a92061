"""The state of one person's track, while the tracker follows them."""

import math
from array import array
from collections.abc import Iterable

import numpy as np

from footfall.boxes import BODY_ASPECT
from footfall.tracking.parameters import TrackingParameters
from footfall.tracking.tracklets import COLUMNS, TIME
from footfall.types import CLEAR_SCORE, Floats, Frame

KEPT_HITS = 20  # rows that stay with a long track when it is cut


class Track:
    """A constant-velocity Kalman filter on a box's centre, and the rows that the track has gathered.

    Points are complex numbers, x + yj, in the first frame's pixels. Variances are in body lengths, and serve both axes.
    """

    def __init__(self, time: float, box: list[float], appearance: Floats, params: TrackingParameters) -> None:
        self.params, self.time = params, time
        # When the person was last detected; detected or followed by flow; and either of those or behind someone.
        self.detected_at = self.seen_at = self.covered_at = time
        self.best_score, self.mean_score, self.traced = 0.0, 0.0, False
        self.hits = self.frames = self.duplicate_frames = 0
        (self.centre, self.sides), self.velocity, self.appearance = _centre_and_sides(box), 0j, appearance
        self.position_variance, self.speed_variance = params.position_noise**2, params.initial_speed**2
        self.covariance = self.appearance_weight = 0.0
        self.rows, self.clarity = array("d"), -math.inf
        self.best_view: tuple[Frame, Floats]  # the frame and box of the clearest detection, for the thumbnail

    @property
    def box(self) -> tuple[float, float, float, float]:
        near, far = self.centre - self.sides / 2, self.centre + self.sides / 2
        return near.real, near.imag, far.real, far.imag

    @property
    def speed(self) -> float:
        """In body lengths a second."""
        return abs(self.velocity) / math.sqrt(BODY_ASPECT * self.sides.real * self.sides.imag)

    @property
    def confirmed(self) -> bool:
        return self.hits >= 2 and self.best_score >= CLEAR_SCORE

    def predict(self, time: float, flow: complex | None) -> None:
        """Advance to `time`. `flow` is the step in pixels that optical flow measured, if it did."""
        step, self.time = time - self.time, time
        drift = self.params.acceleration**2 * step
        if flow is not None and step > 0:
            gain = (self.speed_variance + drift) / (self.speed_variance + drift + self.params.flow_noise**2)
            self.velocity += gain * (flow / step - self.velocity)
            self.speed_variance *= 1 - gain
            self.covariance *= 1 - gain
            drift *= 1 - gain
        self.centre += self.velocity * step
        self.position_variance += step * (2 * self.covariance + step * (self.speed_variance + drift / 3))
        self.covariance += step * (self.speed_variance + drift / 2)
        self.speed_variance += drift

    def update(self, box: list[float], score: float) -> None:
        """Correct the state by a measured box, which counts for less if its score is faint."""
        centre, sides = _centre_and_sides(box)
        # A box that has changed its size has lost or gained part of the body, and so its centre has slipped.
        slip = abs(sides - self.sides) ** 2 / (4 * BODY_ASPECT * self.sides.real * self.sides.imag)
        total = self.position_variance + self.params.position_noise**2 * max(CLEAR_SCORE / score, 1) + slip
        position_gain, speed_gain = self.position_variance / total, self.covariance / total
        error = centre - self.centre
        self.centre += position_gain * error
        self.velocity += speed_gain * error
        self.speed_variance -= speed_gain * self.covariance
        self.covariance *= 1 - position_gain
        self.position_variance *= 1 - position_gain
        self.sides += 0.7 * position_gain * (sides - self.sides)

    def record(self, row: list[float], appearance: Floats, score: float, visible: float) -> None:
        """Add a detection's row. `visible` is the share of its box that is in no other box."""
        while self.rows and self.rows[TIME - COLUMNS] > self.seen_at:  # guesses, made while the person was hidden
            del self.rows[-COLUMNS:]
        self.rows.extend(row)
        # Recent and clear detections count most towards the mean appearance.
        weight = score * max(visible, 0.1) ** 2
        self.appearance_weight *= math.exp((self.seen_at - self.time) / self.params.appearance_memory_s)
        self.appearance_weight += weight
        self.appearance = self.appearance + weight / self.appearance_weight * (appearance - self.appearance)
        self.detected_at = self.seen_at = self.covered_at = self.time
        self.hits += 1
        self.best_score = max(self.best_score, score)
        self.mean_score += (score - self.mean_score) / self.hits

    def last_row(self) -> Floats:
        return np.array(self.rows[-COLUMNS:])

    def table(self) -> Floats:
        """Return a copy of the rows, with a tracklet's columns."""
        return np.array(self.rows).reshape(-1, COLUMNS)

    def shorten(self) -> Floats:
        """Remove all but the last few rows, and return those removed."""
        rows = self.table()
        self.rows, self.hits = self.rows[-KEPT_HITS * COLUMNS :], KEPT_HITS
        return rows[:-KEPT_HITS]


def last_rows(tracks: Iterable[Track]) -> Floats:
    """Return the last row of each track, with a tracklet's columns."""
    return np.frombuffer(b"".join([track.rows[-COLUMNS:] for track in tracks])).reshape(-1, COLUMNS)


def _centre_and_sides(box: list[float]) -> tuple[complex, complex]:
    left, top, right, bottom = box
    return complex(left + right, top + bottom) / 2, complex(right - left, bottom - top)
