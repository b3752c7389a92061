"""The clock of a live stream, which follows its timestamps from frame to frame and this computer's clock over days."""

import math

from footfall.video.clock import MAX_FRAME_GAP_S, RESTART_S

SLEW = 0.001  # ten times as fast as a poor crystal drifts
MIN_DRIFT_S, MAX_DRIFT_S = 1.0, 60.0  # nearer needs no correction, and further ahead is no drift


class LiveClock:
    """Times the frames of one connection. A stream that falls `max_delay_s` behind has lost that time."""

    def __init__(self, start: float, interval: float, max_delay_s: float) -> None:
        self._start, self.interval, self._max_delay_s = start, interval, max_delay_s
        self._time: float | None = None
        self._stamp: float | None = None

    def tick(self, stamp: float | None, arrived: float | None) -> float:
        """Return the time of the next frame, whose timestamp is `stamp`. All are in seconds.

        `arrived` is when it came by this computer's clock, on the camera's timeline, and None for a recording.
        """
        step = self._step(stamp)
        if self._time is None:
            self._time = self._start
            return self._start
        if arrived is not None:
            late = arrived - self._time - step
            if step > MAX_FRAME_GAP_S:  # timestamps may leap when no time has passed
                step = min(step, max(arrived - self._time, self.interval))
            elif late > self._max_delay_s:
                step += late
            elif MIN_DRIFT_S < abs(late) < MAX_DRIFT_S:
                step *= 1 + math.copysign(SLEW, late)
        if 0 < step <= MAX_FRAME_GAP_S:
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
