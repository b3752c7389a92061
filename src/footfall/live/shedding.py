"""Drop frames rather than fall behind: first every other one, then all up to a fresh key frame."""

from footfall.video.clock import Thinner

THIN_S, SKIP_S = 4.0, 8.0  # behind
LEAST_RATE = 5.0  # the activities are the same down to this
CATCHING_UP = 0.25  # seconds a second, by which the delay of starting up must shrink


class Shedder:
    def __init__(self) -> None:
        self._thinner = Thinner(LEAST_RATE)
        self._start: tuple[float, float] | None = None
        self._skipping = False
        self._excess = 0.0

    def decodes(self, now: float, lag: float, key: bool) -> bool:
        """Whether to decode a packet that has waited for `lag` seconds."""
        self._start = began, head_start = self._start or (now, max(lag, 0))
        self._excess = lag - max(head_start - CATCHING_UP * (now - began), 0)
        self._skipping = self._excess > SKIP_S or (self._skipping and not (key and self._excess < THIN_S))
        return not self._skipping

    def analyses(self, time: float) -> bool:
        """Whether to analyse a frame of the last packet."""
        return self._thinner.keeps(time) or self._excess < THIN_S
