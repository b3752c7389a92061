"""Pair a person's marks with the crossings that footfall found, and say how accurate that makes the count."""

from bisect import bisect_left
from typing import Any

import numpy as np

from footfall.types import Floats, Ints

ACCURACY_FORMULA = "matched ÷ (matched + missed + false)"


def pair_times(first: Floats, second: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """Return the places in `first` and in the sorted `second` of the best one-to-one pairs. All are in seconds.

    A pair is worth 1 - (gap / tolerance)². The most pairs would not do: in a rush, a miss and a false count that are
    far apart would cancel, by each mark between them taking its neighbour's crossing.
    """
    others = second.tolist()
    worths, chains = [0.0], list[Any]([None])  # of the best pairs with the first n of `second`
    for time, one in sorted(zip(first.tolist(), range(len(first)), strict=True)):
        low, high = bisect_left(others, time - tolerance), bisect_left(others, time + tolerance)
        for best in (worths, chains):
            best += [best[-1]] * (high + 1 - len(best))
        for other in reversed(range(low, high)):
            worth = worths[other] + 1 - ((time - others[other]) / tolerance) ** 2
            if worth > worths[other + 1]:
                worths[other + 1], chains[other + 1] = worth, (one, other, chains[other])
        for other in range(low + 1, high):
            if worths[other] > worths[other + 1]:
                worths[other + 1], chains[other + 1] = worths[other], chains[other]
    pairs, chain = [], chains[-1]
    while chain:
        *pair, chain = chain
        pairs.append(pair)
    places = np.array(pairs, np.int64).reshape(-1, 2)
    return places[:, 0], places[:, 1]
