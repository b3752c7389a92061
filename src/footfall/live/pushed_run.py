"""A live run on frames or detections that another program pushes. It has no thread, clock or database."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import av
import numpy as np

from footfall.live.activity_log import ActivityLog, PublishRules
from footfall.live.analyser import LiveAnalyser
from footfall.live.board import NumberBoard
from footfall.live.camera_run import CameraRun
from footfall.live.camera_worker import UPDATE_S
from footfall.live.imported_window import ImportedWindow
from footfall.live.messages import Message, camera_message
from footfall.live.plan import CameraPlan, Note
from footfall.live.stream_decoder import BREAK_S
from footfall.pipeline.actions import by_rate
from footfall.storage.database_rows import CameraRow, Changes
from footfall.types import Image, Span
from footfall.video.clock import MAX_FRAME_GAP_S, FrameSampler
from footfall.video.converter import ANALYSIS_RATE, FrameConverter


class PictureRun(CameraRun):
    """A camera's run on BGR or grey pictures. All are scaled to the size of the `first`."""

    def __init__(self, plan: CameraPlan, camera: CameraRow, first: Image) -> None:
        super().__init__(plan, camera)
        self._sampler = FrameSampler(plan.factory.rate)
        self._action_samplers = {rate: FrameSampler(rate) for rate in by_rate(plan.action_models)}
        self._for_detector = FrameConverter(_as_decoded(first), plan.factory.pixels)
        self._for_actions = FrameConverter(_as_decoded(first))

    def take(self, picture: Image, time: float) -> None:
        if rates := [rate for rate, sampler in self._action_samplers.items() if sampler.keeps(time)]:
            self.analyser.queue_action_frames(dict.fromkeys(rates, self._for_actions.frame(_as_decoded(picture), time)))
        if self._sampler.keeps(time):
            self.push(self._for_detector.frame(_as_decoded(picture), time))


def _as_decoded(picture: Image) -> av.VideoFrame:
    # Always a copy, as the caller may draw on its array or read the next frame into it.
    return av.VideoFrame.from_ndarray(np.array(picture, order="C"), "gray" if picture.ndim == 2 else "bgr24")


class DetectionRun:
    """The same on another tracker's boxes, which are on a picture of `size` if that is known."""

    def __init__(
        self, plan: CameraPlan, camera: CameraRow, size: tuple[int, int] | None, classes: Sequence[str]
    ) -> None:
        self._window, self._sampler = ImportedWindow(camera.name, classes), FrameSampler(ANALYSIS_RATE)
        self.analyser, self._log = LiveAnalyser(plan, size, self._window), ActivityLog(camera, PublishRules(plan))

    def take(self, columns: Mapping[str, Any], time: float) -> None:
        if self._sampler.keeps(time):
            self._window.add(time, columns)

    def update(self, now: float, changes: Changes) -> None:
        self._log.update(self.analyser.analyse([], now, now), now, changes)

    def close(self, end: float, changes: Changes) -> None:
        self._log.update(self.analyser.analyse([], end, math.inf), end, changes, closing=True)


class PushedRun:
    """Schedules a run by the times that it is given, as a camera's worker does, and returns its messages."""

    def __init__(self, run: PictureRun | DetectionRun, camera: CameraRow, board: NumberBoard, note: Note) -> None:
        self.run, self._camera, self._board, self._note = run, camera, board, note
        self._tally = board.tallies[camera.name]
        self._seen: Span | None = None  # the latest unbroken span of frames
        self._changes, self._updated, self._noted = Changes(), -math.inf, set[str]()

    def push(self, given: Any, time: float) -> list[Message]:
        """Take the next picture or detections, at the camera's `time` in seconds."""
        messages = (
            self.close("offline", "no frames were pushed") if self._seen and time - self._seen[1] > BREAK_S else []
        )
        self.run.take(given, time)
        if self._seen is None:
            self._changes.messages.append(camera_message("online", "", time, self._camera))
        elif time - self._seen[1] > MAX_FRAME_GAP_S:
            self._changes.seen.append(self._seen)
            self._seen = None
        self._seen = (self._seen[0] if self._seen else time, time)
        if time - self._updated < UPDATE_S - 1e-6:
            return messages
        self._updated = time
        self.run.update(time, self._changes)
        return messages + self._take_changes(self._seen, up=True)

    def close(self, state: str = "ended", cause: str = "") -> list[Message]:
        """Make everyone final. The next frame, if there is one, begins afresh."""
        if (seen := self._seen) is None:
            return []
        self._changes.messages.append(camera_message(state, cause, seen[1], self._camera))
        self.run.close(seen[1], self._changes)
        self._seen, self._updated = None, -math.inf
        return self._take_changes(seen, up=state == "ended")

    def _take_changes(self, seen: Span, up: bool) -> list[Message]:
        changes, self._changes, now = self._changes, Changes(), seen[1]
        changes.seen.append(seen)
        self._tally.take(changes, now)
        numbers = self._tally.numbers(self._camera.epoch, now, self.run.analyser.head_count) if up else None
        self._board.update(self._camera.name, numbers, changes.messages.extend)
        for note in (note for note in self.run.analyser.notes if note not in self._noted):
            self._noted.add(note)
            self._note(f"{self._camera.name}: {note}")
        return changes.messages
