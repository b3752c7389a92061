"""The wait before something that failed is tried again."""

import random
import time

FIRST_S, GROWTH, MAX_S = 0.5, 0.1, 15.0


class BackOff:
    """A wait that grows with the length of the outage, so that it adds about a tenth to it and no more."""

    def __init__(self) -> None:
        self._since: float | None = None

    def next_wait(self) -> float:
        """Return the seconds to wait after a failure."""
        self._since = self._since or time.monotonic()
        # Cameras that were lost together should not all be tried together.
        return min(FIRST_S + GROWTH * (time.monotonic() - self._since), MAX_S) * random.uniform(0.8, 1.0)

    def reset(self) -> None:
        self._since = None
