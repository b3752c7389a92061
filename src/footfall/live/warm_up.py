"""Compile or load every kernel before it is needed, so that the first person's news is not held up."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import av

from footfall.live.camera_run import CameraRun
from footfall.live.plan import Plan
from footfall.pipeline.detector_factory import choose_detector
from footfall.pipeline.run import Pipeline
from footfall.project import Camera
from footfall.scene.zones import Scene, Zone
from footfall.storage.database_rows import CameraRow, Changes
from footfall.video.shaper import FrameConverter
from footfall.video.synthetic.actors import Actor
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import HEIGHT, SCENE, WIDTH


def rehearse(plans: Sequence[Plan]) -> None:
    actors = [Actor.at(0, 60, 290).pass_by(1.3), Actor.at(0, 580, 330).pass_by(1.3)]
    scene = Scene((*SCENE.zones, Zone("side door", "entrance", ((0, 0), (9, 0)), True, (5, -5))), SCENE.size)
    of_tracks = {type(model): model for plan in plans for model in plan.pipeline.models}
    of_actions = {model.options.motion.rate: model for plan in plans for model in plan.action_models}
    factory, pipeline = choose_detector(None, every_frame=False), Pipeline(tuple(of_tracks.values()))
    plan = Plan(Camera("", scene=scene), pipeline, factory, ZoneInfo("UTC"), tuple(of_actions.values()))
    reviewer = CameraRun(plan, CameraRow("", 0.0, "UTC", WIDTH, HEIGHT))
    for time, picture in film(actors, 2, 8):
        decoded = av.VideoFrame.from_ndarray(picture, "bgr24")
        reviewer.push(frame := FrameConverter(decoded, WIDTH * HEIGHT // 4).frame(decoded, time))
        reviewer.analyser.actions.push(dict.fromkeys(of_actions, frame))
    reviewer.close(2, Changes())
