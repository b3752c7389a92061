"""The hours in which a place is usually empty, and a time axis that leaves them out."""

from dataclasses import dataclass

import numpy as np

from footfall.types import DAY_S, Bools, Floats

WEEK_S = 7 * DAY_S
MINUTES = np.arange(0, WEEK_S + 1, 60.0)  # the edges of a week's minutes
LONG_GAP = 8.0  # times the median wait for an arrival, which chance gives to one wait in 250


@dataclass(frozen=True)
class Routine:
    """Times are as the clock's face shows them, in seconds."""

    open_s: Floats  # at each of MINUTES, the seconds of the week so far in which people usually come

    def open_time(self, time: Floats) -> Floats:
        """A clock that stands still while the place is usually empty."""
        weeks, within = np.divmod(time, WEEK_S)
        return weeks * self.open_s[-1] + np.interp(within, MINUTES, self.open_s)

    def reach(self, time: float, open_s: float) -> float:
        """The seconds from `time` until so much open time has gone by, or back from it if that is negative."""
        weeks, within = divmod(float(self.open_time(np.array(time))) + open_s, self.open_s[-1])
        return weeks * WEEK_S + float(np.interp(within, self.open_s, MINUTES)) - time


def learn_routine(arrivals: Floats) -> Routine:
    """Empty are the times of day, or of the week, that fall in a long gap on most of the days that were recorded."""
    gaps = np.column_stack([arrivals[:-1], arrivals[1:]])
    lengths = np.diff(arrivals)
    long, whole = gaps[lengths > LONG_GAP * np.median(lengths)], arrivals[None, [0, -1]]

    def usually_empty(period: float) -> Bools:
        empty = _times_covered(long, period)
        return (empty >= 2) & (2 * empty > _times_covered(whole, period))

    is_open = ~usually_empty(DAY_S) & ~usually_empty(WEEK_S)
    # A few people in months have no routine.
    return Routine(np.append(0, np.cumsum(60.0 * is_open)) if is_open.any() else MINUTES)


def _times_covered(spans: Floats, period: float) -> Floats:
    """For each minute of the week, how often the spans cover that moment of the period."""
    (first, start), (last, end), moments = np.divmod(spans[:, 0], period), np.divmod(spans[:, 1], period), MINUTES[:-1]
    begun, ended = (np.searchsorted(np.sort(edges), (moments + 30) % period) for edges in (start, end))
    return (last - first).sum() + begun - ended
