"""Scripted people: where each is at every moment and what they are meant to be doing, and a script of shoppers."""

import math
from dataclasses import dataclass, replace

import numpy as np

from footfall.video.synthetic.stage import THRESHOLD_ROW, WIDTH, person_height

WALKING_SPEED = 0.75  # heights a second
FORESHORTENING = 0.45  # how much of a step away from the camera shows in the picture
Colour = tuple[int, int, int]  # blue, green, red


@dataclass(frozen=True)
class Actor:
    """A scripted person, built step by step: `Actor.at(0, -20, 260).walk(200, 230).browse(4).walk(660, 260)`.

    Times are in seconds, and places are those of the feet, in the stage's pixels.
    """

    waypoints: tuple[tuple[float, float, float], ...]  # time, x, y of the feet
    truth: tuple[tuple[str, float], ...] = ()  # activity and its time
    shirt: Colour = (60, 60, 180)
    trousers: Colour = (80, 55, 40)
    stature: float = 1.0

    @classmethod
    def at(cls, time: float, x: float, y: float) -> Actor:
        return cls(((time, x, y),))

    def dressed(self, shirt: Colour, trousers: Colour = (80, 55, 40), stature: float = 1.0) -> Actor:
        return replace(self, shirt=shirt, trousers=trousers, stature=stature)

    def walk(self, x: float, y: float, pace: float = 1.0) -> Actor:
        """Walk in a straight line. Crossing the threshold is noted as entering or exiting."""
        time, from_x, from_y = self.waypoints[-1]
        ground = math.hypot(x - from_x, (y - from_y) / FORESHORTENING)
        seconds = ground / (pace * WALKING_SPEED * person_height((y + from_y) / 2))
        truth = self.truth
        if (y < THRESHOLD_ROW) != (from_y < THRESHOLD_ROW):
            crossing = time + seconds * (THRESHOLD_ROW - from_y) / (y - from_y)
            truth += (("entering" if y < from_y else "exiting", crossing),)
        return replace(self, waypoints=(*self.waypoints, (time + seconds, x, y)), truth=truth)

    def stand(self, seconds: float) -> Actor:
        time, x, y = self.waypoints[-1]
        return replace(self, waypoints=(*self.waypoints, (time + seconds, x, y)))

    def browse(self, seconds: float) -> Actor:
        return replace(self.stand(seconds), truth=(*self.truth, ("browsing", self.waypoints[-1][0] + seconds / 2)))

    def pass_by(self, pace: float = 1.0, width: int = WIDTH) -> Actor:
        """Walk right across the picture from just outside it."""
        time, x, y = self.waypoints[-1]
        walked = self.walk(width - x, y, pace)
        return replace(walked, truth=(*self.truth, ("passing", (time + walked.waypoints[-1][0]) / 2)))

    def present(self, time: float) -> bool:
        return self.waypoints[0][0] <= time <= self.waypoints[-1][0]

    def place(self, time: float) -> tuple[float, float]:
        times, xs, ys = zip(*self.waypoints, strict=True)
        return float(np.interp(time, times, xs)), float(np.interp(time, times, ys))

    def ground_covered(self, time: float) -> float:
        """Return how many of their heights they have walked by this time, which sets the phase of the stride."""
        times, xs, ys = np.array(self.waypoints).T
        legs = np.hypot(np.diff(xs), np.diff(ys) / FORESHORTENING) / [person_height(y) for y in ys[1:]]
        return float(np.interp(time, times, np.append(0, np.cumsum(legs))))


LEFT, RIGHT, BACK = -25, 665, 125  # just out of the picture, and the back of the shop


def shoppers(width: int) -> tuple[Actor, ...]:
    """Return the people who pass, browse and use the main door, on a stage that is this wide."""
    right = width - LEFT
    return (
        Actor.at(0.5, LEFT, 290).pass_by(1.0, width),
        Actor.at(2, right, 325).pass_by(1.1, width).dressed((150, 90, 30), (45, 45, 45), 1.04),
        Actor.at(5, LEFT, 255).walk(170, 226).browse(5).walk(460, 222).walk(470, BACK).dressed((50, 130, 40)),
        Actor.at(9, 520, BACK).walk(520, 235).walk(right, 265).dressed((30, 170, 225), (110, 70, 50), 0.95),
        Actor.at(17, right, 300).pass_by(0.9, width).dressed((130, 50, 120), (60, 60, 70)),
        Actor.at(21, right, 245).walk(530, 225).walk(520, BACK).dressed((235, 235, 235), (50, 40, 35)),
        Actor.at(24, right, 275).walk(330, 262).walk(260, 228).browse(7).walk(LEFT, 250).dressed((40, 90, 210)),
        Actor.at(28, LEFT, 318).pass_by(1.2, width).dressed((60, 50, 45), (120, 90, 70), 1.05),
        Actor.at(34, 440, BACK).walk(440, 240).walk(LEFT, 290).dressed((50, 130, 40)),
        Actor.at(34.4, 485, BACK).walk(485, 245).walk(right, 280).dressed((235, 235, 235), (50, 40, 35)),
        Actor.at(40, LEFT, 335).pass_by(1.0, width).dressed((170, 150, 40), (40, 40, 90), 0.97),
    )


DEMO_SECONDS, DEMO_ACTORS = 50, shoppers(WIDTH)
