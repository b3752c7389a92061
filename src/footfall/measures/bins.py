"""Time bins, counted from 0 or from the local midnight."""

import math
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, tzinfo

import numpy as np

from footfall.measures.hours import DAY_MINUTES, unix_time
from footfall.types import DAY_S, Floats

MINUTE, QUARTER, HOUR, DAY, WEEK = 60, 900, 3600, DAY_S, 7 * DAY_S


def plain_bins(start: float, end: float, length: float) -> tuple[Floats, Floats]:
    """Return the starts and ends of the bins of `length` seconds, counted from 0, that cover a span."""
    numbers = np.arange(math.floor(start / length), math.ceil(end / length))
    return numbers * float(length), (numbers + 1) * float(length)


def clock_bins(days: Iterable[date], length: float, zone: tzinfo) -> tuple[Floats, Floats]:
    """Return the Unix starts and ends of bins that count from each day's midnight.

    Bins of several days are rounded to whole ones, and `days` must then be those on which they begin.
    """
    edges = []
    for day in days:
        midnight, end = (unix_time(day, n * DAY_MINUTES, zone) for n in (0, max(round(length / DAY), 1)))
        offsets = np.arange(0, DAY, length)
        starts = midnight + offsets
        if end - midnight != DAY:  # the clocks change. A repeated hour has bins of its own, unless they are longer.
            local = [datetime.combine(day, time(), zone) + timedelta(seconds=offset) for offset in offsets.tolist()]
            folds = (0, 1) if length <= HOUR else (0,)
            starts = np.unique([moment.replace(fold=fold).timestamp() for moment in local for fold in folds])
        edges.append(np.append(starts[(starts >= midnight) & (starts < end)], end))
    return np.concatenate([own[:-1] for own in edges]), np.concatenate([own[1:] for own in edges])
