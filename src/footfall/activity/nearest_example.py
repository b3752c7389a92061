"""A model that names a track after the examples that it is most like."""

from dataclasses import dataclass

import numpy as np

from footfall.activity.distances import RESPECTS, track_distances
from footfall.activity.outlines import Outlines, outline
from footfall.types import Floats, Ints, Tracks

NEIGHBOURS = 3
BATCH = 500  # tracks compared at a time


@dataclass(frozen=True)
class NearestExampleModel:
    labels: tuple[str, ...]
    classes: Ints  # of each example
    speeds: Floats
    routes: Floats
    scales: Floats  # the mean unlikeness of two examples, in each respect
    weights: Floats
    sharpness: float
    strange: float  # a track that costs more than this is like none of the examples

    def costs(self, tracks: Tracks) -> Floats:
        """(tracks, labels)"""
        outlines, examples = outline(tracks), Outlines(self.speeds, self.routes)
        batches = np.split(np.arange(len(tracks)), range(BATCH, len(tracks), BATCH))
        apart = (track_distances(outlines.take(batch), examples) / self.scales for batch in batches)
        return np.concatenate([to_classes(part, self.classes, len(self.labels)) @ self.weights for part in apart])

    @property
    def basis(self) -> str:
        shares = sorted(zip(self.weights / self.weights.sum(), RESPECTS, strict=True), reverse=True)
        return ", ".join(f"{name} {share:.0%}" for share, name in shares if share >= 0.05)


def to_classes(apart: Floats, classes: Ints, count: int) -> Floats:
    """From examples to classes: between the nearest example, which allows for variety, and the mean of the nearest
    few, which survives a wrong label. Examples that are NaN are left out.
    """
    columns = []
    for one in range(count):
        nearest = np.sort(apart[:, classes == one], axis=1)[:, :NEIGHBOURS]
        known = np.maximum(np.count_nonzero(~np.isnan(nearest), axis=1), 1)
        columns.append((nearest[:, 0] + np.nansum(nearest, axis=1) / known) / 2)
    return np.stack(columns, axis=1)
