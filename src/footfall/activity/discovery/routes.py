"""The regimes and the common routes of some tracks, and how unusual each track is."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from footfall.activity.discovery.mixture import Mixture, grow, total_costs
from footfall.activity.outlines import WAYPOINTS, outline
from footfall.activity.regimes import Regimes
from footfall.activity.segmentation import description_lengths
from footfall.pace import learn_pace
from footfall.samples import STEP_S, resample
from footfall.types import Floats, Ints, Tracks, offsets_of

STRIDE = round(1 / STEP_S)  # smoothed samples a second apart are close to independent
MAX_REGIMES, MAX_ROUTES = 12, 30
MAX_STEPS, MAX_TRACKS = 8000, 3000  # that a mixture is fitted to
REGIME_FLOOR = 0.22  # of walking speed: people's own paces differ this much, and are not regimes
ROUTE_FLOOR = 0.025  # of the scene's extent
ROUTE_POINTS = np.linspace(0, WAYPOINTS - 1, 4).round().astype(np.int64)
MOTION_SECONDS = 4  # of each track's motion that its description counts, so that length alone is not unusual
PATIENCE = 3  # further components that are tried after the best so far


@dataclass(frozen=True)
class Findings:
    """The regimes and routes that were discovered, and how well they describe each track."""

    regimes: Regimes  # in walking speeds
    regime_shares: Floats  # of the steps
    walking_speed: tuple[float, float]  # along x and y, as in Pace
    steps: Floats  # a sample of what the regimes were fitted to
    paths: Floats  # (tracks, WAYPOINTS, 2)
    route: Ints  # of each track, commonest first; −1 for none
    route_nats: Floats  # the description length of each track's route
    motion_nats: Floats  # and of MOTION_SECONDS of its motion
    in_metres: bool = False  # whether `walking_speed` is in m/s


def find_structure(tracks: Tracks) -> Findings:
    """Fit one mixture to the tracks' velocities and one to their routes, and score each track under both."""
    samples = resample(tracks)
    pace = learn_pace(samples)
    chosen = (np.arange(len(samples.time)) - samples.offsets[samples.track_segment]) % STRIDE == 0
    steps, segment = pace.velocity(samples)[chosen], samples.track_segment[chosen]
    sizes = np.bincount(segment)
    # Whole track segments are kept, as the description length counts the switches within them.
    order = np.random.default_rng(0).permutation(len(sizes))
    sampled = np.sort(order[: np.searchsorted(np.cumsum(sizes[order]), MAX_STEPS) + 1])
    some = steps[np.isin(segment, sampled)]

    def with_switches(mixture: Mixture) -> float:
        costs = mixture.costs(some) + np.log(mixture.shares)
        capped = np.minimum(costs[:, :-1], costs[:, -1:] - math.log(mixture.shares[-1]))
        return float(description_lengths(np.ascontiguousarray(capped), offsets_of(sizes[sampled])).sum())

    motion = _select_by_mdl(some[:: len(some) // (2 * MAX_STEPS) + 1], MAX_REGIMES, REGIME_FLOOR, False, with_switches)
    lengths = _costs_in_batches(motion, steps)[:, :-1] + np.log(motion.shares[:-1])
    per_segment = description_lengths(np.ascontiguousarray(lengths), offsets_of(sizes))
    motion_nats = MOTION_SECONDS * np.bincount(samples.track, per_segment) / np.bincount(samples.track, sizes)
    by_share = np.argsort(-motion.shares[:-1])
    names = tuple(str(number + 1) for number in range(len(by_share)))
    regimes, paths = Regimes(names, motion.means[by_share], motion.covariances[by_share]), outline(tracks).routes
    route, route_nats = _routes(paths)
    return Findings(regimes, motion.shares[by_share], (pace.x, pace.y), some, paths, route, route_nats, motion_nats)


def _routes(paths: Floats) -> tuple[Ints, Floats]:
    """Return each path's route, numbered from the commonest or −1 for none, and its description length."""
    low, high = np.quantile(paths.reshape(-1, 2), [0.01, 0.99], axis=0)
    points = ((paths[:, ROUTE_POINTS] - low) / (float(np.hypot(*(high - low))) or 1.0)).reshape(len(paths), -1)
    some = points[:: len(points) // MAX_TRACKS + 1]
    mixture = _select_by_mdl(some, MAX_ROUTES, ROUTE_FLOOR, True, lambda one: float(total_costs(one.costs(some)).sum()))
    costs = _costs_in_batches(mixture, points)
    nearest, outlier = costs.argmin(axis=1), len(mixture.means)
    sizes = np.bincount(nearest, minlength=outlier + 1)
    sizes[outlier] = 0
    rank = np.where(sizes > 1, np.argsort(np.argsort(-sizes, stable=True)), -1)
    # The uniform component is left out: under it, the outliers would all be equally unusual.
    return rank[nearest], total_costs(costs[:, :-1])


def _select_by_mdl(
    points: Floats, max_components: int, floor: float, diagonal: bool, length: Callable[[Mixture], float]
) -> Mixture:
    """Return the mixture whose size gives the shortest description, counting ½ log n for each parameter."""
    size = points.shape[1]
    parameters = 1 + size + (size if diagonal else size * (size + 1) // 2)
    tried: list[tuple[float, Mixture]] = []
    for count in range(1, min(max_components, len(points)) + 1):
        mixture = grow(points, tried[-1][1] if tried else None, floor, diagonal)
        tried.append((length(mixture) + count * parameters * math.log(len(points)) / 2, mixture))
        if count - len(min(tried, key=lambda one: one[0])[1].means) >= PATIENCE:
            break
    return min(tried, key=lambda one: one[0])[1]


def _costs_in_batches(mixture: Mixture, points: Floats) -> Floats:
    return np.concatenate([mixture.costs(part) for part in np.split(points, range(20_000, len(points), 20_000))])
