"""Body actions, named a few seconds behind the tracks, once it is known who was where."""

from collections import deque
from collections.abc import Mapping, Sequence
from copy import deepcopy

from footfall.action.model import ActionModel
from footfall.action.spotter import ActionSpan, Spotter
from footfall.pipeline.actions import shots_in
from footfall.storage.database_rows import Bout
from footfall.types import Frame, Tracks

BEHIND_S = 3.0


class LiveActions:
    def __init__(self, models: Sequence[ActionModel], size: tuple[int, int]) -> None:
        self._models, self._size = models, size
        self._frames: dict[float, deque[Frame]] = {model.options.motion.rate: deque() for model in models}
        self._spotters: dict[str, list[Spotter]] = {}
        self._ended: dict[str, list[ActionSpan]] = {}

    def push(self, frames: Mapping[float, Frame]) -> None:
        """By the rates that take them."""
        for rate, frame in frames.items():
            self._frames[rate].append(frame)

    def advance(self, people: Tracks, now: float) -> list[tuple[Bout, ...]]:
        """Each person's actions so far. A person's id must be the same at every call."""
        until = now - BEHIND_S
        self._ended = {key: self._ended.get(key, []) for key in people.ids}
        self._spotters = {key: spotters for key, spotters in self._spotters.items() if key in self._ended}
        for rate, waiting in self._frames.items():
            frames = [waiting.popleft() for _ in range(sum(frame.time <= until for frame in waiting))]
            for track, shots in (shots_in(frames, self._size, people) if frames else {}).items():
                key = people.ids[track]
                self._spotters[key] = self._spotters.get(key) or [Spotter(model) for model in self._models]
                for model, spotter in zip(self._models, self._spotters[key], strict=True):
                    for frame, box in shots if model.options.motion.rate == rate else ():
                        self._ended[key] += spotter.push(frame.time, frame.luma, box)
        return [self._so_far(key, end < until) for key, end in zip(people.ids, people.ends.tolist(), strict=True)]

    def _so_far(self, key: str, gone: bool) -> tuple[Bout, ...]:
        if gone:
            self._ended[key] += [span for spotter in self._spotters.pop(key, []) for span in spotter.flush()]
        shared = {id(model.of_windows): model.of_windows for model in self._models}
        unended = [span for spotter in deepcopy(self._spotters.get(key, []), shared) for span in spotter.flush()]
        return tuple((one.action, one.start, one.end, one.confidence) for one in self._ended[key] + unended)
