"""Tell an action from ordinary walking and standing, which a classifier of the taught actions has never seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footfall.action.channels import distances, embed, learn_channel
from footfall.action.motion import Motion, with_mirrored
from footfall.action.options import SPOTTING, SpottingParameters
from footfall.types import Bools, Floats, Ints

CHANNEL = "moments"
NEIGHBOURS = 3
QUIET_SHARE = 0.1  # of a class's windows, which have less motion energy than is taken for its least


@dataclass(frozen=True)
class Contrast:
    """Windows of the taught actions and of ordinary people, in a projection that is learnt from both."""

    centre: Floats
    axes: Floats
    examples: Floats  # from `embed`
    classes: Ints  # of the examples
    ordinary: Floats
    energies: Floats  # for each class, the mean motion energy of its quieter windows

    @classmethod
    def fit(cls, windows: Sequence[Motion], classes: Ints, ordinary: Sequence[Motion]) -> Contrast:
        learnt = learn_channel(CHANNEL, with_mirrored([*windows, *ordinary]))
        examples, others = (embed(CHANNEL, learnt, some, 1) for some in (windows, ordinary))
        energies, of_class = _energies(windows), [classes == one for one in range(classes.max() + 1)]
        return cls(
            **learnt,
            examples=examples,
            classes=classes,
            ordinary=others,
            energies=np.array([np.quantile(energies[own], QUIET_SHARE) for own in of_class]),
        )

    def stands_out(self, windows: Sequence[Motion], classes: Ints, params: SpottingParameters = SPOTTING) -> Bools:
        """Return whether each window is more like the class given for it than like ordinary people.

        Histograms are normalised, so the noise on someone who stands still may have any shape. How much they move is
        therefore checked too.
        """
        points = embed(CHANNEL, {"centre": self.centre, "axes": self.axes}, with_mirrored(windows), 1)
        own = _nearest(np.where(self.classes == classes[:, None], _either_way(points, self.examples), np.inf))
        nearer = own < params.max_distance_ratio * _nearest(_either_way(points, self.ordinary))
        return nearer & (_energies(windows) >= params.min_energy_share * self.energies[classes])


def _energies(windows: Sequence[Motion]) -> Floats:
    return np.array([window.energy.mean() for window in windows])


def _either_way(views: Floats, examples: Floats) -> Floats:
    """Return the distances of embedded windows, which are followed by their mirror images, by the nearer of the two."""
    return distances(views, examples).reshape(2, -1, len(examples)).min(axis=0)


def _nearest(apart: Floats) -> Floats:
    """Return the mean of each row's few least finite distances."""
    least = np.sort(apart, axis=1)[:, :NEIGHBOURS]
    return np.mean(least, axis=1, where=np.isfinite(least))
