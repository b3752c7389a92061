"""Each frame's time: by the camera's timestamps from one frame to the next, and by this computer's clock over days."""

import math

from footfall.video.clock import HOLE_S, RESTART_S

SLEW = 0.001  # ten times as fast as a poor crystal drifts
CLOSE_S, RACING_S = 1.0, 60.0  # nearer needs no correction, and further ahead is no drift


class LiveClock:
    """For one connection. A stream that falls `adrift_s` behind the clock has lost that time."""

    def __init__(self, start: float, interval: float, adrift_s: float) -> None:
        self._start, self.interval, self._adrift_s = start, interval, adrift_s
        self._time: float | None = None
        self._stamp: float | None = None

    def tick(self, stamp: float | None, arrived: float | None) -> float:
        """`arrived` is by this computer's clock, in the camera's seconds, and None for a recording."""
        step = self._step(stamp)
        if self._time is None:
            self._time = self._start
            return self._start
        if arrived is not None:
            late = arrived - self._time - step
            if step > HOLE_S:  # timestamps may leap when no time has passed
                step = min(step, max(arrived - self._time, self.interval))
            elif late > self._adrift_s:
                step += late
            elif CLOSE_S < abs(late) < RACING_S:
                step *= 1 + math.copysign(SLEW, late)
        if 0 < step <= HOLE_S:
            self.interval = step
        self._time += step
        return round(self._time, 6)

    def _step(self, stamp: float | None) -> float:
        last = self._stamp
        if stamp is None or last is None or stamp < last - RESTART_S:
            self._stamp = last + self.interval if stamp is None and last is not None else stamp
            return self.interval
        self._stamp = max(stamp, last)
        return self._stamp - last
