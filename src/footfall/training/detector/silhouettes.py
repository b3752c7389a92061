"""What a COCO annotation tells beyond its box: the outline, and where the feet are."""

from typing import Any

import cv2
import numpy as np

from footfall.types import Floats, Image

SHOULDERS, HIPS, ANKLES = [5, 6], [11, 12], [15, 16]  # among COCO's 17 keypoints
BONES = [(5, 7), (7, 9), (6, 8), (8, 10), (11, 13), (13, 15), (12, 14), (14, 16), (5, 11), (6, 12), (5, 6), (3, 4)]
LEG = 1.8  # torsos from the hips to the ground
STANDING_ASPECT = 2.3  # a box this much taller than wide holds a whole person
POSED_SIDE, UNPOSED_SIDE = 128, 40  # pixels at which an outline is cut; with no pose it is a rough blob at any size


def keypoints_of(annotation: dict[str, Any], scale: float) -> Floats:
    """Return the annotation's scaled keypoints as (17, 2), with NaN for those that are not marked."""
    marked = np.array(annotation.get("keypoints") or [0] * 51, float).reshape(-1, 3)
    return np.where(marked[:, 2:] > 0, marked[:, :2] * scale, np.nan)


def feet_of(box: Floats, keypoints: Floats) -> Floats:
    """Return where the person stands, even if that is hidden, or NaN where there is no telling."""
    left, top, right, bottom = box
    shoulders, hips, ankles = (keypoints[pair] for pair in (SHOULDERS, HIPS, ANKLES))
    if not np.isnan(ankles).all():
        x, y = np.nanmean(ankles, axis=0)
        return np.array([(2 * x + left + right) / 4, bottom if y > top + 0.75 * (bottom - top) else y])
    if not np.isnan([shoulders, hips]).any():
        waist, torso = hips.mean(0), hips.mean(0) - shoulders.mean(0)
        return np.array([waist[0], max(waist[1] + LEG * np.hypot(*torso), bottom)])
    if np.isnan(keypoints).all() and bottom - top > STANDING_ASPECT * (right - left):
        return np.array([(left + right) / 2, bottom])
    return np.full(2, np.nan)


def drawn_mask(polygons: list[list[float]], scale: float, shape: tuple[int, ...]) -> Image:
    """Return the mask of an annotation's polygons."""
    points = [(np.reshape(polygon, (-1, 2)) * scale).round().astype(np.int32) for polygon in polygons]
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), points, 1)


def guessed_mask(picture: Image, box: Floats, keypoints: Floats) -> Image:
    """Return a mask from GrabCut, seeded with the skeleton, or with an ellipse where there is none."""
    mask, posed, size = np.zeros(picture.shape[:2], np.uint8), not np.isnan(keypoints).all(), box[2:] - box[:2]
    near = (box[:2] - 0.12 * size.max() - 2).clip(0).astype(int)
    far = (box[2:] + 0.12 * size.max() + 2).astype(int)
    window = np.s_[near[1] : far[1], near[0] : far[0]]
    scale = min((POSED_SIDE if posed else UNPOSED_SIDE) / size.max(), 1.0)
    crop = cv2.resize(picture[window], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    labels = _seeds(crop.shape[:2], (box - np.tile(near, 2)) * scale, (keypoints - near) * scale)
    if min(np.count_nonzero(labels & 1), np.count_nonzero(~labels & 1)) > 20:
        cv2.setRNGSeed(0)
        cv2.grabCut(crop, labels, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    mask[window] = cv2.resize((labels & 1) * np.uint8(255), mask[window].shape[::-1]) > 127
    return mask


def _seeds(shape: tuple[int, ...], box: Floats, keypoints: Floats) -> Image:
    labels = np.full(shape, cv2.GC_PR_BGD, np.uint8)
    left, top, right, bottom = box.round().astype(int).tolist()
    known = ~np.isnan(keypoints[:, 0])
    points = np.nan_to_num(keypoints).round().astype(np.int32)
    if not known.any():
        for share, label in ((0.95, cv2.GC_PR_FGD), (0.4, cv2.GC_FGD)):
            axes = (share * (right - left), (0.5 + share / 2) * (bottom - top))
            cv2.ellipse(labels, (((left + right) / 2, (top + bottom) / 2), axes, 0), label, -1)
    else:
        trunk = [i for i in (0, 1, 2, 3, 4, *SHOULDERS, *HIPS) if known[i]]
        for share, label in ((0.13, cv2.GC_PR_FGD), (0.02, cv2.GC_FGD)):
            thickness = max(round(share * max(right - left, bottom - top)), 1)
            for first, second in BONES:
                if known[first] and known[second]:
                    cv2.line(labels, points[first].tolist(), points[second].tolist(), label, thickness)
            if trunk:
                neck = points[trunk][points[trunk, 1].argsort()[:2]].mean(0).astype(int).tolist()
                cv2.line(labels, neck, (neck[0], min(top + 3, neck[1])), label, thickness)
                cv2.fillConvexPoly(labels, cv2.convexHull(points[trunk]), label)
    inside = np.zeros(shape, bool)
    inside[top : bottom + 1, left : right + 1] = True
    return labels * inside  # 0 is certain background
