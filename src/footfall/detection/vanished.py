"""Remember where people have just vanished, so that the search goes on there for a moment.

Someone who stands while another walks past may be missed once, and would then cause no change that calls for a search.
"""

import numpy as np

from footfall.boxes import centres, longer_sides
from footfall.detection.parameters import DetectionParameters
from footfall.detection.proposals import Proposals
from footfall.types import CLEAR_SCORE, Floats

REACH = 0.4  # of their size: a box this near is where they have walked to


class Vanished:
    """The `boxes` (n, 4) of those who were clearly detected a moment ago, and are not now."""

    def __init__(self, params: DetectionParameters) -> None:
        self._params = params
        self._boxes: Floats = np.empty((0, 4))
        self._seen_at: Floats = np.empty(0)
        self.boxes: Floats = self._boxes

    def update(self, time: float, found: Proposals) -> None:
        """Take everyone who is known to be in the frame of this time."""
        clear = found.boxes[found.scores >= CLEAR_SCORE]
        apart = np.abs(centres(self._boxes)[:, None] - centres(clear)).max(axis=2)
        nearest = apart == apart.min(axis=0, initial=np.inf)  # each box stands for one earlier person only
        followed = (nearest & (apart < REACH * longer_sides(self._boxes)[:, None])).any(axis=1)
        gone = ~followed & (time - self._seen_at < self._params.vanished_s)
        self.boxes = self._boxes[gone]
        self._boxes = np.concatenate([self.boxes, clear])
        self._seen_at = np.concatenate([self._seen_at[gone], np.full(len(clear), time)])
