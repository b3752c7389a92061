"""Heat maps of where people walk and where they stand, as translucent PNGs in base64."""

import base64

import cv2
import numpy as np

from footfall.measures.observations import Observations
from footfall.reports.paths import CANVAS, Drawing
from footfall.types import Floats

CELLS = 200  # along the longer side
SAMPLES = 400_000  # sparse tracks are filled in up to about so many points
MAX_FILLED = 12


def heat_of_paths(observations: Observations, drawing: Drawing) -> str | None:
    """Return a map of the ground covered, so that a slow walker weighs no more than a fast one."""
    walking = (observations.seconds > 0) & ~observations.stopped
    rows = np.flatnonzero(walking[:-1] & walking[1:] & (np.diff(observations.who) == 0))
    begins, steps = observations.points[rows], observations.points[rows + 1] - observations.points[rows]
    parts = int(np.clip(SAMPLES // max(len(rows), 1), 1, MAX_FILLED))
    lengths = np.hypot(*steps.T)
    grids = (_grid(drawing, begins + steps * (part + 0.5) / parts, lengths) for part in range(parts))
    return _coloured(np.sum(list(grids), axis=0), 1.8)


def heat_of_stops(observations: Observations, drawing: Drawing) -> str | None:
    """Return a map of the time spent standing."""
    stopped = observations.stopped
    return _coloured(_grid(drawing, observations.points[stopped], observations.seconds[stopped]), 3.0)


def _grid(drawing: Drawing, points: Floats, weights: Floats) -> Floats:
    width, height = (max(round(side * CELLS / CANVAS), 1) for side in (drawing.width, drawing.height))
    x, y = np.floor((points - drawing.origin) * drawing.scale * CELLS / CANVAS).T
    on = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    cells = (y[on] * width + x[on]).astype(np.int64)
    return np.bincount(cells, weights[on], width * height).reshape(height, width).astype(float)


def _coloured(grid: Floats, spread: float) -> str | None:
    """Return the smoothed grid in viridis, which reads the same to the colour-blind and in grey; or None if empty."""
    if not grid.any():
        return None
    smooth = cv2.GaussianBlur(grid, (0, 0), spread)
    level = np.sqrt(np.clip(smooth / np.quantile(smooth[smooth > 1e-3 * smooth.max()], 0.995), 0, 1))
    level = (level * 48).round() / 48  # few colours make a small file
    colours = cv2.applyColorMap((255 * level).astype(np.uint8), cv2.COLORMAP_VIRIDIS)
    opacity = (225 * np.clip(3.5 * level - 0.15, 0, 1)).astype(np.uint8)
    return base64.b64encode(cv2.imencode(".png", np.dstack([colours, opacity]))[1].data).decode()
