"""`Watcher`, which is `watch` for a program that has its own frames or detections."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from numbers import Real
from time import time as unix_now
from typing import Any

import numpy as np

from footfall.api.arguments import Models, PathName, PictureSize, as_hints, as_start, check_preset
from footfall.api.watch import plan_camera
from footfall.detection.networks.function import DetectorFunction, as_detector
from footfall.errors import FootfallError
from footfall.formats.collector import frame_columns
from footfall.formats.times import EPOCH_RANGE
from footfall.live.addresses import CameraAddress
from footfall.live.board import NumberBoard
from footfall.live.numbers import as_rows
from footfall.live.pushed_run import DetectionRun, PictureRun, PushedRun
from footfall.pipeline.config import configure
from footfall.pipeline.config_file import ConfigFile
from footfall.pipeline.detector_factory import choose_detector
from footfall.project import Project, SceneLike, Site, as_scene
from footfall.storage.database_rows import CameraRow

_PUSH = "Watcher.push"


class Watcher:
    """Takes one camera's frames, or another tracker's detections, and returns the messages that `watch` would send.

    It starts no thread, stores nothing, and keeps only the recent people. Arguments that are not listed are those of
    `watch` and `analyze`.

    Args:
        scene: The camera's zones.
        fps: The rate of the frames that are pushed. Without it, give each push its `time`.
        name: What messages call the camera, and its site.
        start: The clock time of time 0, unless the pushes have clock times. By default, the first push is now.
        size: The width and height of the picture that detections are on, where it is not the scene's.
        hours: The site's opening hours, such as "Mon-Sat 9-18".

    Example:
        >>> watcher = footfall.Watcher("zones.json", fps=10)  # doctest: +SKIP
        >>> for frame in frames:  # doctest: +SKIP
        ...     for message in watcher.push(frame):
        ...         print(message)
    """

    def __init__(
        self,
        scene: SceneLike | None = None,
        *,
        fps: float | None = None,
        name: str = "camera",
        start: str | datetime | None = None,
        timezone: str | None = None,
        size: PictureSize | None = None,
        classes: str | int | Sequence[str | int] | None = None,
        hours: str | None = None,
        alerts: Sequence[Mapping[str, Any]] = (),
        model: Models | None = None,
        detector: PathName | DetectorFunction | None = None,
        every_frame: bool = False,
        staff_after_minutes: float | None = None,
        preset: str | None = None,
        on_note: Callable[[str], None] | None = None,
    ) -> None:
        check_preset(preset)
        self._hints = as_hints(fps=fps, size=size, classes=classes, timezone=timezone)
        self._start, self._note = as_start(start, self._hints), on_note or logging.getLogger("footfall").warning
        given = {"model": model, "timezone": timezone, "staff_after_minutes": staff_after_minutes, "preset": preset}
        settings = configure(ConfigFile(), [{"name": name, "site": name}], given | {"alerts": alerts})
        factory = choose_detector(as_detector(detector), every_frame)
        self._plan = plan_camera(settings.cameras[0], as_scene(scene), CameraAddress("", "pushed"), factory)
        project = Project([self._plan.camera], [Site(name, hours)])
        self._board = NumberBoard([self._plan], project, settings.alerts, ConfigFile())
        self._run: PushedRun | None = None
        self._frames, self._origin, self._last = 0, 0.0, -math.inf  # the last two are in the caller's seconds

    def push(self, frame: Any, time: float | datetime | None = None) -> list[dict[str, Any]]:
        """Take the next frame, even if nobody is in it, and return the messages that follow, which are usually none.

        Args:
            frame: A picture, as a uint8 array of (height, width, 3) in BGR or of (height, width). Or else one frame's
                detections with tracker ids, as `Collector.push` takes them.
            time: Seconds, Unix time or a datetime, in place of a frame rate.
        """
        is_picture = isinstance(frame, np.ndarray) and (
            frame.ndim == 3 or (frame.dtype == np.uint8 and frame.ndim == 2)
        )
        if self._run and is_picture != isinstance(self._run.run, PictureRun):
            cause = (
                "it was given no picture, after pictures"
                if not is_picture
                else "it was given a picture, after detections"
            )
            raise FootfallError(_PUSH, cause, "Push only one kind, and skip a frame that could not be read")
        if is_picture and (frame.dtype != np.uint8 or frame.shape[2:] not in ((), (3,)) or not frame.size):
            cause = f"it was given an array of {frame.dtype} with shape {frame.shape}"
            raise FootfallError(_PUSH, cause, "Pass uint8 of shape (height, width, 3), in BGR as OpenCV reads it")
        given, size = (frame, frame.shape[1::-1]) if is_picture else frame_columns(frame, _PUSH)
        seconds = self._seconds(time)
        self._run = self._run or self._begin(frame if is_picture else None, size, seconds)
        self._frames, self._last = self._frames + 1, seconds
        return self._run.push(given, round(seconds - self._origin, 6))

    def close(self) -> list[dict[str, Any]]:
        """End whatever is going on, as when a stream stops, and return the last messages."""
        return self._run.close() if self._run else []

    @property
    def numbers(self) -> list[dict[str, Any]]:
        """The live numbers, as `watch` serves them: each with its `number`, what it is of, and its `value`."""
        return as_rows(self._board.readings)

    def _seconds(self, time: float | datetime | None) -> float:
        if isinstance(time, datetime):
            time = (time if time.tzinfo else time.replace(tzinfo=self._plan.timezone)).timestamp()
        elif time is None and self._hints.fps:
            time = self._frames / self._hints.fps
        elif time is None:
            raise FootfallError(_PUSH, "the frame has no time", "Give the Watcher its fps, or each push its time")
        if not isinstance(time, Real) or not abs(time) < EPOCH_RANGE[1]:
            raise FootfallError(_PUSH, f"{time!r} is not a time", "Give seconds, Unix time in seconds, or a datetime")
        if time < self._last:
            cause = f"its time is {self._last - time:g} s before the last frame's"
            raise FootfallError(_PUSH, cause, "Push frames in order, with times from a clock that never goes back")
        return float(time)

    def _begin(self, picture: Any, size: tuple[int, int] | None, seconds: float) -> PushedRun:
        plan = self._plan
        if picture is None and plan.action_models:
            fix = "Push the pictures, or leave the model out"
            raise FootfallError(_PUSH, "a model of body actions needs the video itself", fix)
        if seconds > EPOCH_RANGE[0]:
            epoch = self._origin = seconds
        else:
            epoch = self._start.timestamp() if self._start else unix_now() - seconds
        camera = CameraRow(plan.camera.name, epoch, plan.timezone.key, *size or (0, 0))
        if picture is not None:
            return PushedRun(PictureRun(plan, camera, picture), camera, self._board, self._note)
        run = DetectionRun(plan, camera, self._hints.size or size, self._hints.classes)
        return PushedRun(run, camera, self._board, self._note)
