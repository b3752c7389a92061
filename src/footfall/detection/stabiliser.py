"""Follow a camera that drifts, shakes or is nudged, by matching corners with those of a key frame."""

from dataclasses import replace

import cv2
import numpy as np

from footfall.types import Floats, Frame, Image

CORNERS, MIN_CORNERS = 80, 10
CHECK_S = 1.0  # between two measurements while the camera is steady
MIN_MOVEMENT = 0.6  # pixels
MIN_AGREEMENT, MIN_SPREAD = 0.25, 0.4  # of the corners, and of the picture's sides: less may be someone walking
MAX_SHIFT = 0.1  # of the picture's longer side; further from the key frame, the view is a new one
IDENTITY: Floats = np.eye(3)


class Stabiliser:
    """Keeps the camera's `pose` up to date."""

    def __init__(self, first: Frame) -> None:
        self.pose = IDENTITY
        """From this frame's pixels to those of the first frame, as a 3×3 matrix."""
        self._from_key: Floats  # from the key frame's pixels to this frame's
        self._set_key(first.luma, np.zeros_like(first.luma))
        self._due = first.time

    def update(self, frame: Frame, urgent: bool, people: Image) -> None:
        """Measure the pose if that is due. `urgent` is for a frame in which much has moved.

        `people` is 1 where someone is. Their corners are left out, as a crowd has more than the floor.
        """
        if frame.time < self._due and not urgent:
            return
        found, self._due = self._measure(frame.luma, people), frame.time + CHECK_S
        if found is None:  # the light or the furniture has changed, or a crowd hides the corners
            self._set_key(frame.luma, people)
        elif _distance(found, self._from_key, frame.luma.shape) >= MIN_MOVEMENT:
            away = _distance(found, IDENTITY, frame.luma.shape)
            self._from_key = found if away >= MIN_MOVEMENT else IDENTITY
            self.pose, self._due = self._key_pose @ np.linalg.inv(self._from_key), frame.time
            if away > MAX_SHIFT * max(frame.luma.shape):
                self._set_key(frame.luma, people)

    def steadied(self, frame: Frame) -> Frame:
        """Return the frame as the camera would have seen it from its first pose."""
        if self.pose is IDENTITY:
            return frame
        chroma = np.stack([warp(plane, self.pose * [1, 1, 0.5]) for plane in frame.chroma])
        return replace(frame, luma=warp(frame.luma, self.pose), chroma=chroma)

    def _set_key(self, luma: Image, people: Image) -> None:
        self._key_pose, self._from_key = self.pose, IDENTITY
        corners = cv2.goodFeaturesToTrack(luma, CORNERS, 0.005, max(luma.shape) / 16, mask=1 - people)
        self._key, self._corners = _levelled(luma), np.empty((0, 1, 2), np.float32) if corners is None else corners

    def _measure(self, luma: Image, people: Image) -> Floats | None:
        """Return the similarity transform from the key frame to this one, or None if too few corners agree on any."""
        columns, rows = self._corners[:, 0].astype(int).T
        if len(corners := self._corners[people[rows, columns] == 0]) < MIN_CORNERS:
            return None
        guess = cv2.transform(corners, self._from_key[:2])
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._key, _levelled(luma), corners, guess.copy(), winSize=(13, 13), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        needed, followed = max(MIN_AGREEMENT * len(corners), MIN_CORNERS), found.ravel() > 0
        if np.count_nonzero(followed & (np.abs(moved - guess).max(axis=(1, 2)) < MIN_MOVEMENT / 2)) >= needed:
            return self._from_key
        if np.count_nonzero(followed) < needed:
            return None
        matrix, agree = cv2.estimateAffinePartial2D(corners[followed], moved[followed], ransacReprojThreshold=0.7)
        if matrix is None or agree.sum() < needed:
            return None
        spread = np.ptp(corners[followed][agree.ravel() > 0, 0], axis=0) / luma.shape[::-1]
        return np.vstack([matrix, [0, 0, 1]]) if spread.min() >= MIN_SPREAD else None


def warp(plane: Image, matrix: Floats) -> Image:
    """Return a plane with its pixels moved by an affine 3×3 matrix."""
    return cv2.warpAffine(plane, matrix[:2], plane.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _levelled(luma: Image) -> Image:
    """Return the picture less its local mean, so that a change of light moves no corner."""
    return cv2.addWeighted(luma, 1, cv2.blur(luma, (15, 15)), -1, 128)


def _distance(first: Floats, second: Floats, shape: tuple[int, ...]) -> float:
    """Return how many pixels apart two matrices put a point of the picture's middle part, at most."""
    height, width = shape
    return float(np.abs((first - second) @ [[width / 4, 0.75 * width], [height / 4, 0.75 * height], [1, 1]]).max())
