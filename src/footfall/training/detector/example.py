"""A training example while it is being put together."""

from dataclasses import dataclass, field

import numpy as np

from footfall.detection.contract import MIN_SIZE
from footfall.types import Floats, Image

SIDE = 256
CELL = 8  # pixels that share one weight
MIN_VISIBLE = 0.25  # of a person
UNASKED_BLAME = 0.3  # for seeing someone who is too small or too hidden to be asked for


@dataclass
class TrainingImage:
    picture: Image  # RGB
    background: Image  # the same view without whatever has moved
    people: list[Floats] = field(default_factory=list)  # a box and the feet, which are NaN if not known
    blame: Floats = field(default_factory=lambda: np.ones((SIDE // CELL, SIDE // CELL), np.float32))
    """For each cell, how much it counts against the network to see a person where none is marked."""

    def add(self, box: Floats, feet: Floats, visible: float = 1.0) -> None:
        if visible >= MIN_VISIBLE and (box[2:] - box[:2]).max() >= MIN_SIZE and (box[2:] - box[:2]).min() >= 3:
            self.people.append(np.concatenate([box, feet]))
        else:
            self.excuse(box, UNASKED_BLAME if visible else 0.0)

    def excuse(self, box: Floats, blame: float) -> None:
        left, top, right, bottom = (max(round(side / CELL), 0) for side in box.tolist())
        cells = self.blame[top : max(bottom, top + 1), left : max(right, left + 1)]
        np.minimum(cells, blame, out=cells)
