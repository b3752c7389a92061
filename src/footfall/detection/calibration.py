"""Calibrate the person network to a camera: the scale at which it searches, and what its scores are worth."""

import math
from collections import deque
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from footfall.boxes import centres, longer_sides
from footfall.detection.parameters import DetectionParameters
from footfall.detection.proposals import Proposals
from footfall.types import Floats

SURVEY_SIDES = (224, 512, 1024)  # of the picture. The middle one serves until someone has been seen.
SIZE_SAMPLES, SCORE_SAMPLES, PRIOR_SCORES = 200, 400, 15  # the last are usual scores, with which a camera starts
SMALL_SHARE = 0.15  # of the people, each weighed by their size, before they get a closer look


@dataclass(frozen=True)
class ScaleLevel:
    """One scale at which the network searches."""

    zoom: float  # the size of the network's input, as a multiple of the frame's
    region: Floats  # a box, in the frame's pixels
    smallest: float = 0.0  # the sizes that it answers for, in the frame's pixels
    largest: float = math.inf


class ScaleCalibration:
    """Chooses the `levels` at which to search a camera's frames. Between them, the `survey_levels` find any size."""

    def __init__(self, size: tuple[int, int], params: DetectionParameters) -> None:
        self._whole, self._params = np.array([0.0, 0.0, *size]), params
        self._samples: deque[Floats] = deque(maxlen=SIZE_SAMPLES)
        zooms = sorted({min(side / max(size), params.max_zoom) for side in SURVEY_SIDES})
        self.survey_levels = []
        for zoom in zooms:
            smallest = params.small_size / zoom if zoom < zooms[-1] else 0.0
            largest = params.large_size / zoom if zoom > zooms[0] else math.inf
            self.survey_levels.append(ScaleLevel(zoom, self._whole, smallest, largest))
        self.levels = self._with_coarse([], min(SURVEY_SIDES[1] / max(size), params.max_zoom))
        self.usual_size = params.fair_size / self.levels[0].zoom  # in the frame's pixels

    def learn(self, boxes: Floats) -> None:
        """Choose the levels again, given more boxes (n, 4) of moving people. A poster may be of any size."""
        if not len(boxes):
            return
        self._samples.extend(boxes)
        params, samples, area = self._params, np.array(self._samples), self._whole[2] * self._whole[3]
        sizes = longer_sides(samples)
        self.usual_size, large = np.quantile(sizes, [0.5, 0.9], weights=sizes**2, method="inverted_cdf").tolist()
        fair, best = params.fair_size / self.usual_size, params.best_size / self.usual_size
        wanted = np.clip(math.sqrt(params.cheap_pixels / area), fair, best)
        zoom = min(wanted, params.large_size / large, params.max_zoom, math.sqrt(params.max_pixels / area))
        zoom, closer = max(zoom, self.survey_levels[0].zoom), []
        if np.average(small := sizes * zoom < params.small_size, weights=sizes) > SMALL_SHARE:
            low, high = np.quantile(centres(samples[small]), [0.03, 0.97], axis=0)
            margin = 2 * params.small_size / zoom
            region = np.concatenate([low - margin, high + margin]).clip(0, np.tile(self._whole[2:], 2))
            nearer = min(2 * zoom, params.max_zoom, math.sqrt(params.max_pixels / (region[2:] - region[:2]).prod()))
            if nearer > 1.3 * zoom:
                closer = [ScaleLevel(nearer, region, largest=1.5 * params.small_size / zoom)]
        self.levels = self._with_coarse(closer, zoom)

    def _with_coarse(self, closer: list[ScaleLevel], zoom: float) -> list[ScaleLevel]:
        """Return the levels, with a coarse one for someone who comes nearer the camera than anyone has yet."""
        coarsest, large = self.survey_levels[0].zoom, self._params.large_size
        if zoom < 1.5 * coarsest:
            return [ScaleLevel(zoom, self._whole), *closer]
        usual = ScaleLevel(zoom, self._whole, largest=1.3 * large / zoom)
        return [usual, *closer, ScaleLevel(coarsest, self._whole, smallest=large / zoom)]


class ScoreCalibration:
    """Adapts the network's scores to one camera.

    From overhead, or up close, the network is never very sure of anyone, and a middling score is a person. Where it is
    sure of everyone who walks by, the same score is more likely a chair.
    """

    def __init__(self, params: DetectionParameters) -> None:
        self._params, self._samples, self._odds = params, deque([params.usual_score] * PRIOR_SCORES, SCORE_SAMPLES), 1.0

    def learn(self, scores: Floats) -> None:
        """Take the scores of clear detections of moving people."""
        if len(scores):
            self._samples.extend(scores.tolist())
            usual, own, limit = self._params.usual_score, min(median(self._samples), 0.99), self._params.max_calibration
            shift = self._params.calibration_gain * np.log((usual / (1 - usual)) / (own / (1 - own)))
            self._odds = float(np.exp(np.clip(shift, -limit, limit)))

    def corrected(self, found: Proposals) -> Proposals:
        """Return the proposals with this camera's shift applied to the logits of their scores."""
        weighed = found.scores * self._odds
        return replace(found, scores=weighed / (weighed + 1 - found.scores))
