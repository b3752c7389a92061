"""Adapt the network's scores to one camera.

From overhead, or up close, the network is never very sure of anyone, and a middling score is a person. Where it is
sure of everyone who walks by, the same score is more likely a chair.
"""

from collections import deque
from dataclasses import replace
from statistics import median

import numpy as np

from footfall.detection.proposals import Proposals
from footfall.types import MIN_MOTION, Floats

USUAL_SCORE = 0.76  # the median of the clear sightings of moving people, on a camera that needs no correction
SAMPLES, PRIOR_SAMPLES = 400, 15
GAIN, MAX_SHIFT = 0.6, 0.4  # logits are shifted by this share of the camera's difference, and no further than this
UNSTIRRING = (0, 0.65, 0.8, 1), (0, 0.35, 0.8, 1)  # from a score to what it is worth where nothing stirs


class ScoreCalibration:
    def __init__(self) -> None:
        self._samples, self._odds = deque([USUAL_SCORE] * PRIOR_SAMPLES, SAMPLES), 1.0

    def learn(self, scores: Floats) -> None:
        """From the clear sightings of people who are moving."""
        if len(scores):
            self._samples.extend(scores.tolist())
            shift = GAIN * np.log(_odds(USUAL_SCORE) / _odds(min(median(self._samples), 0.99)))
            self._odds = float(np.exp(np.clip(shift, -MAX_SHIFT, MAX_SHIFT)))

    def corrected(self, found: Proposals) -> Proposals:
        weighed = found.scores * self._odds
        return replace(found, scores=weighed / (weighed + 1 - found.scores))


def allowing_for_fixtures(scores: Floats, stirring: Floats) -> Floats:
    """Otherwise a clothes rail or a seat takes over the track of whoever passes it."""
    return np.where(stirring <= MIN_MOTION, np.interp(scores, *UNSTIRRING), scores)


def _odds(probability: float) -> float:
    return probability / (1 - probability)
