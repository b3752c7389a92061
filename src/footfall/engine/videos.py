"""Read a video as a source: its people, and their actions where there is a model of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from footfall.types import Activity, Footage, Progress, Tracks

if TYPE_CHECKING:
    from footfall.action.model import ActionModel
    from footfall.engine.finders import Finder


@dataclass(frozen=True)
class Reading:
    footage: Footage
    people: Tracks
    notes: Sequence[str] = ()
    actions: Sequence[Activity] = ()


@dataclass(frozen=True)
class VideoReader:
    """Its imports wait for the first video, so that track files do without them."""

    fps: float | None = None
    detector: str | None = None
    every_frame: bool = False
    action_models: Sequence["ActionModel"] = ()

    @cached_property
    def _finder(self) -> "Finder":
        from footfall.engine.finders import choose_finder

        return choose_finder(self.detector, self.every_frame)

    def read(self, path: Path, name: str, progress: Progress | None) -> Reading:
        from footfall.engine.watching import watch_video
        from footfall.tracking.hindsight import numbered, travels

        footage, people, _ = watch_video(path, name, self.fps, self._finder, progress, bool(self.action_models))
        if not self.action_models or not len(people):
            return Reading(footage, people)
        from footfall.engine.acting import acting, find_actions

        actions = [
            one for model in self.action_models for one in find_actions(path, name, self.fps, model, people, progress)
        ]
        # What stays in one spot is usually a thing, unless it does what people do.
        kept = travels(people) | acting(actions, len(people))
        place = (np.cumsum(kept) - 1).tolist()
        actions = [replace(action, track=place[action.track]) for action in actions if kept[action.track]]
        return Reading(footage, numbered(people.only(kept)), actions=actions)
