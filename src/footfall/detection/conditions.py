"""Find the intervals in which the view is too hard for counts to be trusted."""

from collections import Counter

from footfall.detection.parameters import DetectionParameters
from footfall.types import Frame, UnreliableInterval

DARKNESS, MOVING_CAMERA, LOW_RATE, UNEXPLAINED = "darkness", "moving camera", "low frame rate", "unexplained motion"
PERIOD_S = 2.0  # a period is unreliable if most of its frames show one cause
MIN_PERIODS = {DARKNESS: 1, MOVING_CAMERA: 1, LOW_RATE: 1, UNEXPLAINED: 2}  # a door swings for a moment


class Conditions:
    """Watches the frames for darkness, a moving camera, a low frame rate and motion that is nobody's."""

    def __init__(self, params: DetectionParameters) -> None:
        self._found: list[UnreliableInterval] = []
        self._params, self._tally = params, Counter[str]()
        self._start: float | None = None
        self._time = self._gap = 0.0

    def push(self, frame: Frame, panning: bool, explained: float, unexplained: float) -> None:
        """Take a frame, and the shares of it that move inside (`explained`) and outside people's boxes."""
        if self._start is None:
            self._start = self._time = frame.time
        # One long interval is missing footage. Two in a row are the frame rate.
        gap_before, self._gap = self._gap, frame.time - self._time
        if min(gap_before, self._gap) > self._params.max_frame_gap_s:
            self._extend(self._time - self._gap, frame.time, LOW_RATE)
            self._start, self._tally = frame.time, Counter()
        elif frame.time >= self._start + PERIOD_S:
            self._close_period(min(frame.time, self._time + PERIOD_S))
            self._start = frame.time
        self._time = frame.time
        self._tally["frames"] += 1
        self._tally[MOVING_CAMERA] += panning
        self._tally[DARKNESS] += bool((frame.luma[::16, ::16] < self._params.dark_level).mean() > 0.9)
        self._tally[UNEXPLAINED] += unexplained > max(self._params.unexplained_share, explained / 2)

    def unreliable(self, end: float) -> tuple[UnreliableInterval, ...]:
        """Finish at `end` seconds, and return the intervals that have not been taken."""
        if self._found and self._found[-1].cause == LOW_RATE and self._found[-1].end == self._time:
            self._extend(self._time, end, LOW_RATE)
        else:
            self._close_period(end)
        return self.take_unreliable()

    def take_unreliable(self) -> tuple[UnreliableInterval, ...]:
        """Return the intervals so far and forget them. The last may grow, so it comes again with the same start."""
        unreliable, self._found = self._found, self._found[-1:]
        return tuple(one for one in unreliable if one.end - one.start > (MIN_PERIODS[one.cause] - 0.5) * PERIOD_S)

    def _close_period(self, end: float) -> None:
        tally, self._tally = self._tally, Counter()
        cause = next((cause for cause in MIN_PERIODS if tally[cause] > tally["frames"] / 2), None)
        if cause and self._start is not None:
            self._extend(self._start, end, cause)

    def _extend(self, start: float, end: float, cause: str) -> None:
        last = self._found[-1] if self._found else None
        if last and last.cause == cause and last.end >= start - 1e-6:
            self._found[-1] = last._replace(end=end)
        else:
            self._found.append(UnreliableInterval(max(start, last.end if last else 0.0), end, cause))
