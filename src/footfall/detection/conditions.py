"""Know when the view is too hard to be counted on."""

from collections import Counter

from footfall.types import Frame, UnreliableInterval

DARKNESS, MOVING_CAMERA, LOW_RATE, UNEXPLAINED = "darkness", "moving camera", "low frame rate", "unexplained motion"
PERIOD_S = 2.0
DARK = 45  # luma, where 16 is black; the picture is dark when nine tenths of it is below this
SLOW_S = 0.45  # between two frames: a walker then moves about as far as the gap between people
UNEXPLAINED_SHARE = 0.012  # of the picture, moving outside everyone's box
MIN_PERIODS = {DARKNESS: 1, MOVING_CAMERA: 1, LOW_RATE: 1, UNEXPLAINED: 2}  # a door swings for a moment


class Conditions:
    def __init__(self) -> None:
        self._doubts: list[UnreliableInterval] = []
        self._tally = Counter[str]()
        self._start: float | None = None
        self._time = self._interval = 0.0

    def push(self, frame: Frame, panning: bool, explained: float, unexplained: float) -> None:
        """`explained` and `unexplained` are the shares of the picture that move inside and outside people's boxes."""
        if self._start is None:
            self._start = self._time = frame.time
        # One long interval is missing footage. Two in a row are the frame rate.
        slow, self._interval = min(frame.time - self._time, self._interval) > SLOW_S, frame.time - self._time
        if slow:
            self._extend(self._time - self._interval, frame.time, LOW_RATE)
            self._start, self._tally = frame.time, Counter()
        elif frame.time >= self._start + PERIOD_S:
            self._judge(min(frame.time, self._time + PERIOD_S))
            self._start = frame.time
        self._time = frame.time
        self._tally["frames"] += 1
        self._tally[MOVING_CAMERA] += panning
        self._tally[DARKNESS] += bool((frame.luma[::16, ::16] < DARK).mean() > 0.9)
        self._tally[UNEXPLAINED] += unexplained > max(UNEXPLAINED_SHARE, explained / 2)

    def unreliable(self, end: float) -> tuple[UnreliableInterval, ...]:
        if self._doubts and self._doubts[-1].cause == LOW_RATE and self._doubts[-1].end == self._time:
            self._extend(self._time, end, LOW_RATE)
        else:
            self._judge(end)
        return self.take_unreliable()

    def take_unreliable(self) -> tuple[UnreliableInterval, ...]:
        """Those so far, which are then forgotten. The last may still grow, so it comes again with the same start."""
        unreliable, self._doubts = self._doubts, self._doubts[-1:]
        return tuple(one for one in unreliable if one.end - one.start > (MIN_PERIODS[one.cause] - 0.5) * PERIOD_S)

    def _judge(self, end: float) -> None:
        tally, self._tally = self._tally, Counter()
        cause = next((cause for cause in MIN_PERIODS if tally[cause] > tally["frames"] / 2), None)
        if cause and self._start is not None:
            self._extend(self._start, end, cause)

    def _extend(self, start: float, end: float, cause: str) -> None:
        last = self._doubts[-1] if self._doubts else None
        if last and last.cause == cause and last.end >= start - 1e-6:
            self._doubts[-1] = last._replace(end=end)
        else:
            self._doubts.append(UnreliableInterval(max(start, last.end if last else 0.0), end, cause))
