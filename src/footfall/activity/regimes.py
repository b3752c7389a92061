"""Motion regimes. Each is a Gaussian over velocity (the first paper's equation 1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from footfall.activity.parameters import ACTIVITY, ActivityParameters
from footfall.compiled import kernel
from footfall.types import REGIMES, Floats

MIN_SPREAD = 0.05  # of the usual step


@dataclass(frozen=True)
class Regimes:
    """Named ways of moving, each with the mean and covariance of its velocity."""

    names: tuple[str, ...]
    means: Floats  # (regimes, 2): x to the right, y down
    covariances: Floats  # (regimes, 2, 2)


def untrained_regimes(parameters: ActivityParameters = ACTIVITY) -> Regimes:
    """Return up, down, left, right and stopped, in walking speeds. Up is towards the top of the picture."""
    means = np.array([(0, -1), (0, 1), (-1, 0), (1, 0), (0, 0)], float)
    spreads = np.array([parameters.walking_spread] * 4 + [parameters.stopped_spread])
    return Regimes(REGIMES, means, spreads[:, None, None] ** 2 * np.eye(2))


def fit_regimes(steps: Floats, labels: Sequence[Any]) -> Regimes:
    """Fit one Gaussian to the (n, 2) steps of each label (equation 2).

    Variances have a floor, or a regime whose steps are all the same would rule out every other step.
    """
    names, which = np.unique(np.asarray(labels), return_inverse=True)
    groups = [steps[which == number] for number in range(len(names))]
    floor = (MIN_SPREAD * float(np.sqrt(np.mean(steps**2))) or 1.0) ** 2
    covariances = with_min_variance(np.array([np.cov(group.T, bias=True) for group in groups]), floor)
    return Regimes(tuple(map(str, names)), np.array([group.mean(axis=0) for group in groups]), covariances)


def with_min_variance(covariances: Floats, floor: float) -> Floats:
    """Return the (n, d, d) covariances, widened so that no direction has a variance under `floor`."""
    variances, axes = np.linalg.eigh(covariances)
    return (axes * np.maximum(variances, floor)[:, None]) @ axes.swapaxes(1, 2)


@kernel
def regime_costs(steps: Floats, means: Floats, covariances: Floats, noise: Floats) -> Floats:
    """Return −log N(step | mean, covariance + noise²) in nats, as (steps, regimes).

    `steps` is (n, 2) and contiguous. `noise` is along x and y.
    """
    costs, flat = np.empty((len(means), len(steps))), steps.reshape(-1)  # laid out so that the inner loop is vectorised
    for k in range(len(means)):
        xx, xy, yy = covariances[k, 0, 0] + noise[0] ** 2, covariances[k, 0, 1], covariances[k, 1, 1] + noise[1] ** 2
        determinant, mean_x, mean_y = xx * yy - xy * xy, means[k, 0], means[k, 1]
        of_xx, of_xy, of_yy = yy / 2 / determinant, -xy / determinant, xx / 2 / determinant
        constant = np.log(2 * np.pi) + 0.5 * np.log(determinant)
        for i in range(len(steps)):
            x, y = flat[2 * i] - mean_x, flat[2 * i + 1] - mean_y
            costs[k, i] = (of_xx * x + of_xy * y) * x + of_yy * y * y + constant
    return costs.T
