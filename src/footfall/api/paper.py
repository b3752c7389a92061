"""The first paper's method on bare steps, for experiments. A track's steps are an (n, 2) array of displacements."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from footfall.activity import regimes as model
from footfall.activity import segmentation
from footfall.activity.paper import PAPER_PATTERNS, Patterns, fit_class, steps_of
from footfall.activity.regimes import Regimes
from footfall.api.arguments import SourceOptions, as_hints
from footfall.errors import FootfallError
from footfall.formats.read import read_tracks
from footfall.types import Floats, Ints


def track_steps(
    tracks: Any,
    **options: Unpack[SourceOptions],
) -> dict[str, Floats]:
    """Each track's steps as the paper preset takes them: its smoothed velocity, five times a second."""
    read = read_tracks(tracks, as_hints(**options)).tracks
    return dict(zip(read.ids, steps_of(read), strict=True))


def fit_regimes(steps: Floats, labels: Sequence[Any]) -> Regimes:
    """The mean and covariance of the steps with each label (equation 2)."""
    if len(labels) != len(steps):
        raise FootfallError("labels", f"there are {len(labels)} for {len(steps)} steps", "Give one for each step")
    return model.fit_regimes(_checked(steps), labels)


def segment_steps(steps: Floats, regimes: Regimes, most: int | None = None, least: int = 1) -> tuple[Ints, float]:
    """Each step's place in `regimes.names`, and the description length in nats (equations 5 to 9).

    There are at most `most` segments, each of at least `least` steps.
    """
    return segmentation.segment_steps(_checked(steps), regimes, most and max(most, 1), max(least, 1))


def pattern_costs(
    steps: Floats, regimes: Regimes, patterns: Patterns = PAPER_PATTERNS, least: int = 1
) -> dict[str, float]:
    """The description length under each class, whose patterns are sequences of regime names (Tables 1 and 2)."""
    if absent := {name for sequences in patterns.values() for sequence in sequences for name in sequence} - set(
        regimes.names
    ):
        raise FootfallError("patterns", f'there is no regime called "{min(absent)}"', "Give labelled steps of it")
    return {name: fit_class(_checked(steps), regimes, sequences, least)[0] for name, sequences in patterns.items()}


def _checked(steps: Floats) -> Floats:
    steps = np.array(steps, float)
    if steps.ndim != 2 or steps.shape[1] != 2 or not len(steps) or not np.isfinite(steps).all():
        raise FootfallError("steps", "they are not finite pairs of numbers", "Give an array of shape (n, 2)")
    return steps
