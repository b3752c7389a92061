"""A mixture of Gaussians by expectation-maximisation, with a share of points that belong to none of them."""

from dataclasses import dataclass

import numpy as np

from footfall.types import Floats

ROUNDS = 40
SETTLED = 2e-4  # nats a point
MIN_STRAYS = 0.005


@dataclass(frozen=True)
class Mixture:
    shares: Floats  # the last is that of the strays
    means: Floats
    covariances: Floats
    stray_cost: float  # −log of an even density over the points' range

    def costs(self, points: Floats) -> Floats:
        """(points, components + 1): −log of each component's share times its density."""
        whitening = np.linalg.inv(np.linalg.cholesky(self.covariances))
        whitened = (points - self.means[:, None]) @ whitening.swapaxes(1, 2)
        volumes = 0.5 * np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        surprise = 0.5 * np.einsum("knd,knd->nk", whitened, whitened) + volumes
        return np.column_stack([surprise, np.full(len(points), self.stray_cost)]) - np.log(self.shares)


def total_costs(costs: Floats) -> Floats:
    least = costs.min(axis=1)
    return least - np.log(np.exp(least[:, None] - costs).sum(axis=1))


def grow(points: Floats, mixture: Mixture | None, floor: float, diagonal: bool) -> Mixture:
    """One more component, started where it would explain most. No spread falls below `floor`."""
    size = points.shape[1]
    if mixture is None:
        stray_cost = float(np.log(np.ptp(points, axis=0) + 8 * floor).sum())
        mixture = Mixture(np.ones(1), np.empty((0, size)), np.empty((0, size, size)), stray_cost)
    now = total_costs(mixture.costs(points))
    seeds = points[np.random.default_rng(len(mixture.means)).choice(len(points), min(len(points), 60), replace=False)]
    spread = np.broadcast_to((1.3 * floor) ** 2 * np.eye(size), (len(seeds), size, size))
    trials = Mixture(np.full(len(seeds) + 1, 1 / len(mixture.shares)), seeds, spread, 0).costs(points)[:, :-1]
    best = np.maximum(now[:, None] - trials, 0).sum(axis=0).argmax()
    shares = np.insert(mixture.shares, -1, 1 / len(mixture.shares))
    means, covariances = np.vstack([mixture.means, seeds[best]]), np.concatenate([mixture.covariances, spread[:1]])
    return _refine(points, Mixture(shares / shares.sum(), means, covariances, mixture.stray_cost), floor, diagonal)


def _refine(points: Floats, mixture: Mixture, floor: float, diagonal: bool) -> Mixture:
    identity, before = np.eye(points.shape[1]), np.inf
    for _ in range(ROUNDS):
        costs = mixture.costs(points)
        total = total_costs(costs)
        if before - total.mean() < SETTLED:
            break
        before, belonging = float(total.mean()), np.exp(total[:, None] - costs).T + 1e-12
        sizes = belonging.sum(axis=1)
        means = belonging[:-1] @ points / sizes[:-1, None]
        offsets = points - means[:, None]
        covariances = (offsets * belonging[:-1, :, None]).swapaxes(1, 2) @ offsets / sizes[:-1, None, None]
        spreads, axes = np.linalg.eigh(covariances * identity if diagonal else covariances)
        covariances = (axes * np.maximum(spreads, floor**2)[:, None]) @ axes.swapaxes(1, 2)
        sizes[-1] = max(sizes[-1], MIN_STRAYS * len(points))
        mixture = Mixture(sizes / sizes.sum(), means, covariances, mixture.stray_cost)
    return mixture
