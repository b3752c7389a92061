"""Find the one actor of a clip by its background, where the person network finds nobody or a model asks for it.

An actor who stays in one place is part of the clip's median picture, so subtracting that leaves only their arms.
Against a plain backdrop they show whole as what differs from the rest of each row. That is tried first.
"""

import cv2
import numpy as np

from footfall.action.patches import box_at, box_filling
from footfall.types import Floats, Image

WORKING_PIXELS = 30_000
SAMPLES = 24  # frames that the background is learnt from
MIN_CONTRAST, NOISE_CONTRAST = 14.0, 4.0  # grey levels, and median deviations
SCENERY_SHARE = 0.6  # what stands out in more of the columns than this, all the time, is scenery
TAIL = 0.03  # of the body's area, left out above and below so that raised arms do not count as height
SHAPE_S, PLACE_S = 1.2, 0.12  # how far either side the height and the place are smoothed
ZOOM_S = 0.3
CROPPED_WIDTH = 1.1  # a picture narrower than this many body heights has been cropped round the actor


def locate_by_background(frames: list[Image], times: Floats) -> Floats:
    """Return the actor's box in each frame, as (n, 4) in pixels. It is NaN where no one is in the picture."""
    height, width = frames[0].shape
    shrink = min(1.0, (WORKING_PIXELS / (height * width)) ** 0.5)
    size = max(round(width * shrink), 1), max(round(height * shrink), 1)
    small = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames]
    samples = np.array(small[:: -(-len(small) // SAMPLES)])
    median_frame = np.sort(samples, axis=0)[len(samples) // 2]
    variation = np.abs(samples - median_frame.astype(np.float32)).mean(axis=0)
    motion_weights = np.maximum(variation - 2 * np.median(variation), 0) + 1e-3
    backdrop = np.repeat(np.median(samples[..., ::2], axis=(0, 2)).astype(np.uint8)[:, None], size[0], axis=1)
    background = backdrop if _is_plain(median_frame, backdrop) else median_frame
    contrast = _contrast(samples, background)
    bodies = np.array([_body(cv2.absdiff(frame, background) > contrast, motion_weights) for frame in small])
    boxes = _smoothed_boxes(bodies, times)
    if size[0] < CROPPED_WIDTH * max(_moving_rows(variation), np.nan_to_num(boxes[:, 3] - boxes[:, 1]).max()):
        return np.tile(box_filling(width, height), (len(frames), 1))
    return boxes / shrink


def _moving_rows(variation: Floats) -> int:
    rows = np.flatnonzero(variation.max(axis=1) > MIN_CONTRAST / 4)
    return int(rows[-1] - rows[0]) if len(rows) else 0


def _contrast(pictures: Image, background: Image) -> float:
    noise = float(np.median(np.abs(pictures[..., ::3, ::3] - background[::3, ::3].astype(np.float32))))
    return min(max(NOISE_CONTRAST * noise, MIN_CONTRAST), 3 * MIN_CONTRAST)


def _is_plain(median_frame: Image, backdrop: Image) -> bool:
    stands_out = cv2.absdiff(median_frame, backdrop) > 2 * MIN_CONTRAST
    return bool((stands_out.mean(axis=0) > 0.1).mean() < SCENERY_SHARE)


def _body(mask: Image, variation: Floats) -> tuple[float, float, float, float]:
    """Return the middle, the feet, the height and the area of the blob that moves most."""
    solid = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    joined = cv2.dilate(solid, np.ones((len(mask) // 12 | 1, 3), np.uint8))  # clothes may match the background
    count, labels = cv2.connectedComponents(joined)
    if count < 2:
        return 0.0, 0.0, 0.0, 0.0
    marked = np.flatnonzero(solid.view(bool))
    owners = labels.ravel()[marked].astype(np.intp)
    rows, columns = np.divmod(marked[owners == np.bincount(owners, variation.ravel()[marked]).argmax()], mask.shape[1])
    tail = int(TAIL * len(rows))
    top, bottom = rows[tail], rows[-1 - tail] + 1
    margin = 1.5 * TAIL * (bottom - top)  # the head and the feet are narrower than the rest
    middle = np.sort(columns)[len(columns) // 4 : len(columns) - len(columns) // 4].mean()
    return middle, bottom + margin, bottom - top + 2 * margin, len(rows)


def _smoothed_boxes(bodies: Floats, times: Floats) -> Floats:
    boxes = np.full((len(bodies), 4), np.nan)
    *_, area = bodies.T
    present = area > max(0.1 * float(np.quantile(area, 0.9)), 8.0)
    if not present.any():
        return boxes
    (middle, feet, height, area), times = bodies[present].T, times[present]

    def running(values: Floats, radius_s: float, quantile: float) -> Floats:
        starts, ends = np.searchsorted(times, [times - radius_s - 1e-3, times + radius_s + 1e-3])
        return np.array([np.sort(values[a:b])[int(quantile * (b - a))] for a, b in zip(starts, ends, strict=True)])

    # Someone who bends keeps their area, which a zoom does not, and someone half out of the picture keeps their height.
    bulk = running(np.sqrt(area), ZOOM_S, 0.5)
    by_bulk = bulk * running(height / bulk, SHAPE_S, 0.6)
    by_extent = np.minimum(running(height, ZOOM_S, 0.5), running(height, SHAPE_S, 0.6))
    boxes[present] = box_at(running(middle, PLACE_S, 0.5), running(feet, ZOOM_S, 0.5), np.maximum(by_bulk, by_extent))
    return boxes
