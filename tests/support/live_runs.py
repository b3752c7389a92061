"""Scripted people put through the live analysis second by second, with no video and no waiting."""

import math
from zoneinfo import ZoneInfo

import numpy as np

from footfall.live.activity_log import ActivityLog
from footfall.live.analyser import LiveAnalyser
from footfall.live.decisions import Rules
from footfall.live.plan import Plan
from footfall.pipeline.detector_factory import choose_detector
from footfall.pipeline.run import Pipeline
from footfall.project import Camera
from footfall.storage.database_rows import CameraRow, Changes
from footfall.tracking.postprocess import smooth_tracklet
from footfall.tracking.tracklets import Tracklet
from footfall.video.synthetic.actors import Actor
from footfall.video.synthetic.scripts import LEFT, RIGHT
from footfall.video.synthetic.stage import HEIGHT, SCENE, WIDTH, person_height


def plan_for(scene=SCENE, models=()):
    return Plan(Camera("door", scene=scene), Pipeline(models), choose_detector(None, False), ZoneInfo("UTC"))


def tracklets_of(actor, jitter=0.5, breaks=(), seed=0, rate=10):
    """What the tracker would make of someone. It loses them for a moment at each of `breaks`."""
    times, xs, ys = np.array(actor.waypoints).T
    time = np.arange(math.ceil(times[0] * rate), times[-1] * rate) / rate
    x, y = np.random.default_rng(seed).normal([np.interp(time, times, path) for path in (xs, ys)], jitter)
    tall = person_height(y)
    rows = np.column_stack([time, x - tall / 6, y - tall, x + tall / 6, y, x, y, np.ones((len(time), 2))])[
        (x > 0) & (x < WIDTH)
    ]
    appearance = np.array([*actor.shirt, *actor.trousers]) / 50
    return [Tracklet(part[:-1], appearance) for part in np.split(rows, np.searchsorted(rows[:, 0], breaks))]


def crowd(people, start=0):
    """One a second, in four lanes, each way in turn."""
    for n in range(people):
        walker = Actor.at(start + n, (LEFT, RIGHT)[n % 2], 260 + 25 * (n % 4)).dressed(
            (60 * (n % 5), 50 * (n % 6), 35 * (n % 7))
        )
        yield from tracklets_of(walker.pass_by(1.2), seed=n, rate=5)


class Rehearsal:
    """Each of `messages` has the moment at which it was made added as "now"."""

    def __init__(self, plan=None, database=None, epoch=1.8e9):
        plan = plan or plan_for()
        self.camera, self.messages, self._database = CameraRow("door", epoch, "UTC", WIDTH, HEIGHT), [], database
        self._analyser, self._log = LiveAnalyser(plan, (WIDTH, HEIGHT)), ActivityLog(self.camera, Rules(plan))
        self.most_rows = 0

    def play(self, tracklets, step=1.0, until=None):
        """`tracklets` are in order of their start. It goes on until they are all settled, or stops dead at `until`."""
        coming, present, now, last = iter(tracklets), [], self.camera.end, 0.0
        following = next(coming, None)
        while (following or now < last + 40) if until is None else now < until:
            now = self.camera.end = now + step
            while following and following.rows[0, 0] < now - 0.5:
                present.append(following)
                last, following = max(last, following.rows[-1, 0]), next(coming, None)
            self._analyser.window.add([smooth_tracklet(one) for one in present if one.rows[-1, 0] < now - 0.7])
            present = [one for one in present if one.rows[-1, 0] >= now - 0.7]
            self.review(
                [smooth_tracklet(Tracklet(one.rows[one.rows[:, 0] <= now], one.appearance)) for one in present], now
            )
        return self

    def review(self, unended, now):
        visits, changes = self._analyser.analyse(unended, now, now), Changes(seen=[(0.0, now)])
        self._log.enter(visits, now, changes)
        self.most_rows = max(self.most_rows, sum(len(visit.person.observations) for visit in visits))
        self.messages += [message | {"now": now} for message in changes.messages]
        if self._database:
            changes.setup = self._analyser.setup
            self._database.save(self.camera, changes)

    def told(self, kind, *keys):
        found = [message for message in self.messages if message["type"] == kind]
        return [tuple(message[key] for key in keys) if keys[1:] else message[keys[0]] for message in found]
