"""Where a track is and how it moves, just before or just after any of its rows."""

import numpy as np

from footfall.compiled import kernel
from footfall.pace import learn_pace
from footfall.samples import resample
from footfall.tracking.links import BOX_DOUBT, PLACE_DOUBT, end_states, link_cost
from footfall.types import Floats, Ints, Tracks

SLIVER = 0.4  # of the usual height: a smaller box may be all that the picture's edge leaves of someone


class States:
    """The tracks may have no hole that ends a spell. A state is a row of `links.end_states`."""

    def __init__(self, tracks: Tracks) -> None:
        self.samples = samples = resample(tracks)
        self.pace = learn_pace(samples)
        height = np.ones(len(tracks.time))
        if tracks.boxes is not None and samples.depth_axis is not None:
            height = (tracks.boxes[:, 2:] - tracks.boxes[:, :2]).max(axis=1)
            height = height.clip(SLIVER * np.median(height))
        self.unit = height * max(self.pace.x, self.pace.y)  # a second's walk, at each row
        # A short track cannot show its own jitter.
        self.jitter = np.maximum(samples.jitter, np.median(samples.jitter[samples.track_segment]))[tracks.owner]
        self._time, self._points = np.ascontiguousarray(tracks.time), np.ascontiguousarray(tracks.points)
        self._slip = PLACE_DOUBT if tracks.boxes is None else BOX_DOUBT

    def around(self, rows: Ints, offsets: Ints) -> tuple[Floats, Floats]:
        """The tails and heads that cutting before each of `rows` would make, of the tracks that `offsets` bound."""
        firsts, stops = offsets[np.searchsorted(offsets, rows) - 1], offsets[np.searchsorted(offsets, rows, "right")]
        return self._fit(firsts, rows, tail=True), self._fit(rows, stops, tail=False)

    def _fit(self, firsts: Ints, stops: Ints, tail: bool) -> Floats:
        ends = stops - 1 if tail else firsts
        return end_states(self._time, self._points, firsts, stops, self.jitter[ends], self.unit[ends], self._slip, tail)


@kernel
def link_costs(tails: Floats, heads: Floats) -> Floats:
    """`link_cost` for each tail and the head in the same row."""
    costs = np.empty(len(tails))
    for row in range(len(tails)):
        costs[row] = link_cost(tails[row], heads[row])
    return costs
