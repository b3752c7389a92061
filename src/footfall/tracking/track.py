"""One person, while the tracker follows them."""

import math
from array import array

import numpy as np

from footfall.boxes import BODY_ASPECT
from footfall.tracking.tracklets import COLUMNS
from footfall.types import CLEAR_SCORE, Floats, Frame

# Distances are in body lengths.
PLACE_NOISE = 0.06
FLOW_NOISE = 0.15  # of a speed that optical flow has measured
ACCELERATION = 0.28  # the spread that speed gains in one second
FIRST_SPEED = 0.7  # the spread of speed before it has been seen
LOOK_MEMORY_S = 3.0
KEPT_SIGHTINGS = 20  # when a long piece is cut


class Track:
    """A constant-velocity Kalman filter on the box's centre. Both axes share one covariance."""

    def __init__(self, time: float, box: list[float], appearance: Floats) -> None:
        self.time = self.detected_at = self.seen_at = self.covered_at = time
        self.best_score, self.mean_score, self.traced = 0.0, 0.0, False
        self.frames = self.frames_doubled = 0
        (self.centre, self.sides), self.velocity, self.appearance = _centre_and_sides(box), 0j, appearance
        self.place_variance, self.covariance, self.speed_variance = PLACE_NOISE**2, 0.0, FIRST_SPEED**2
        self.look_weight, self.sightings, self.rows = 0.0, 0, array("d")
        self.clarity = -math.inf
        self.shot: tuple[Frame, Floats]  # where they were seen most clearly

    @property
    def box(self) -> tuple[float, float, float, float]:
        near, far = self.centre - self.sides / 2, self.centre + self.sides / 2
        return near.real, near.imag, far.real, far.imag

    @property
    def speed(self) -> float:
        return abs(self.velocity) / math.sqrt(BODY_ASPECT * self.sides.real * self.sides.imag)

    @property
    def sure(self) -> bool:
        return self.sightings >= 2 and self.best_score >= CLEAR_SCORE

    def advance(self, time: float, flow: complex | None) -> None:
        """`flow` is how far optical flow says that the person has moved, which is a measurement of their velocity."""
        step, self.time = time - self.time, time
        drift = ACCELERATION**2 * step
        if flow is not None and step > 0:
            gain = (self.speed_variance + drift) / (self.speed_variance + drift + FLOW_NOISE**2)
            self.velocity += gain * (flow / step - self.velocity)
            self.speed_variance *= 1 - gain
            self.covariance *= 1 - gain
            drift *= 1 - gain
        self.centre += self.velocity * step
        self.place_variance += step * (2 * self.covariance + step * (self.speed_variance + drift / 3))
        self.covariance += step * (self.speed_variance + drift / 2)
        self.speed_variance += drift

    def correct(self, box: list[float], score: float) -> None:
        centre, sides = _centre_and_sides(box)
        # A box that has changed its size has lost or gained part of the body, and so its centre has slipped.
        slip = abs(sides - self.sides) ** 2 / (4 * BODY_ASPECT * self.sides.real * self.sides.imag)
        total = self.place_variance + PLACE_NOISE**2 * max(CLEAR_SCORE / score, 1) + slip
        place_gain, speed_gain = self.place_variance / total, self.covariance / total
        error = centre - self.centre
        self.centre += place_gain * error
        self.velocity += speed_gain * error
        self.speed_variance -= speed_gain * self.covariance
        self.covariance *= 1 - place_gain
        self.place_variance *= 1 - place_gain
        self.sides += 0.7 * place_gain * (sides - self.sides)

    def remember(self, appearance: Floats, weight: float) -> None:
        """Keep a mean of the looks, in which the recent and the clear ones count most."""
        self.look_weight = self.look_weight * math.exp((self.seen_at - self.time) / LOOK_MEMORY_S) + weight
        self.appearance = self.appearance + weight / self.look_weight * (appearance - self.appearance)

    def forget_guesses(self) -> None:
        """Drop the rows since the person was last seen."""
        while self.rows[-COLUMNS] > self.seen_at:
            del self.rows[-COLUMNS:]

    def last_row(self) -> Floats:
        return np.array(self.rows[-COLUMNS:])

    def table(self) -> Floats:
        return np.array(self.rows).reshape(-1, COLUMNS)

    def shorten(self) -> Floats:
        """Give up all but the last few sightings, and return them."""
        rows = self.table()
        self.rows, self.sightings = self.rows[-KEPT_SIGHTINGS * COLUMNS :], KEPT_SIGHTINGS
        return rows[:-KEPT_SIGHTINGS]


def _centre_and_sides(box: list[float]) -> tuple[complex, complex]:
    left, top, right, bottom = box
    return complex(left + right, top + bottom) / 2, complex(right - left, bottom - top)
