"""A training example while it is being put together."""

from dataclasses import dataclass, field

import numpy as np

from footfall.detection.contract import MIN_SIZE
from footfall.types import Floats, Image

SIDE = 256
CELL = 8  # pixels that share one weight
MIN_VISIBLE = 0.25  # of a person
IGNORED_WEIGHT = 0.3  # for seeing someone who is too small or too hidden to be asked for


@dataclass
class TrainingImage:
    """A SIDE × SIDE picture, its background and the people in it."""

    picture: Image  # RGB
    background: Image  # the same view without whatever has moved
    people: list[tuple[Floats, Floats]] = field(default_factory=list)  # each box, and the feet or NaN
    negative_weights: Floats = field(default_factory=lambda: np.ones((SIDE // CELL, SIDE // CELL), np.float32))
    """For each cell, how much it counts against the network to see a person where none is marked."""

    def add(self, box: Floats, feet: Floats, visible: float = 1.0) -> None:
        """Mark a person, of whom the share `visible` shows. One who is too small or hidden is only discounted."""
        if visible >= MIN_VISIBLE and (box[2:] - box[:2]).max() >= MIN_SIZE and (box[2:] - box[:2]).min() >= 3:
            self.people.append((box, feet))
        else:
            self.discount(box, IGNORED_WEIGHT if visible else 0.0)

    def discount(self, box: Floats, weight: float) -> None:
        """Lower the weight of false positives within the box to at most `weight`."""
        left, top, right, bottom = (max(round(side / CELL), 0) for side in box.tolist())
        cells = self.negative_weights[top : max(bottom, top + 1), left : max(right, left + 1)]
        np.minimum(cells, weight, out=cells)
