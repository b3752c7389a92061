"""The nearest-neighbour classifier of tracks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from footfall.activity.outlines import WAYPOINTS, Outlines, outline
from footfall.compiled import kernel
from footfall.threads import in_threads
from footfall.types import Bools, Floats, Ints, Tracks

METRICS = ("speed", "stops", "route", "lane", "local regimes", "ends", "direction", "shape")
SLOW = 0.3  # of the examples' usual speed or step: below this, noise outweighs the motion
HEADING_SPAN = 3  # waypoints
SPEED_BAND = 8  # samples that two speed profiles may slide by
OVERRUN = 0.1  # the weight of distance along a lane, past the end of the example

NEIGHBOURS = 3
BATCH = 500  # tracks compared at a time
VOTERS = 4  # unlabelled tracks that have a say in whether a doubtful one is familiar
DOUBTFUL = (0.75, 1.6)  # of the novelty threshold: between these a track's neighbours are asked


class _TrackFeatures(NamedTuple):
    profile: Floats  # (tracks, n, 1): log speed over time
    stops: Floats  # (tracks, 4): how surely it is moving at its start, at its end, at the least and at the most
    ends: Floats  # (tracks, 4): its first and last points
    headings: Floats  # (tracks, n, 2): along the route, nearly of unit length


def track_distances(tracks: Outlines, examples: Outlines, usual: Outlines | None = None) -> Floats:
    """Return each metric for each pair, as (tracks, examples, METRICS). Roots keep any one from dominating.

    What counts as slow is judged from the `usual` tracks, which by default are the examples.
    """
    usual = usual or examples
    speed = float(np.quantile(usual.speeds, 0.75)) or 1.0
    step = float(np.median(np.abs(_strides(usual.routes)).mean(axis=1))) or 1.0
    own, theirs = _features(tracks, speed, step), _features(examples, speed, step)
    jobs: list[Callable[[], Any]] = [
        partial(dtw, tracks.routes, examples.routes, WAYPOINTS),
        partial(lane_distances, tracks.routes, own.headings, examples.routes, theirs.headings),
        partial(lane_distances, examples.routes, theirs.headings, tracks.routes, own.headings),
        partial(dtw, own.profile, theirs.profile, SPEED_BAND),
    ]
    route, (lane, regimes), (their_lane, their_regimes), pace = in_threads(lambda job: job(), jobs)
    headings, their_headings = (one.headings[..., 0] + 1j * one.headings[..., 1] for one in (own, theirs))
    sizes = (np.abs(headings) ** 2).sum(axis=1)[:, None] + (np.abs(their_headings) ** 2).sum(axis=1)
    products = headings @ their_headings.conj().T
    metrics = {
        "speed": pace,
        "stops": np.linalg.norm(own.stops[:, None] - theirs.stops, axis=2),
        "route": route,
        "lane": lane + their_lane.T,
        "local regimes": regimes + their_regimes.T,
        "ends": np.linalg.norm(own.ends[:, None] - theirs.ends, axis=2),
        "direction": np.sqrt(np.maximum(sizes - 2 * products.real, 0)),
        "shape": np.sqrt(np.maximum(sizes - 2 * np.abs(products), 0)),  # the direction, once turned to fit best
    }
    return np.sqrt(np.stack([metrics[name] for name in METRICS], axis=-1))


def _strides(routes: Floats) -> Floats:
    return (routes[:, HEADING_SPAN:] - routes[:, :-HEADING_SPAN]) @ np.array([1, 1j])


def _features(outlines: Outlines, speed: float, step: float) -> _TrackFeatures:
    relative, strides = outlines.speeds / speed, _strides(outlines.routes)
    going = relative**2 / (relative**2 + SLOW**2)
    stops = np.column_stack([going[:, :4].mean(1), going[:, -4:].mean(1), going.min(1), going.max(1)])
    headings = strides / (np.abs(strides) + SLOW * step)
    ends = outlines.routes[:, [0, -1]].reshape(-1, 4)
    return _TrackFeatures(np.log(relative + SLOW)[..., None], stops, ends, np.dstack([headings.real, headings.imag]))


@kernel
def dtw(first: Floats, second: Floats, band: int) -> Floats:
    """Return the symmetric dynamic time warping distance, per sample, from each of `first` to each of `second`.

    Both are (sequences, length, dimensions). Matched samples are at most `band` apart.
    """
    length = first.shape[1]
    distances, table = np.empty((len(first), len(second))), np.empty((length + 1, length + 1))
    table[:] = np.inf
    table[0, 0] = 0
    for a in range(len(first)):
        for b in range(len(second)):
            for i in range(length):
                for j in range(max(i - band, 0), min(i + band + 1, length)):
                    distance = 0.0
                    for axis in range(first.shape[2]):
                        distance += (first[a, i, axis] - second[b, j, axis]) ** 2
                    distance = np.sqrt(distance)
                    table[i + 1, j + 1] = distance + min(table[i, j] + distance, table[i, j + 1], table[i + 1, j])
            distances[a, b] = table[length, length] / (2 * length)
    return distances


@kernel
def lane_distances(routes: Floats, headings: Floats, examples: Floats, their_headings: Floats) -> tuple[Floats, Floats]:
    """Return how far each route lies from each example's path, and how far their headings differ there.

    Both are (routes, examples). The second treats an example as a regime whose mean depends on position.
    """
    offset, heading_error = np.zeros((len(routes), len(examples))), np.zeros((len(routes), len(examples)))
    points, last = routes.shape[1], headings.shape[1] - 1
    for b in range(len(examples)):
        for a in range(len(routes)):
            for i in range(points):
                shortest, nearest = np.inf, 0
                for leg in range(points - 1):
                    dx = examples[b, leg + 1, 0] - examples[b, leg, 0]
                    dy = examples[b, leg + 1, 1] - examples[b, leg, 1]
                    x, y = routes[a, i, 0] - examples[b, leg, 0], routes[a, i, 1] - examples[b, leg, 1]
                    length = dx * dx + dy * dy
                    share = (x * dx + y * dy) / length if length > 0 else 0.0
                    clamped = min(max(share, 0.0), 1.0)
                    if (leg == 0 and share < 0) or (leg == points - 2 and share > 1):
                        clamped = share + (clamped - share) * OVERRUN
                    distance = (x - clamped * dx) ** 2 + (y - clamped * dy) ** 2
                    if distance < shortest:
                        shortest, nearest = distance, leg
                own, theirs = min(max(i - 1, 0), last), min(max(nearest - 1, 0), last)
                dx = headings[a, own, 0] - their_headings[b, theirs, 0]
                dy = headings[a, own, 1] - their_headings[b, theirs, 1]
                offset[a, b] += np.sqrt(shortest) / points
                heading_error[a, b] += np.sqrt(dx * dx + dy * dy) / points
    return offset, heading_error


def _nothing() -> Floats:
    return np.empty(0)


def _batches(tracks: Ints) -> list[Ints]:
    return [tracks[first : first + BATCH] for first in range(0, len(tracks), BATCH)]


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
    novelty_threshold: float  # a track whose `novelty` is above this is like none of the examples
    novelty_weights: Floats = field(default_factory=_nothing)  # of the metrics; without them, `weights` serve
    unlabelled_speeds: Floats = field(default_factory=_nothing)  # of other tracks of the recording, near the threshold
    unlabelled_routes: Floats = field(default_factory=_nothing)
    unlabelled_novelty: Floats = field(default_factory=_nothing)
    min_confidence: float = 0.0  # set for a run, and not stored

    def judge(self, tracks: Tracks) -> tuple[Floats, Bools]:
        """Return the weighted distance to each class, as (tracks, labels), and whether each is like its best class."""
        outlines = outline(tracks)
        costs, novelty = self.measure(outlines)
        familiar, (low, high) = novelty <= self.novelty_threshold, np.multiply(DOUBTFUL, self.novelty_threshold)
        if len(self.unlabelled_novelty):
            for batch in _batches(np.flatnonzero((novelty > low) & (novelty < high))):
                familiar[batch] = self._vote(outlines.take(batch), familiar[batch])
        return costs, familiar

    def measure(self, outlines: Outlines) -> tuple[Floats, Floats]:
        """Return the weighted distance to each class, as (tracks, labels), and each track's novelty for its best."""
        examples, count = Outlines(self.speeds, self.routes), len(outlines.routes)
        distances = np.empty((count, len(self.labels), len(METRICS)))
        for batch in _batches(np.arange(count)):
            each = track_distances(outlines.take(batch), examples) / self.scales
            distances[batch] = to_classes(each, self.classes, len(self.labels))
        costs, weights = distances @ self.weights, self.novelty_weights if len(self.novelty_weights) else self.weights
        return costs, distances[np.arange(count), costs.argmin(axis=1)] @ weights

    def _vote(self, outlines: Outlines, familiar: Bools) -> Bools:
        """Let each track's nearest unlabelled tracks outvote it.

        The stray end of a taught route lies among tracks that fit it, and the near edge of another route does not.
        """
        others, examples = Outlines(self.unlabelled_speeds, self.unlabelled_routes), Outlines(self.speeds, self.routes)
        apart = track_distances(outlines, others, examples) / self.scales @ self.novelty_weights
        nearest = np.argsort(apart, axis=1)[:, :VOTERS]
        votes = np.where(self.unlabelled_novelty[nearest] <= self.novelty_threshold, 1, -1)
        near_enough = np.take_along_axis(apart, nearest, axis=1) <= DOUBTFUL[1] * self.novelty_threshold
        return np.asarray((votes * near_enough).sum(axis=1) + np.where(familiar, 1.5, -1.5) > 0)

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
