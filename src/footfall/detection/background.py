"""The empty scene, kept up to date, and what stands in front of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from footfall.detection import pixels
from footfall.detection.blobs import Box, find_blobs
from footfall.detection.ghosts import Window, alike, is_ghost, resting_patches
from footfall.detection.upsets import camera_movement, local_gains, move, other_view, upset, widespread
from footfall.types import Bools, Floats, Frame, Image
from footfall.video.colour import as_picture

UPKEEP_S = 0.45  # how often the model learns and looks for ghosts
ADAPT_S = 4.0  # time constant of the background where nobody is
NOISE_S = 15.0
FURNITURE_S = 300.0  # what stays this long has become part of the scene
SEED_FRAMES = 21
RELIGHT_GAIN, RELIGHT_SHARE = 0.1, 0.03
LEAST_NOVELTY = 0.35
_MARGIN = np.ones((7, 7), np.uint8)


@dataclass(frozen=True)
class Foreground:
    frame: Frame
    labels: Image  # as in `pixels`
    blobs: list[Box]
    shift: Floats  # how far the picture has moved since the first frame
    moved: bool  # whether the camera has, since the last frame
    upset: bool  # whether the background had to be taken afresh
    vacated: list[tuple[Box, float]]  # ghosts just found: a box, and since when it was held

    def __deepcopy__(self, _: object) -> "Foreground":
        return self  # nothing ever changes one


class Background:
    def __init__(self, opening: Sequence[Frame]) -> None:
        """Learn the scene from the opening frames, which are then passed to `subtract` like any others."""
        first = opening[0]
        self._luma, self._chroma = first.luma.astype(np.float32), first.chroma.astype(np.float32)
        self._noise, self._chroma_noise = np.ones_like(self._luma), np.ones_like(self._chroma)
        self._busy = np.zeros_like(first.luma)
        self._shift = np.zeros(2)
        self._panning = 0  # frames for which to keep watching the camera
        self._learnt_at = np.full(first.luma.shape, first.time)
        self._busy_for = np.zeros_like(self._luma)
        self._former = np.full_like(self._luma, np.nan)  # what was given up on no evidence, and may come back
        self._upkept, self._opened_at = first, first.time
        self._seed(opening)
        self._labels = self._label(first)
        self.view = self._picture()

    def subtract(self, frame: Frame) -> Foreground:
        labels = self._label(frame)
        sudden, (things, blobs) = upset(labels, self._labels), self._things(frame, labels)
        lit = cv2.countNonZero(labels) - cv2.countNonZero(things)
        relit = abs(self._light[0, 0] - 1) > RELIGHT_GAIN or lit > RELIGHT_SHARE * labels.size
        upkeep = frame.time - self._upkept.time >= UPKEEP_S
        # A slow pan is never sudden, but it leaves change all over the picture.
        moved = self._follow_camera(frame) if sudden or self._panning or (upkeep and widespread(labels)) else False
        self._panning = 3 if moved else max(self._panning - 1, 0)
        if sudden or moved or relit:
            free = self._follow_light(frame)
            if sudden or moved:
                self._presume(frame, free)
            things, blobs = self._things(frame, labels := self._label(frame))
        self._labels, self._busy = labels, _surroundings(things, blobs)
        vacated = []
        if upkeep:
            vacated = self._lay_ghosts(frame, things, blobs, self._upkept)
            self._learn(frame, things)
            self._clear_view([box for box, since in vacated if since <= self._opened_at])
        return Foreground(frame, things, blobs, self._shift, moved, sudden or moved, vacated)

    def _clear_view(self, boxes: list[Box]) -> None:
        """Whoever stood through the opening was taken for part of the scene, and must not stay in its picture."""
        for left, top, right, bottom in boxes:
            around = np.s_[max(top - 8, 0) : bottom + 8, max(left - 8, 0) : right + 8]
            self.view = self.view.copy()
            self.view[around] = self._picture()[around]

    def _things(self, frame: Frame, labels: Image) -> tuple[Image, list[Box]]:
        """The labels and blobs less specks and patches of light, which the background is left to take in."""
        blobs = [
            box for box in find_blobs(labels) if pixels.novelty(frame.luma, self._luma, labels, *box) > LEAST_NOVELTY
        ]
        things = np.zeros_like(labels)
        for left, top, right, bottom in blobs:
            things[top:bottom, left:right] = labels[top:bottom, left:right]
        return things, blobs

    def _seed(self, opening: Sequence[Frame]) -> None:
        """The median of frames that show the same view as the first, less whoever stood through most of them."""
        spread = np.unique(np.linspace(0, len(opening) - 1, SEED_FRAMES).astype(int))
        seeds = [0, *(i for i in spread[1:] if self._same_view(opening[i]))]
        same = [opening[i] for i in seeds]
        self._luma, self._noise = _median_and_noise([frame.luma for frame in same])
        self._chroma, self._chroma_noise = _median_and_noise([frame.chroma for frame in same])
        for i in seeds:
            things, blobs = self._things(opening[i], self._label(opening[i]))
            self._lay_ghosts(opening[i], things, blobs, opening[i + 3 if i + 3 < len(opening) else 0])
        self._learnt_at[:] = opening[0].time
        self._busy = _surroundings(*self._things(opening[0], self._label(opening[0])))

    def _same_view(self, frame: Frame) -> bool:
        self._fit_light(frame)
        relit = np.abs(self._light[0] @ [[64, 192], [1, 1]] - [64, 192]).max() > 12
        return not relit and not other_view(self._luma, frame.luma)

    def _fit_light(self, frame: Frame) -> None:
        self._light = pixels.fit_light(frame.luma, frame.chroma, self._luma, self._chroma, self._busy)

    def _label(self, frame: Frame) -> Image:
        self._fit_light(frame)
        model = (self._luma, self._chroma, self._noise, self._chroma_noise, self._light)
        return cv2.medianBlur(pixels.label_pixels(frame.luma, frame.chroma, *model), 3)

    def _follow_camera(self, frame: Frame) -> bool:
        """Move the model with the picture, if that has moved."""
        movement = camera_movement(self._luma, frame.luma)
        if not movement.any():
            return False
        self._shift = self._shift + movement
        for plane in (self._luma, self._former, self._noise, self._busy_for, self._busy):
            move(plane, movement)
        for plane in (*self._chroma, *self._chroma_noise):
            move(plane, movement / 2)
        return True

    def _follow_light(self, frame: Frame) -> Bools:
        """Light the model as the frame is lit, place by place. Returns the pixels that nobody can have reached."""
        self._fit_light(frame)
        self._luma[:] = self._luma * self._light[0, 0] + self._light[0, 1]
        self._chroma[:] = self._chroma * self._light[1:, :1, None] + self._light[1:, 1:, None]
        self._light[:] = (1, 0)
        reach = 2 * (len(self._luma) // 48) + 1  # about as far as someone gets in one frame
        free = cv2.dilate(self._busy, np.ones((reach, reach), np.uint8)) == 0
        gains = local_gains(self._luma, frame.luma, free)
        self._luma[:] = pixels.BLACK + (self._luma - pixels.BLACK) * gains
        self._chroma[:] = pixels.GREY + (self._chroma - pixels.GREY) * gains[::2, ::2]
        return free

    def _learn(self, frame: Frame, things: Image) -> None:
        elapsed = min(frame.time - self._upkept.time, 4 * UPKEEP_S)
        rates = (elapsed / ADAPT_S, elapsed / NOISE_S)
        pixels.learn(frame.luma, self._luma, self._noise, self._busy, self._light[0], *rates)
        busy = np.ascontiguousarray(self._busy[::2, ::2])
        for i in range(2):
            pixels.learn(frame.chroma[i], self._chroma[i], self._chroma_noise[i], busy, self._light[1 + i], *rates)

        self._busy_for += elapsed
        np.multiply(self._busy_for, things > 0, out=self._busy_for)
        if self._busy_for.max() > FURNITURE_S:
            self._presume(frame, self._busy_for > 0.9 * FURNITURE_S)
        self._upkept = frame

    def _lay_ghosts(self, frame: Frame, labels: Image, blobs: list[Box], other: Frame) -> list[tuple[Box, float]]:
        vacated = []
        gain, offset = self._light[0]
        for window, mask in resting_patches(labels, blobs, frame.luma, other.luma):
            seen = frame.luma[window]
            if alike(seen, gain * self._former[window] + offset, mask) or is_ghost(seen, self._luma[window], mask):
                left, top, width, height = cv2.boundingRect(mask)
                left, top = left + window[1].start, top + window[0].start
                since = float(np.median(self._learnt_at[window][mask > 0]))
                vacated.append(((left, top, left + width, top + height), since))
                self._adopt(frame, window, cv2.dilate(mask, _MARGIN) > 0)
        return vacated

    def _presume(self, frame: Frame, mask: Bools) -> None:
        former = self._luma.copy()
        self._adopt(frame, (slice(0, None), slice(0, None)), mask)
        np.copyto(self._former, former, where=mask)

    def _adopt(self, frame: Frame, window: Window, mask: Bools) -> None:
        """Make part of the frame the background."""
        rows, columns = window
        (gain, offset), *colours = self._light
        np.copyto(self._former[window], np.nan, where=mask)
        np.copyto(self._luma[window], (frame.luma[window] - offset) / gain, where=mask)
        np.copyto(self._learnt_at[window], frame.time, where=mask)
        np.copyto(self._busy_for[window], 0, where=mask)
        half = mask[rows.start % 2 :: 2, columns.start % 2 :: 2]
        top, left = (rows.start + 1) // 2, (columns.start + 1) // 2
        halved = (slice(top, top + half.shape[0]), slice(left, left + half.shape[1]))
        for seen, back, (gain, offset) in zip(frame.chroma, self._chroma, colours, strict=True):
            np.copyto(back[halved], (seen[halved] - offset) / gain, where=half)

    def _picture(self) -> Image:
        return as_picture(self._luma.clip(0, 255).astype(np.uint8), self._chroma.clip(0, 255).astype(np.uint8))


def _median_and_noise(planes: list[Image]) -> tuple[Image, Image]:
    """Noise is the usual change from one seed to the next, which someone who stands there for long does not raise."""
    changes = [np.maximum(a, b) - np.minimum(a, b) for a, b in pairwise(planes)] or [np.ones_like(planes[0])]
    noise = _median(changes) + 0.3
    return _median(planes), cv2.blur(noise.reshape(-1, noise.shape[-1]), (3, 3)).reshape(noise.shape)


def _median(planes: list[Image]) -> Image:
    """Bit by bit from the top, which is many times faster than sorting every pixel."""
    stack, median = np.stack(planes), np.zeros_like(planes[0])
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        higher = median | bit
        median = np.where((stack >= higher).sum(0, dtype=np.uint8) > len(stack) // 2, higher, median)
    return median.astype(np.float32)


def _surroundings(things: Image, blobs: list[Box]) -> Image:
    busy = np.zeros_like(things)
    for left, top, right, bottom in blobs:
        around = (slice(max(top - 2, 0), bottom + 2), slice(max(left - 2, 0), right + 2))
        busy[around] = cv2.dilate(things[around], _MARGIN)
    return busy
