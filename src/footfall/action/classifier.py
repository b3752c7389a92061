"""A trained multi-channel SVM. It needs only NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from footfall.action.channels import distances, embed
from footfall.action.motion import Motion
from footfall.types import Bools, Floats, Ints

BIAS = 0.1  # added to the kernel, where it stands in for each machine's offset


@dataclass(frozen=True)
class Channel:
    name: str
    scale: float  # A_c, the mean distance between training examples
    learnt: Mapping[str, Floats]
    examples: Floats


@dataclass(frozen=True)
class Classifier:
    channels: tuple[Channel, ...]
    segments: int
    mirror: bool
    sharpness: float | None
    cost: float  # C
    weights: Floats  # (examples, classes)
    classes: Ints  # of the examples
    steepness: float  # turns scores into log-probabilities
    reach: float  # a clip further than this from every example of its best class is of no known class

    def judge(self, motions: Sequence[Motion]) -> tuple[Floats, Bools]:
        """The probabilities, of shape (clips, classes), and whether each clip is like its best class at all."""
        views = with_mirrored(motions) if self.mirror else motions
        each = [
            distances(embed(channel.name, channel.learnt, views, self.segments), channel.examples) / channel.scale
            for channel in self.channels
        ]
        apart = np.mean(each, axis=0).reshape(-1, len(motions), len(self.classes)).min(axis=0)
        scores = similarity(apart, self.sharpness, len(self.channels)) @ self.weights
        nearest = np.where(self.classes == scores.argmax(axis=1)[:, None], apart, np.inf).min(axis=1)
        return softmax(self.steepness * scores), nearest <= self.reach


def with_mirrored(motions: Sequence[Motion]) -> list[Motion]:
    return [*motions, *(motion.mirrored() for motion in motions)]


def similarity(apart: Floats, sharpness: float | None, channels: int) -> Floats:
    """The Gaussian kernel, from the mean over the channels of D_c / A_c."""
    return np.exp(-(sharpness or channels) * apart) + BIAS


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
