"""How tall and wide a person is at each place in the picture, learnt from those who walk through it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from footfall.detection.blobs import Silhouette

HEIGHT_SPREAD = 0.1  # of the height, between people and from frame to frame
TORSO_GIRTH = (0.24, 0.28)
OVERHEAD_GIRTH = 0.7  # wider than two abreast, so seen from above
LEAST_HEIGHT = 12.0  # pixels
USUAL_HORIZON = 0.2  # picture heights above the top edge, until people have been seen both near and far


@dataclass(frozen=True)
class PersonSize:
    """On level ground, height in the picture is linear in the row of the feet."""

    base: float
    slope: float
    girth: float  # the torso's width, over the height
    least: float  # a place where people would be smaller than this is taken to be off the ground

    @property
    def overhead(self) -> bool:
        return self.girth > OVERHEAD_GIRTH

    def height(self, foot_row: float) -> float:
        return self.base + self.slope * foot_row


def fit_size(silhouettes: Sequence[Silhouette], picture_height: int) -> PersonSize:
    middle, height, girth, likeness, whole = np.array([astuple(one) for one in silhouettes]).T
    if np.quantile(girth / height, 0.4, weights=girth * height, method="inverted_cdf") > OVERHEAD_GIRTH:
        side = np.quantile(
            np.sqrt(girth * height), 0.35, weights=np.where(whole, girth * height, 1e-9), method="inverted_cdf"
        )
        return PersonSize(float(side), 0.0, 1.0, 0.0)
    # Small blobs are mostly pieces of people, and ragged or cut ones are not one whole person.
    trust = height * likeness**4 * np.where(whole, 1, 0.3) + 1e-9
    row = np.average(middle, weights=trust)
    usual_growth = 1 / (row + USUAL_HORIZON * picture_height)

    # Against the middle row, a lost head and lost feet err in opposite ways, so they do not tilt the line.
    # Lines are tried on a grid, as the pieces and groups are too many for least squares alone.
    levels = np.geomspace(height.min(), height.max(), 40)[:, None, None]
    steepness = np.linspace(0, 3, 13)
    ratio = height / np.maximum(levels * (1 + steepness[:, None] * usual_growth * (middle - row)), 1)
    agreement = np.exp(-0.5 * ((ratio - 1) / HEIGHT_SPREAD) ** 2)
    # People break into pieces far more often than they stack, so a blob that is much too tall counts against a line.
    support = (agreement - 0.5 * np.clip(ratio - 1.5, 0, 2)) @ trust
    support -= 0.1 * np.abs(support) * np.abs(steepness - 1)
    best = np.unravel_index(support.argmax(), support.shape)
    weights = agreement[best] * trust / trust.mean() + 1e-9

    row, level = np.average(middle, weights=weights), np.average(height, weights=weights)
    doubt = 3 * (HEIGHT_SPREAD * level) ** 2 * np.sqrt(weights.sum())  # pulls the slope towards the usual one
    covariance, variance = weights @ ((middle - row) * (height - level)), weights @ (middle - row) ** 2
    growth = float(np.clip((covariance + doubt * level * usual_growth) / (variance + doubt), 0, 2.5))
    slope = growth / (1 + growth / 2)
    # Torsos that half match the background look thin, so the upper part of the range is nearer the truth.
    usual_girth = np.quantile((girth / height)[weights > 0.3 * weights.max()], 0.6)
    usual_girth = np.clip(usual_girth, *TORSO_GIRTH)
    least = max(0.55 * float(height[agreement[best] >= agreement[best].max() / 2].min()), LEAST_HEIGHT)
    return PersonSize(float(level - slope * (row + level / 2)), slope, float(usual_girth), least)
