"""Scripted people put through the live analysis second by second, with no video and no waiting."""

import math
from zoneinfo import ZoneInfo

import numpy as np

from footfall.live.activity_log import ActivityLog, PublishRules
from footfall.live.addresses import CameraAddress
from footfall.live.analyser import LiveAnalyser
from footfall.live.plan import CameraPlan
from footfall.pipeline.detector_factory import choose_detector
from footfall.pipeline.run import Pipeline
from footfall.project import Camera
from footfall.storage.database_rows import CameraRow, Changes
from footfall.tracking.postprocess import smooth_tracklet
from footfall.tracking.tracklets import TIME, Tracklet
from footfall.video.synthetic.actors import LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import HEIGHT, SCENE, WIDTH, person_height


def plan_for(scene=SCENE, models=()):
    return CameraPlan(
        Camera("door", scene=scene),
        CameraAddress("", "file"),
        Pipeline(models),
        choose_detector(None, False),
        ZoneInfo("UTC"),
    )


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
    return [Tracklet(part[:-1], appearance) for part in np.split(rows, np.searchsorted(rows[:, TIME], breaks))]


def boxes_at(actors, time, random=None):
    """One frame of another tracker: left, top, right, bottom and id of each actor who is in the picture."""
    rows = []
    for number, actor in enumerate(actors, 1):
        if actor.present(time):
            x, y = actor.place(time) + (random.normal(0, 1, 2) if random else np.zeros(2))
            tall = person_height(y)
            rows += [(x - tall / 6, y - tall, x + tall / 6, y, number)] if 0 < x < WIDTH else []
    return np.reshape(rows, (-1, 5))


def value_of(numbers, number, **labels):
    """The value of the one row of `Watcher.numbers` or /numbers that fits."""
    (row,) = [one for one in numbers if one["number"] == number and labels.items() <= one.items()]
    return row["value"]


def crowd(people, start=0):
    """One a second, in four lanes, each way in turn."""
    for n in range(people):
        walker = Actor.at(start + n, (LEFT, RIGHT)[n % 2], 260 + 25 * (n % 4)).dressed(
            (60 * (n % 5), 50 * (n % 6), 35 * (n % 7))
        )
        yield from tracklets_of(walker.pass_by(1.2), seed=n, rate=5)


class ScriptedRun:
    """A live run of scripted tracklets. Each of `messages` has the moment at which it was made added as "now"."""

    def __init__(self, plan=None, database=None, epoch=1.8e9):
        plan = plan or plan_for()
        self.camera, self.messages, self._database = CameraRow("door", epoch, "UTC", WIDTH, HEIGHT), [], database
        self._analyser, self._log = LiveAnalyser(plan, (WIDTH, HEIGHT)), ActivityLog(self.camera, PublishRules(plan))
        self.max_rows = 0

    def play(self, tracklets, step=1.0, until=None):
        """`tracklets` are in order of their start. It goes on until they are all final, or stops dead at `until`."""
        coming, present, now, last = iter(tracklets), [], self.camera.end, 0.0
        following = next(coming, None)
        while (following or now < last + 40) if until is None else now < until:
            now = self.camera.end = now + step
            while following and following.time[0] < now - 0.5:
                present.append(following)
                last, following = max(last, following.time[-1]), next(coming, None)
            self._analyser.window.open += [smooth_tracklet(one) for one in present if one.time[-1] < now - 0.7]
            present = [one for one in present if one.time[-1] >= now - 0.7]
            self.update([smooth_tracklet(Tracklet(one.rows[one.time <= now], one.appearance)) for one in present], now)
        return self

    def update(self, growing, now):
        people, changes = self._analyser.analyse(growing, now, now), Changes(seen=[(0.0, now)])
        self._log.update(people, now, changes)
        self.max_rows = max(self.max_rows, sum(len(person.track.observations) for person in people))
        self.messages += [message | {"now": now} for message in changes.messages]
        if self._database:
            changes.setup = self._analyser.setup
            self._database.save(self.camera, changes)

    def published(self, kind, *keys):
        found = [message for message in self.messages if message["type"] == kind]
        return [tuple(message[key] for key in keys) if keys[1:] else message[keys[0]] for message in found]
