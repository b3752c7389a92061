"""Each regime is a Gaussian over velocity (the paper's equation 1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from footfall.compiled import kernel
from footfall.types import REGIMES, Floats

STOPPED_SPREAD = 0.08  # of walking speed; with the next, "stopped" is under about a quarter of it
WALKING_SPREAD = 0.5  # wide enough for the four directions to cover the diagonals
MIN_SPREAD = 0.05  # of the usual step


@dataclass(frozen=True)
class Regimes:
    names: tuple[str, ...]
    means: Floats  # (c, 2)
    covariances: Floats  # (c, 2, 2)


def untrained_regimes() -> Regimes:
    """The paper's five, in units of walking speed. Up is towards the top of the picture, where y is less."""
    means = np.array([(0, -1), (0, 1), (-1, 0), (1, 0), (0, 0)], float)
    spreads = np.array([WALKING_SPREAD] * 4 + [STOPPED_SPREAD])
    return Regimes(REGIMES, means, spreads[:, None, None] ** 2 * np.eye(2))


def fit_regimes(steps: Floats, labels: Sequence[Any]) -> Regimes:
    """Equation 2. Spreads have a floor, or a regime whose steps are all the same would rule out every other step."""
    names, which = np.unique(np.asarray(labels), return_inverse=True)
    groups = [steps[which == number] for number in range(len(names))]
    floor = (MIN_SPREAD * float(np.sqrt(np.mean(steps**2))) or 1.0) ** 2
    spreads, axes = np.linalg.eigh([np.cov(group.T, bias=True) for group in groups])
    covariances = (axes * np.maximum(spreads, floor)[:, None]) @ axes.swapaxes(1, 2)
    return Regimes(tuple(map(str, names)), np.array([group.mean(axis=0) for group in groups]), covariances)


@kernel
def regime_costs(steps: Floats, means: Floats, covariances: Floats, noise: Floats) -> Floats:
    """−log N(step | mean, covariance + noise²) in nats, for each step and regime. `noise` is along x and y."""
    costs, terms = np.empty((len(steps), len(means))), np.empty((len(means), 4))
    for k in range(len(means)):
        xx, xy, yy = covariances[k, 0, 0] + noise[0] ** 2, covariances[k, 0, 1], covariances[k, 1, 1] + noise[1] ** 2
        determinant = xx * yy - xy * xy
        terms[k, 0], terms[k, 1], terms[k, 2] = yy / 2 / determinant, -xy / determinant, xx / 2 / determinant
        terms[k, 3] = np.log(2 * np.pi) + 0.5 * np.log(determinant)
    for i in range(len(steps)):
        for k in range(len(means)):
            x, y = steps[i, 0] - means[k, 0], steps[i, 1] - means[k, 1]
            costs[i, k] = (terms[k, 0] * x + terms[k, 1] * y) * x + terms[k, 2] * y * y + terms[k, 3]
    return costs
