"""A trained multi-channel SVM. It needs only NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from footfall.action.channels import distances, embed
from footfall.action.motion import Motion, with_mirrored
from footfall.statistics import softmax
from footfall.types import Bools, Floats, Ints

BIAS = 0.1  # added to the kernel, where it stands in for each machine's offset


@dataclass(frozen=True)
class Channel:
    """One way of comparing clips, with the training examples as it sees them."""

    name: str
    scale: float  # A_c, the mean distance between training examples, over the channel's weight
    learnt: Mapping[str, Floats]  # from `learn_channel`
    examples: Floats  # from `embed`


@dataclass(frozen=True)
class Classifier:
    """One SVM for each class against the rest, on a Gaussian kernel over the channels."""

    channels: tuple[Channel, ...]
    segments: int  # this and the next two are as in Options
    mirror: bool
    gamma: float | None
    cost: float  # C
    weights: Floats  # (examples, classes)
    classes: Ints  # of the examples
    inverse_temperature: float  # turns scores into log-probabilities
    novelty_threshold: float  # a clip further than this from every example of its best class is of no known class

    def predict(self, motions: Sequence[Motion]) -> tuple[Floats, Bools]:
        """Return the probabilities, as (clips, classes), and whether each clip is like its best class at all."""
        views = with_mirrored(motions) if self.mirror else motions
        each = [
            distances(embed(channel.name, channel.learnt, views, self.segments), channel.examples) / channel.scale
            for channel in self.channels
        ]
        distance = np.mean(each, axis=0).reshape(-1, len(motions), len(self.classes)).min(axis=0)
        scores = similarity(distance, self.gamma, len(self.channels)) @ self.weights
        nearest = np.where(self.classes == scores.argmax(axis=1)[:, None], distance, np.inf).min(axis=1)
        return softmax(self.inverse_temperature * scores), nearest <= self.novelty_threshold


def similarity(distance: Floats, gamma: float | None, channels: int) -> Floats:
    """Return the Gaussian kernel, given the mean over the channels of D_c / A_c."""
    return np.exp(-(gamma or channels) * distance) + BIAS
