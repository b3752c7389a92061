"""Flow by the energy of Brox et al., with large pictures shared among threads."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from footfall.action.flow.energy import minimise
from footfall.action.flow.pyramid import coarse_to_fine
from footfall.threads import in_threads
from footfall.types import Floats

BAND_ROWS, BAND_PIXELS = 128, 20_000  # bands depend on the picture alone, so the result is the same on any machine
OVERLAP = 8  # rows that a band solves beyond its own, to hide the seam


@dataclass(frozen=True)
class Brox:
    """A solver for grey values from 0 to 255. Call it with two pictures to get a (2, height, width) flow."""

    alpha: float = 7.0  # smoothness
    gamma: float = 3.0  # gradient constancy
    blur: float = 0.6  # pixels
    ratio: float = 0.85  # of each scale's size to the next
    coarse_warps: int = 3  # scales with under a third of the pixels are cheap; the finer ones warp once
    reweightings: int = 3  # for each warp
    sweeps: int = 4  # for each reweighting
    median: int = 5  # pixels: the side of the median filter

    def __call__(self, first: Floats, second: Floats) -> Floats:
        before, after = (cv2.GaussianBlur(picture, (5, 5), self.blur) for picture in (first, second))
        return coarse_to_fine(before, after, partial(self._refine, first.size), self.ratio, self.median)  # type: ignore[arg-type]

    def _refine(self, full_size: int, first: Floats, second: Floats, flow: Floats) -> Floats:
        height, warps = len(first), self.coarse_warps if 3 * first.size < full_size else 1
        settings = float(self.alpha), float(self.gamma), warps, self.reweightings, self.sweeps
        if first.size < BAND_PIXELS or height < 8 * OVERLAP:
            return minimise(first, second, flow, 0, height, *settings)

        def solve(band: tuple[int, int]) -> Floats:
            top, bottom = max(band[0] - OVERLAP, 0), min(band[1] + OVERLAP, height)
            return minimise(first, second, flow, top, bottom, *settings)[:, band[0] - top : band[1] - top]

        bands = 2 * max(round(height / (2 * BAND_ROWS)), 1)
        return np.concatenate(in_threads(solve, list(pairwise(height * i // bands for i in range(bands + 1)))), axis=1)
