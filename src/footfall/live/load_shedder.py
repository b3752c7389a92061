"""Drop frames rather than fall behind: first every other one, then all up to a fresh key frame."""

import math

from footfall.video.clock import FrameSampler

CAUGHT_UP_S, BEHIND_S, FAR_BEHIND_S, SKIP_S = 1.5, 3.0, 8.0, 12.0
PATIENCE_S = 15.0  # for a burst of work to pass, as when cameras that started together have all learnt their scenes
MIN_RATE = 5.0  # the activities are the same down to this
CATCHING_UP = 0.25  # seconds a second, by which the delay of starting up must shrink


class LoadShedder:
    """Decides from one camera's lag which of its frames to drop."""

    def __init__(self) -> None:
        self._sampler = FrameSampler(MIN_RATE)
        self._start: tuple[float, float] | None = None
        self._behind_since = math.inf
        self._sampling = self._skipping = False

    def decodes(self, now: float, lag: float, key: bool) -> bool:
        """Return whether to decode a packet that has waited for `lag` seconds. `key` marks a key frame."""
        self._start = began, head_start = self._start or (now, max(lag, 0))
        excess = lag - max(head_start - CATCHING_UP * (now - began), 0)
        if excess < CAUGHT_UP_S:
            self._behind_since, self._sampling = math.inf, False
        elif excess > BEHIND_S:
            self._behind_since = min(self._behind_since, now)
            self._sampling |= excess > FAR_BEHIND_S or now - self._behind_since > PATIENCE_S
        self._skipping = excess > SKIP_S or (self._skipping and not (key and excess < BEHIND_S))
        return not self._skipping

    def analyses(self, time: float) -> bool:
        """Return whether to analyse a frame of the last packet."""
        return self._sampler.keeps(time) or not self._sampling
