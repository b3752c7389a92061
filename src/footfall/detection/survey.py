"""Keeps a bounded sample of the blobs that have walked through the picture, and what they say about people here."""

import heapq
import random
from dataclasses import dataclass, field

import numpy as np

from footfall.detection.blobs import Box, Movers, Silhouette, measure
from footfall.detection.size import PersonSize, fit_size
from footfall.detection.upright import quarter_turns, turn, turn_boxes
from footfall.types import Image

LEAST_SAMPLES, MOST_SAMPLES = 4, 500
REFIT_GROWTH = 1.25
COMPLETE_WEIGHT = 5.0  # in pictures: that many samples of a tenth of its size


@dataclass(order=True)
class _Sample:
    priority: float
    box: Box = field(compare=False)
    patch: Image = field(compare=False)
    measured: dict[int, Silhouette | None] = field(compare=False, default_factory=dict)  # by quarter turns

    def __deepcopy__(self, _: object) -> "_Sample":
        return self  # `measured` is only a cache


class Survey:
    def __init__(self) -> None:
        self._movers = Movers()
        self._samples: list[_Sample] = []
        self._random = random.Random(0)
        self._shape = (0, 0)
        self.weight = self._fitted_weight = 0.0
        self._findings: tuple[int, PersonSize] | None = None

    @property
    def complete(self) -> bool:
        """Whether it has seen so many that more will change little."""
        return len(self._samples) == MOST_SAMPLES and self.weight > COMPLETE_WEIGHT * self._shape[0] * self._shape[1]

    def push(self, labels: Image, blobs: list[Box]) -> None:
        self._shape = labels.shape
        for box in self._movers.push(blobs):
            left, top, right, bottom = box
            # Long blobs are likelier to be kept, so that a night of moths does not crowd out the people.
            weight = max(right - left, bottom - top) ** 2
            self.weight += weight
            sample = _Sample(-self._random.expovariate(weight), box, labels[top:bottom, left:right].copy())
            (heapq.heappush if len(self._samples) < MOST_SAMPLES else heapq.heappushpop)(self._samples, sample)

    def findings(self) -> tuple[int, PersonSize] | None:
        """The quarter turns that make people upright, and their size once turned. None until someone has moved."""
        if self.weight > REFIT_GROWTH * self._fitted_weight:
            self._fitted_weight = self.weight
            turns = quarter_turns([sample.patch for sample in self._samples])
            silhouettes = [found for sample in self._samples if (found := self._measure(sample, turns))]
            if len(silhouettes) >= LEAST_SAMPLES:
                self._findings = turns, fit_size(silhouettes, self._shape[turns % 2])
        return self._findings

    def _measure(self, sample: _Sample, turns: int) -> Silhouette | None:
        if turns not in sample.measured:
            top = int(turn_boxes(np.array([sample.box], float), self._shape, turns)[0, 1])
            sample.measured[turns] = measure(turn(sample.patch, turns), top, self._shape[turns % 2])
        return sample.measured[turns]
