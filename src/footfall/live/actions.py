"""Holds frames back for the action models, until it is known who was where in them."""

from collections import deque
from collections.abc import Mapping, Sequence

from footfall.action.model import ActionModel
from footfall.pipeline.actions import PeopleSpotter, by_rate
from footfall.types import Activity, Frame, Tracks

BEHIND_S = 3.0


class LiveActions:
    def __init__(self, models: Sequence[ActionModel], size: tuple[int, int]) -> None:
        self._size, self._spotters = size, {rate: PeopleSpotter(own) for rate, own in by_rate(models).items()}
        self._frames: dict[float, deque[Frame]] = {rate: deque() for rate in self._spotters}

    def push(self, frames: Mapping[float, Frame]) -> None:
        """Take the next frame for each rate that is due one."""
        for rate, frame in frames.items():
            self._frames[rate].append(frame)

    def advance(self, people: Tracks, now: float) -> list[Activity]:
        """Return everyone's actions so far. A person's id must be the same at every call."""
        until, found = now - BEHIND_S, []
        for rate, spotter in self._spotters.items():
            waiting = self._frames[rate]
            if frames := [waiting.popleft() for _ in range(sum(frame.time <= until for frame in waiting))]:
                spotter.push(frames, self._size, people)
            spotter.finish_before(until, people)
            found += spotter.actions(people)
        return found
