"""Carry boxes from one frame to the next by optical flow, which costs a hundredth of a network."""

import cv2
import numpy as np

from footfall.types import Bools, Floats, Image

GRID = np.stack(np.meshgrid(np.linspace(0.3, 0.7, 4), np.linspace(0.12, 0.65, 6)), -1).reshape(-1, 2)  # head and torso
ROUND_TRIP = 1.5  # pixels by which a point may miss its start when followed there and back
LEAST_POINTS = 5


def carry(boxes: Floats, before: Image, after: Image) -> tuple[Floats, Bools]:
    """The boxes in the later frame, and which of them could be followed."""
    if not len(boxes):
        return boxes, np.ones(0, bool)
    start = (boxes[:, None, :2] + GRID * (boxes[:, None, 2:] - boxes[:, None, :2])).astype(np.float32)
    there = _follow(before, after, start)
    sound = np.linalg.norm(_follow(after, before, np.nan_to_num(there)) - start, axis=2) < ROUND_TRIP
    sound &= ~np.isnan(there[..., 0])
    followed = sound.sum(axis=1) >= LEAST_POINTS
    moves = np.zeros((len(boxes), 2))
    moves[followed] = np.nanmedian(np.where(sound[..., None], there - start, np.nan)[followed], axis=1)
    return boxes + np.tile(moves, 2), followed


def _follow(before: Image, after: Image, points: Floats) -> Floats:
    flat = points.reshape(-1, 1, 2)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, flat, flat.copy(), winSize=(13, 13), maxLevel=4)
    return np.where(found[..., None], moved, np.nan).reshape(points.shape)
