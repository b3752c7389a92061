"""A Gaussian mixture with a uniform component for outliers, fitted by expectation-maximisation."""

from dataclasses import dataclass

import numpy as np

from footfall.activity.regimes import with_min_variance
from footfall.types import Floats

ROUNDS = 40
TOLERANCE = 2e-4  # nats a point: a round that gains less is the last
MIN_OUTLIERS = 0.005  # of the points


@dataclass(frozen=True)
class Mixture:
    """Gaussian components, and a last, uniform one for the points that belong to none of them."""

    shares: Floats  # the last is that of the outliers
    means: Floats
    covariances: Floats
    outlier_cost: float  # −log of a uniform density over the points' range

    def costs(self, points: Floats) -> Floats:
        """Return −log of each component's share times its density, as (points, components + 1)."""
        whitening = np.linalg.inv(np.linalg.cholesky(self.covariances))
        whitened = (points - self.means[:, None]) @ whitening.swapaxes(1, 2)
        volumes = 0.5 * np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        nats = 0.5 * np.einsum("knd,knd->nk", whitened, whitened) + volumes
        return np.column_stack([nats, np.full(len(points), self.outlier_cost)]) - np.log(self.shares)


def total_costs(costs: Floats) -> Floats:
    """Return each point's nats under the whole mixture, given those under each component."""
    lowest = costs.min(axis=1)
    return lowest - np.log(np.exp(lowest[:, None] - costs).sum(axis=1))


def grow(points: Floats, mixture: Mixture | None, floor: float, diagonal: bool) -> Mixture:
    """Add a component where it would explain most, and refit. No standard deviation falls below `floor`."""
    size = points.shape[1]
    if mixture is None:
        outlier_cost = float(np.log(np.ptp(points, axis=0) + 8 * floor).sum())
        mixture = Mixture(np.ones(1), np.empty((0, size)), np.empty((0, size, size)), outlier_cost)
    now = total_costs(mixture.costs(points))
    seeds = points[np.random.default_rng(len(mixture.means)).choice(len(points), min(len(points), 60), replace=False)]
    spread = np.broadcast_to((1.3 * floor) ** 2 * np.eye(size), (len(seeds), size, size))
    trials = Mixture(np.full(len(seeds) + 1, 1 / len(mixture.shares)), seeds, spread, 0).costs(points)[:, :-1]
    best = np.maximum(now[:, None] - trials, 0).sum(axis=0).argmax()
    shares = np.insert(mixture.shares, -1, 1 / len(mixture.shares))
    means, covariances = np.vstack([mixture.means, seeds[best]]), np.concatenate([mixture.covariances, spread[:1]])
    return _run_em(points, Mixture(shares / shares.sum(), means, covariances, mixture.outlier_cost), floor, diagonal)


def _run_em(points: Floats, mixture: Mixture, floor: float, diagonal: bool) -> Mixture:
    identity, before = np.eye(points.shape[1]), np.inf
    for _ in range(ROUNDS):
        costs = mixture.costs(points)
        total = total_costs(costs)
        if before - total.mean() < TOLERANCE:
            break
        before, responsibility = float(total.mean()), np.exp(total[:, None] - costs).T + 1e-12
        sizes = responsibility.sum(axis=1)
        means = responsibility[:-1] @ points / sizes[:-1, None]
        offsets = points - means[:, None]
        spread = (offsets * responsibility[:-1, :, None]).swapaxes(1, 2) @ offsets / sizes[:-1, None, None]
        covariances = with_min_variance(spread * identity if diagonal else spread, floor**2)
        sizes[-1] = max(sizes[-1], MIN_OUTLIERS * len(points))
        mixture = Mixture(sizes / sizes.sum(), means, covariances, mixture.outlier_cost)
    return mixture
