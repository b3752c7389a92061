"""One camera's way from frames to rows and messages."""

import math
from collections.abc import Sequence
from dataclasses import replace

import av
import cv2

from footfall.live.activity_log import ActivityLog, PublishRules
from footfall.live.analyser import LiveAnalyser
from footfall.live.parameters import LIVE
from footfall.live.plan import CameraPlan
from footfall.pipeline.detector_factory import choose_detector
from footfall.pipeline.run import Pipeline
from footfall.pipeline.track_video import TrackingPipeline
from footfall.project import Camera
from footfall.scene.zones import Scene, Zone
from footfall.storage.database_rows import CameraRow, Changes, Setup
from footfall.types import Frame, Image
from footfall.video.converter import FrameConverter
from footfall.video.synthetic.actors import Actor
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import HEIGHT, SCENE, WIDTH


class CameraRun:
    """Tracks and analyses one camera. It reads no clock, so it runs as fast as it is fed."""

    def __init__(self, plan: CameraPlan, camera: CameraRow) -> None:
        self._plan, self._size = plan, (camera.width, camera.height)
        self.analyser, self._log = LiveAnalyser(plan, self._size), ActivityLog(camera, PublishRules(plan))
        self.tracking: TrackingPipeline | None = None  # None before the first frame of a recording
        self._setup: Setup | None = None
        self._view: Image | None = None

    def push(self, frame: Frame) -> None:
        """Detect and track the people in the next frame."""
        if self.tracking is None:
            self.tracking = TrackingPipeline(self._plan.factory, self._size, self._plan.blur, LIVE.max_tracklet_s)
        self.analyser.window.open += self.tracking.push(frame)

    def update(self, now: float, changes: Changes) -> None:
        """Analyse the recent people, and add to `changes`. `now` runs on while the camera is silent."""
        if tracking := self.tracking:
            people = self.analyser.analyse(tracking.peek(), now, tracking.tracked_until)
            self._log.update(people, now, changes)
            changes.unreliable += tracking.detector.conditions.take_unreliable()
        self._add_setup_and_view(changes)

    def close(self, end: float, changes: Changes) -> None:
        """Make everyone final, as at the end of a recording. The next frame begins another."""
        if tracking := self.tracking:
            self.analyser.window.open += tracking.flush()
            self.analyser.window.cut(end)  # a frozen picture is known only afterwards
            self._log.update(self.analyser.analyse([], end, math.inf), end, changes, closing=True)
            changes.unreliable += tracking.detector.conditions.unreliable(end)
        self._add_setup_and_view(changes)
        self.tracking = None

    def _add_setup_and_view(self, changes: Changes) -> None:
        if (setup := self.analyser.setup) != self._setup:
            changes.setup = self._setup = setup
        view = self.tracking.detector.view.picture if self.tracking else None
        if view is not None and view is not self._view:  # it is taken again until nobody is in it
            changes.view, self._view = cv2.imencode(".jpg", view)[1].tobytes(), view


def warm_up(plans: Sequence[CameraPlan]) -> None:
    """Compile or load every kernel on a synthetic clip, so that the first real message is not held up."""
    actors = [Actor.at(0, 60, 290).pass_by(1.3), Actor.at(0, 580, 330).pass_by(1.3)]
    scene = Scene((*SCENE.zones, Zone("side door", "entrance", ((0, 0), (9, 0)), True, (5, -5))), SCENE.size)
    of_tracks = {type(model): model for plan in plans for model in plan.pipeline.models}
    of_actions = {model.options.motion.rate: model for plan in plans for model in plan.action_models}
    factory, pipeline = choose_detector(None, every_frame=False), Pipeline(tuple(of_tracks.values()))
    plan = replace(plans[0], camera=Camera("", scene=scene), pipeline=pipeline, factory=factory, blur=True)
    run = CameraRun(replace(plan, action_models=tuple(of_actions.values())), CameraRow("", 0.0, "UTC", WIDTH, HEIGHT))
    for time, picture in film(actors, 2, 8):
        decoded = av.VideoFrame.from_ndarray(picture, "bgr24")
        run.push(frame := FrameConverter(decoded, WIDTH * HEIGHT // 4).frame(decoded, time))
        run.analyser.queue_action_frames(dict.fromkeys(of_actions, frame))
    run.close(2, Changes())
