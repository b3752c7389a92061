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


def track_steps(tracks: Any, **options: Unpack[SourceOptions]) -> dict[str, Floats]:
    """Return each track's steps as the paper preset takes them: its smoothed velocity, five times a second.

    Args:
        tracks: A track file or a data frame. Its tracks are neither joined nor dropped.
        options: See `SourceOptions`.

    Returns:
        An (n, 2) array for each track id, with x to the right and y down. It is in the person's heights a second where
            boxes show them, and otherwise in the tracks' own units a second.

    Example:
        >>> import footfall
        >>> import polars as pl
        >>> walk = pl.DataFrame({"track_id": 7, "time": [0, 1, 2], "x": [0, 50, 100], "y": 0})
        >>> footfall.track_steps(walk)["7"].shape
        (11, 2)
    """
    read = read_tracks(tracks, as_hints(**options)).tracks
    return dict(zip(read.ids, steps_of(read), strict=True))


def fit_regimes(steps: Floats, labels: Sequence[Any]) -> Regimes:
    """Fit one Gaussian regime to the steps that have each label (equation 2).

    Args:
        steps: An (n, 2) array of displacements, in any unit.
        labels: The name of each step's regime.

    Returns:
        The regimes in order of name, with `means` of (regimes, 2) and `covariances` of (regimes, 2, 2).

    Example:
        >>> import footfall
        >>> steps = [(5, 0)] * 4 + [(0, -5)] * 4
        >>> regimes = footfall.fit_regimes(steps, ["right"] * 4 + ["up"] * 4)
        >>> regimes.names, regimes.means.tolist()
        (('right', 'up'), [[5.0, 0.0], [0.0, -5.0]])
    """
    if len(labels) != len(steps):
        raise FootfallError("labels", f"there are {len(labels)} for {len(steps)} steps", "Give one for each step")
    return model.fit_regimes(_checked(steps), labels)


def segment_steps(steps: Floats, regimes: Regimes, most: int | None = None, least: int = 1) -> tuple[Ints, float]:
    """Cut one track into the segments that describe it most briefly (equations 5 to 9).

    Args:
        steps: An (n, 2) array of displacements, in the unit of `regimes`.
        regimes: As `fit_regimes` returns them.
        most: The greatest number of segments, or None for no limit.
        least: The fewest steps in a segment.

    Returns:
        Each step's index into `regimes.names`, of shape (n,), and the description length in nats.

    Example:
        >>> import footfall
        >>> steps = [(5, 0)] * 4 + [(0, -5)] * 4
        >>> regimes = footfall.fit_regimes(steps, ["right"] * 4 + ["up"] * 4)
        >>> footfall.segment_steps(steps, regimes)[0].tolist()
        [0, 0, 0, 0, 1, 1, 1, 1]
    """
    return segmentation.segment_steps(_checked(steps), regimes, most and max(most, 1), max(least, 1))


def pattern_costs(
    steps: Floats, regimes: Regimes, patterns: Patterns = PAPER_PATTERNS, least: int = 1
) -> dict[str, float]:
    """Return one track's description length in nats under each class (Tables 1 and 2). The shortest fits best.

    Args:
        steps: An (n, 2) array of displacements, in the unit of `regimes`.
        regimes: As `fit_regimes` returns them.
        patterns: For each class, the sequences of regime names that it may be. The default is the paper's four classes,
            which need the regimes up, down, left, right and stopped.
        least: The fewest steps in a segment.

    Example:
        >>> import footfall
        >>> steps = [(5, 0)] * 4 + [(0, -5)] * 4
        >>> regimes = footfall.fit_regimes(steps, ["right"] * 4 + ["up"] * 4)
        >>> costs = footfall.pattern_costs(steps, regimes, {"turn": [["right", "up"]], "straight": [["right"]]})
        >>> min(costs, key=costs.get)
        'turn'
    """
    named = {name for sequences in patterns.values() for sequence in sequences for name in sequence}
    if absent := named - set(regimes.names):
        raise FootfallError("patterns", f'there is no regime called "{min(absent)}"', "Give labelled steps of it")
    return {name: fit_class(_checked(steps), regimes, sequences, least)[0] for name, sequences in patterns.items()}


def _checked(steps: Floats) -> Floats:
    steps = np.array(steps, float)
    if steps.ndim != 2 or steps.shape[1] != 2 or not len(steps) or not np.isfinite(steps).all():
        raise FootfallError("steps", "they are not finite pairs of numbers", "Give an array of shape (n, 2)")
    return steps
