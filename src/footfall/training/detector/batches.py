"""Batches of examples, augmented with the faults of a cheap camera and of an imperfect background model."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from footfall.detection.contract import CHANGE_CURVE
from footfall.training.detector.collages import Collages, log_uniform
from footfall.training.detector.example import SIDE, TrainingImage
from footfall.training.detector.photos import Photo
from footfall.training.detector.renders import Renders
from footfall.types import Floats, Image, Ints

RENDERED_SHARE, PASTED_SHARE = 0.32, 0.13  # the rest are crops of photographs
# The network must find those who stand still too, so many examples show it no change at all.
STILL_PHOTOS, STILL_SCENES = 0.5, 0.2
CAST = 12_000  # different people that can be rendered


@dataclass(frozen=True)
class TrainingBatch:
    """The pictures of one step of training, and the people in them. Places are in pixels."""

    pictures: Image  # (n, side, side, 4): red, green, blue and change
    negative_weights: Floats  # (n, cells, cells), as in TrainingImage
    boxes: Floats  # (m, 4), of the people
    feet: Floats  # (m, 2)
    owners: Ints  # (m,): the picture that each is in


class Batches:
    """Makes batches of renders, pasted crowds and crops of photographs."""

    def __init__(self, photos: Sequence[Photo], seed: int, cast: int = CAST) -> None:
        self._seed, self._random = seed, Random(seed)
        self._collages = Collages(photos, self._random)
        self._renders = Renders(self._collages, cast)
        self._noise = np.random.default_rng(seed).normal(0, 16, (2 * SIDE, 2 * SIDE, 3)).clip(-127, 127).astype(np.int8)

    def batch(self, step: int, size: int) -> TrainingBatch:
        """Return a batch that depends only on the seed and the step, so that training can be resumed."""
        self._random.seed(f"{self._seed} {step}")
        examples, pictures = zip(*(self._example() for _ in range(size)), strict=True)
        boxes = np.array([box for one in examples for box, _ in one.people], np.float32).reshape(-1, 4)
        feet = np.array([feet for one in examples for _, feet in one.people], np.float32).reshape(-1, 2)
        owners = np.repeat(np.arange(size), [len(one.people) for one in examples])
        weights = np.stack([one.negative_weights for one in examples])
        return TrainingBatch(np.stack(pictures), weights, boxes, feet, owners)

    def _example(self) -> tuple[TrainingImage, Image]:
        kind = self._random.random()
        moving = self._random.random() > (STILL_SCENES if kind < RENDERED_SHARE + PASTED_SHARE else STILL_PHOTOS)
        if kind < RENDERED_SHARE:
            example = self._renders.scene()
        elif kind < RENDERED_SHARE + PASTED_SHARE:
            example = TrainingImage(floor := self._renders.floor(), floor.copy())
            self._collages.crowd(example)
        else:
            example = self._collages.mosaic(moving)
        if moving or kind < RENDERED_SHARE + PASTED_SHARE:
            self._collages.clutter(example)
        both = self._through_lens(np.vstack([example.picture, example.background]), soft=kind < RENDERED_SHARE)
        picture = self._compressed(both[:SIDE])
        if not moving and self._random.random() < 0.5:
            change = np.zeros((SIDE, SIDE), np.uint8)
        else:
            change = self._change(picture, both[SIDE:] if moving else both[:SIDE])
        return example, cv2.merge([picture, change])

    def _through_lens(self, picture: Image, soft: bool) -> Image:
        """Imitate a poor lens, in any light. A render has hard edges that no camera gives, so it is always `soft`."""
        random, size = self._random, picture.shape[1::-1]
        if soft:
            picture = cv2.GaussianBlur(picture, (5, 5), random.uniform(0.5, 1.2))
        if random.random() < 0.3:
            shrink = random.uniform(0.4, 0.8)
            picture = cv2.resize(cv2.resize(picture, None, fx=shrink, fy=shrink), size)
        if random.random() < 0.2:  # cameras sharpen, which puts a halo round everything
            halo = random.uniform(0.5, 2)
            picture = cv2.addWeighted(picture, 1 + halo, cv2.blur(picture, (5, 5)), -halo, 0)
        if random.random() < 0.1:
            picture = cv2.blur(picture, random.choice([(3, 1), (5, 1), (1, 3), (1, 5)]))
        saturation = 0 if random.random() < 0.12 else random.uniform(0.4, 1.3)
        mixing = saturation * np.eye(3) + (1 - saturation) / 3
        tint = np.array([[log_uniform(random, 0.85, 1.18)] for _ in range(3)]) if saturation else 1
        picture = cv2.transform(picture, mixing * tint)
        gain = log_uniform(random, *random.choice([(0.8, 1.2), (0.8, 1.2), (0.8, 1.2), (0.35, 1.0), (1.0, 1.8)]))
        haze, gamma = random.choice([0, 0, random.uniform(0, 70)]), log_uniform(random, 0.7, 1.4)
        curve = haze + (255 - haze) * gain * np.linspace(0, 1, 256) ** gamma
        return cv2.LUT(picture, curve.clip(0, 255).astype(np.uint8))

    def _compressed(self, picture: Image) -> Image:
        random = self._random
        if random.random() < 0.4:
            top, left = random.randrange(SIDE), random.randrange(SIDE)
            noise = self._noise[top : top + SIDE, left : left + SIDE]
            picture = cv2.addWeighted(picture, 1, noise, log_uniform(random, 0.05, 0.5), 0, dtype=cv2.CV_8U)
        if random.random() < 0.4:
            coded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(log_uniform(random, 15, 80))])[1]
            picture = np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR))
        return picture

    def _change(self, picture: Image, background: Image) -> Image:
        """Return the network's fourth input: how far the picture differs from an imperfect background."""
        random = self._random
        if random.random() < 0.2:  # the camera shakes
            background = np.roll(background, (random.randint(-2, 2), random.randint(-2, 2)), (0, 1))
        if random.random() < 0.25:  # the light has changed in places, or a crowd has smeared the background
            patches = np.array([max(random.gauss(-0.2, 0.3), 0) for _ in range(49)], np.float32).reshape(7, 7)
            share = cv2.resize(patches, (SIDE, SIDE)).clip(0, 1)
            background = cv2.blendLinear(np.full_like(background, random.randrange(256)), background, share, 1 - share)
        side = round(SIDE / log_uniform(random, 1, 4))  # the background model may be coarser than the picture
        seen, empty = (cv2.cvtColor(cv2.resize(one, (side, side)), cv2.COLOR_RGB2YUV) for one in (picture, background))
        difference = cv2.transform(cv2.absdiff(seen, empty), np.full((1, 3), log_uniform(random, 0.6, 1.3)))
        return cv2.resize(cv2.LUT(difference, CHANGE_CURVE), (SIDE, SIDE))
