"""The demo's stage and cast: the shop front, and beside it a second door with a queue."""

from dataclasses import replace

import numpy as np

from footfall.scene.zones import Point, Zone
from footfall.types import Image
from footfall.video.synthetic.actors import BACK, LEFT, Actor, shoppers
from footfall.video.synthetic.stage import DOOR, HEIGHT, SCENE, THRESHOLD_ROW, backdrop

WIDE = 848
SIDE_DOOR = (600, 30, 700, THRESHOLD_ROW)
QUEUE_BOX = (610, 206, 825, 238)  # left, top, right and bottom of the floor
PLACES, QUEUE_ROW = (655, 710, 765), 220  # where the first, second and third in the queue stand
JOINING, SERVED, GIVING_UP = "joining the queue", "being served", "giving up"


def _corners(left: float, top: float, right: float, bottom: float) -> tuple[Point, ...]:
    return (left, top), (right, top), (right, bottom), (left, bottom)


SIDE_ENTRANCE = Zone("side door", "entrance", _corners(SIDE_DOOR[0], 100, *SIDE_DOOR[2:]))
QUEUE = Zone("collections", "queue", _corners(*QUEUE_BOX))
DEMO_SCENE = replace(SCENE, zones=(*SCENE.zones, SIDE_ENTRANCE, QUEUE), size=(WIDE, HEIGHT))


def demo_stage() -> Image:
    """Return the empty picture, as BGR."""
    return backdrop(WIDE, (DOOR, SIDE_DOOR))


def by_side_door(activity: str) -> str:
    return f"{activity} by the side door"


def _joins(time: float, place: int, stands_s: float) -> Actor:
    return Actor.at(time, WIDE - LEFT, QUEUE_ROW + 4).walk(PLACES[place], QUEUE_ROW).stand(stands_s)


def _waited(actor: Actor, outcome: str) -> Actor:
    """Return the actor with the times at which their feet come into the queue and leave it."""
    left, top, right, bottom = QUEUE_BOX
    times = np.arange(actor.waypoints[0][0], actor.waypoints[-1][0], 0.05).tolist()
    within = [time for time in times if left < actor.place(time)[0] < right and top < actor.place(time)[1] < bottom]
    entries = ((by_side_door(name), time) for name, time in actor.truth)
    passing = [("passing", (times[0] + times[-1]) / 2)] if outcome == GIVING_UP else []
    return replace(actor, truth=((JOINING, within[0]), (outcome, within[-1]), *entries, *passing))


DEMO_CAST = (
    *shoppers(WIDE),
    _waited(_joins(6, 0, 9).walk(650, BACK), SERVED).dressed((160, 120, 40), (50, 50, 50)),
    _waited(_joins(9, 1, 7.5).walk(PLACES[0], QUEUE_ROW, 0.6).stand(10).walk(650, BACK), SERVED).dressed((40, 40, 150)),
    _waited(_joins(12.5, 2, 5).walk(WIDE - LEFT, 250), GIVING_UP).dressed((60, 150, 150), (70, 45, 35), 0.96),
)
