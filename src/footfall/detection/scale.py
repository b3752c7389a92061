"""Choose how large the network sees the picture, from the size of the people who move in it."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from footfall.boxes import centres, longer_sides
from footfall.types import Floats

# The longer side of a person's box, in the pixels that the network sees.
SMALL_SIZE, FAIR_SIZE, BEST_SIZE, LARGE_SIZE = 36, 84, 130, 210
CHEAP_PIXELS = 110_000  # up to which people are shown at their best size, and not only a fair one
MAX_ZOOM, MAX_PIXELS = 2.8, 480_000
SURVEY_SIDES = (224, 512, 1024)  # of the picture. The middle one serves until someone has been seen.
SAMPLES = 200
SMALL_SHARE = 0.15  # of the people, each weighed by their size, before they get a closer look


@dataclass(frozen=True)
class Level:
    """One scale at which the network looks."""

    zoom: float
    region: Floats  # a box, in the frame's pixels
    smallest: float = 0.0  # the sizes that it answers for, in the frame's pixels
    largest: float = math.inf


class ScaleCalibration:
    def __init__(self, size: tuple[int, int]) -> None:
        self._whole = np.array([0.0, 0.0, *size])
        self._samples: deque[Floats] = deque(maxlen=SAMPLES)
        zooms = sorted({min(side / max(size), MAX_ZOOM) for side in SURVEY_SIDES})
        self.survey = [
            Level(
                zoom, self._whole, SMALL_SIZE / zoom * (zoom < zooms[-1]), LARGE_SIZE / zoom if zoom > zooms[0] else 1e9
            )
            for zoom in zooms
        ]
        """Levels that between them find people of any size."""
        self.levels = self._with_coarse([], min(SURVEY_SIDES[1] / max(size), MAX_ZOOM))
        self.usual_size = FAIR_SIZE / self.levels[0].zoom

    def learn(self, boxes: Floats) -> None:
        """From the boxes of people who are moving, as a poster may be of any size."""
        if not len(boxes):
            return
        self._samples.extend(boxes)
        samples, area = np.array(self._samples), self._whole[2] * self._whole[3]
        sizes = longer_sides(samples)
        self.usual_size, large = np.quantile(sizes, [0.5, 0.9], weights=sizes**2, method="inverted_cdf").tolist()
        wanted = np.clip(math.sqrt(CHEAP_PIXELS / area), FAIR_SIZE / self.usual_size, BEST_SIZE / self.usual_size)
        zoom = min(wanted, LARGE_SIZE / large, MAX_ZOOM, math.sqrt(MAX_PIXELS / area))
        zoom, closer = max(zoom, self.survey[0].zoom), []
        if np.average(small := sizes * zoom < SMALL_SIZE, weights=sizes) > SMALL_SHARE:
            low, high = np.quantile(centres(samples[small]), [0.03, 0.97], axis=0)
            margin = 2 * SMALL_SIZE / zoom
            region = np.concatenate([low - margin, high + margin]).clip(0, np.tile(self._whole[2:], 2))
            nearer = min(2 * zoom, MAX_ZOOM, math.sqrt(MAX_PIXELS / (region[2:] - region[:2]).prod()))
            if nearer > 1.3 * zoom:
                closer = [Level(nearer, region, largest=1.5 * SMALL_SIZE / zoom)]
        self.levels = self._with_coarse(closer, zoom)

    def _with_coarse(self, closer: list[Level], zoom: float) -> list[Level]:
        """Someone may always come nearer the camera than anyone has yet."""
        coarsest = self.survey[0].zoom
        if zoom < 1.5 * coarsest:
            return [Level(zoom, self._whole), *closer]
        usual = Level(zoom, self._whole, largest=1.3 * LARGE_SIZE / zoom)
        return [usual, *closer, Level(coarsest, self._whole, smallest=LARGE_SIZE / zoom)]
