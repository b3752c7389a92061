"""Compile or load every kernel before it is needed, so that the first person's news is not held up."""

from zoneinfo import ZoneInfo

import av

from footfall.engine.finders import choose_finder
from footfall.live.plans import Plan
from footfall.live.reviewing import Reviewer
from footfall.scene.zones import Scene, Zone
from footfall.storage.database_rows import CameraRow, Changes
from footfall.synthetic.actors import Actor
from footfall.synthetic.film import film
from footfall.synthetic.stage import HEIGHT, SCENE, WIDTH
from footfall.video.shaping import Shaper


def rehearse() -> None:
    actors = [Actor.at(0, 60, 290).pass_by(1.3), Actor.at(0, 580, 330).pass_by(1.3)]
    scene = Scene((*SCENE.zones, Zone("side door", "entrance", ((0, 0), (9, 0)), True, (5, -5))), SCENE.size)
    plan = Plan(choose_finder(None, every_frame=False), scene, ZoneInfo("UTC"))
    reviewer = Reviewer(plan, CameraRow("", 0.0, "UTC", WIDTH, HEIGHT))
    for time, picture in film(actors, 2, 8):
        decoded = av.VideoFrame.from_ndarray(picture, "bgr24")
        reviewer.push(Shaper(decoded, WIDTH * HEIGHT // 4).frame(decoded, time))
    reviewer.close(2, Changes())
