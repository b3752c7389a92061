"""Changes of the whole picture: the light, and the camera's aim."""

import cv2
import numpy as np

from footfall.detection import pixels
from footfall.types import Bools, Floats, Image

UPSET_CELL = 16  # pixels
UPSET_SHARE = 0.12  # of the cells: people cannot appear in so many from one frame to the next
UPSET_SPREAD = 0.45  # of the rows and of the columns of cells
LEAST_MOVEMENT = 0.5  # pixels
WIDESPREAD = 0.35  # of the cells
MOVED_SHARE, TURNED_SHARE = 0.15, 0.5  # of the cells


def camera_movement(back: Image, luma: Image) -> Floats:
    """How far the picture has moved from the background, or zeros."""
    window = cv2.createHanningWindow(back.shape[::-1], cv2.CV_32F)
    movement = np.array(cv2.phaseCorrelate(back * window, luma * window)[0])
    if not np.hypot(*movement) >= LEAST_MOVEMENT:
        return np.zeros(2)
    # Before a plain wall, the correlation follows a person. A camera's movement shows all over the picture.
    move(moved := back.copy(), movement)
    before, after = (_cells(np.abs(_detail(one) - _detail(luma))) + 0.5 for one in (back, moved))
    better, worse = (after < 0.85 * before).mean(), (before < 0.85 * after).mean()
    return movement if better > max(MOVED_SHARE, 2 * worse) else np.zeros(2)


def other_view(back: Image, luma: Image) -> bool:
    """Whether the camera has been moved or turned."""
    was, now = _detail(back), _detail(luma)
    unlike = _cells(np.abs(now - was)) > 0.5 * _cells(np.abs(now) + np.abs(was)) + 0.5
    return bool(unlike.mean() > TURNED_SHARE or camera_movement(back, luma).any())


def _detail(picture: Image) -> Image:
    return cv2.Laplacian(cv2.blur(picture.astype(np.float32), (3, 3)), cv2.CV_32F)


def _cells(plane: Image) -> Image:
    cells = (max(plane.shape[1] // UPSET_CELL, 1), max(plane.shape[0] // UPSET_CELL, 1))
    # Whole cells are several times quicker to average.
    return cv2.resize(plane[: cells[1] * UPSET_CELL, : cells[0] * UPSET_CELL], cells, interpolation=cv2.INTER_AREA)


def upset(labels: Image, before: Image) -> bool:
    """Whether change has appeared all over the picture at once."""
    if cv2.countNonZero(labels) - cv2.countNonZero(before) < labels.size / 200:
        return False
    fresh = _changed_cells(labels) > cv2.dilate(_changed_cells(before), np.ones((3, 3)))
    return bool(fresh.mean() > UPSET_SHARE and min(fresh.any(axis=0).mean(), fresh.any(axis=1).mean()) > UPSET_SPREAD)


def widespread(labels: Image) -> bool:
    return cv2.countNonZero(labels) > labels.size / 100 and bool(_changed_cells(labels).mean() > WIDESPREAD)


def _changed_cells(labels: Image) -> Image:
    return (_cells(cv2.min(labels, 1) * 255) > 8).astype(np.uint8)


def local_gains(back: Image, seen: Image, free: Bools) -> Image:
    """How much brighter the free pixels round each place have become. It holds behind people too."""
    window = (max(len(back) // 7, 1),) * 2
    lit = (np.where(free, plane - np.float32(pixels.BLACK - 1), 0).clip(0) for plane in (seen, back))
    now, was = (cv2.blur(cv2.blur(plane, window), window) + 1e-2 for plane in lit)
    return now / was


def move(plane: Image, by: Floats) -> None:
    matrix = np.array([[1, 0, by[0]], [0, 1, by[1]]])
    plane[:] = cv2.warpAffine(plane, matrix, plane.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
