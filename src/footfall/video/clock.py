"""Each frame's time, from timestamps that may start anywhere, jump or be absent."""

import math
from array import array
from collections.abc import Sequence
from copy import copy

from footfall.types import Span

RESTART_S = 1.0  # a step back of more than this is a new clock, not frames out of order
MAX_FRAME_GAP_S = 2.0  # a longer wait for the next frame is footage that is missing


def tick_of(time: float, rate: float) -> int:
    """Return which interval of 1 / `rate` seconds a time falls in.

    The quarter added keeps every frame of a source that runs at just this rate, with jitter.
    """
    return math.floor(time * rate + 0.25)


class FrameSampler:
    """Picks frames at no more than a given rate, in frames a second."""

    def __init__(self, rate: float) -> None:
        self._rate, self._last_tick = rate, -math.inf

    def keeps(self, time: float) -> bool:
        """Return whether to keep the next frame, which has this time in seconds."""
        tick = tick_of(time, self._rate)
        kept, self._last_tick = tick > self._last_tick, max(tick, self._last_tick)
        return kept


class Clock:
    """Turns a file's timestamps into seconds from its first frame, and notes the spans that are missing.

    A `stated_rate`, in frames a second, overrides the timestamps.
    """

    def __init__(self, header_rate: float, stated_rate: float | None = None) -> None:
        self.times = array("d")
        self.missing: list[Span] = []
        self._stated_rate = stated_rate
        self._interval = 1 / (stated_rate or header_rate)
        self.origin: float | None = None  # the timestamp of time 0

    @property
    def end(self) -> float:
        """When the last frame so far ends."""
        return round(self.times[-1] + self._interval, 6) if self.times else 0.0

    def tick(self, stamp: float | None) -> float:
        """Count the next frame, and return its time in seconds from the first."""
        if self._stated_rate:
            time = len(self.times) / self._stated_rate
        elif stamp is None:
            time = self.end
        else:
            time = self._follow(stamp)
        self.times.append(time)
        return time

    def skip(self, stamps: Sequence[float | None]) -> None:
        """Count frames with these timestamps, which are not decoded."""
        for stamp in stamps:
            self.tick(stamp)

    def end_after(self, stamps: Sequence[float | None]) -> float:
        """Return what `end` would be after frames with these timestamps."""
        trial = copy(self)
        trial.times, trial.missing = self.times[-1:], []
        trial.skip(stamps)
        return self.end + len(stamps) * self._interval if self._stated_rate else trial.end

    def lose(self, start: float, end: float) -> None:
        """Note a span that could not be read, unless it is too short to count as missing."""
        if end - start > MAX_FRAME_GAP_S:
            self.missing.append((start, end))

    def _follow(self, stamp: float) -> float:
        last = self.times[-1] if self.times else 0.0
        if self.origin is None or stamp - self.origin < last - RESTART_S:
            self.origin = stamp - self.end
        time = max(stamp - self.origin, last)
        if time - last > MAX_FRAME_GAP_S:
            self.missing.append((self.end, time))
        elif time > last:
            self._interval = time - last
        return time
