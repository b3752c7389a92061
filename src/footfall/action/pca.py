"""Principal components."""

from collections.abc import Mapping

import numpy as np

from footfall.types import Floats


def learn_projection(points: Floats, dimensions: int) -> dict[str, Floats]:
    """A projection under which the points have a total variance of 1."""
    centre = points.mean(axis=0)
    variances, axes = np.linalg.eigh((points - centre).T @ (points - centre) / len(points))
    return {"centre": centre, "axes": axes[:, -dimensions:] / np.sqrt(variances[-dimensions:].sum() + 1e-6)}


def project(points: Floats, projection: Mapping[str, Floats]) -> Floats:
    return (points - projection["centre"]) @ projection["axes"]
