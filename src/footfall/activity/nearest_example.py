"""The nearest-neighbour classifier of tracks."""

from dataclasses import dataclass

import numpy as np

from footfall.activity.distances import METRICS, track_distances
from footfall.activity.outlines import Outlines, outline
from footfall.types import Floats, Ints, Tracks

NEIGHBOURS = 3
BATCH = 500  # tracks compared at a time


@dataclass(frozen=True)
class NearestExampleModel:
    """Names a track after the examples that are nearest to it, by a learnt weighting of the metrics."""

    labels: tuple[str, ...]
    classes: Ints  # of each example
    speeds: Floats  # of the examples, as in Outlines
    routes: Floats
    scales: Floats  # the mean distance between two examples, by each metric
    weights: Floats  # of the metrics
    inverse_temperature: float  # of the softmax that turns costs into probabilities
    novelty_threshold: float  # a track that costs more than this is like none of the examples

    def costs(self, tracks: Tracks) -> Floats:
        """Return the weighted distance from each track to each class, as (tracks, labels)."""
        outlines, examples = outline(tracks), Outlines(self.speeds, self.routes)
        batches = np.split(np.arange(len(tracks)), range(BATCH, len(tracks), BATCH))
        distances = (track_distances(outlines.take(batch), examples) / self.scales for batch in batches)
        return np.concatenate([to_classes(part, self.classes, len(self.labels)) @ self.weights for part in distances])

    @property
    def basis(self) -> str:
        """The metrics that the model tells its labels apart by, with their shares, in words."""
        shares = sorted(zip(self.weights / self.weights.sum(), METRICS, strict=True), reverse=True)
        return ", ".join(f"{name} {share:.0%}" for share, name in shares if share >= 0.05)


def to_classes(distances: Floats, classes: Ints, count: int) -> Floats:
    """Reduce distances of (tracks, examples, metrics) to (tracks, classes, metrics), ignoring NaN.

    Each is midway between the nearest example, which allows for variety, and the mean of the nearest few, which
    survives a wrong label.
    """
    columns = []
    for one in range(count):
        nearest = np.sort(distances[:, classes == one], axis=1)[:, :NEIGHBOURS]
        known = np.maximum(np.count_nonzero(~np.isnan(nearest), axis=1), 1)
        columns.append((nearest[:, 0] + np.nansum(nearest, axis=1) / known) / 2)
    return np.stack(columns, axis=1)
