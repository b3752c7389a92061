"""A scripted queue, in metres. People come from the left and move up along y = 0 to tills at x = 0."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

WALK, SPACING = 1.3, 0.7  # m/s, and m between people in the queue
AREA = [[-7.5, -1.1], [0.5, -1.1], [0.5, 1.1], [-7.5, 1.1]]


@dataclass
class Walker:
    waypoints: list = field(default_factory=list)  # time, x, y
    waits: bool = False
    gives_up: bool = False

    @classmethod
    def at(cls, time, x, y):
        return cls([(time, x, y)])

    @property
    def now(self):
        return self.waypoints[-1][0]

    def go(self, x, y, speed=WALK):
        time, *place = self.waypoints[-1]
        self.waypoints.append((time + np.hypot(x - place[0], y - place[1]) / speed + 1e-6, x, y))
        return self

    def stand(self, seconds):
        time, x, y = self.waypoints[-1]
        self.waypoints.append((time + max(seconds, 1e-6), x, y))
        return self

    def places(self, times):
        moments, xs, ys = zip(*self.waypoints, strict=True)
        return np.column_stack([np.interp(times, moments, xs), np.interp(times, moments, ys)])

    def stay(self):
        """When they come into AREA and when they leave it."""
        times = np.arange(self.waypoints[0][0], self.now, 0.01)
        places = self.places(times)
        return tuple(times[((places > AREA[0]) & (places < AREA[2])).all(axis=1)][[0, -1]])


def shoppers(people=20, every=25, service=(15, 40), tills=1, shuffle=0.6, give_up=(), seed=0):
    """People who are served in turn. Those whose numbers are in `give_up` go after 6 s, if they are not at a till."""
    random, found, starts, free = np.random.default_rng(seed), [], [], [0.0] * tills
    for number, arrival in enumerate(np.cumsum(random.uniform(0.4, 1.6, people) * every)):
        ahead = [start for start in starts if start > arrival + 6]  # when each of them gets to a till
        walker, till = Walker.at(arrival, -10, 0), int(np.argmin(free))
        walker.waits = True
        found.append(walker)
        if free[till] > arrival + 8:
            walker.go(-SPACING * (len(ahead) + 1.3), 0)
            if number in give_up and free[till] > walker.now + 10:
                walker.stand(6).go(walker.waypoints[-1][1], 4).gives_up = True
                continue
            for place, start in zip(range(len(ahead), 0, -1), ahead, strict=True):
                walker.stand(start - walker.now).go(-SPACING * (place + 0.3), 0, shuffle)
            walker.stand(free[till] - walker.now)
        starts.append(walker.now)
        walker.go(0, 1.4 * till - 0.7 * (tills - 1)).stand(random.uniform(*service))
        free[till] = walker.now
        walker.go(3, walker.waypoints[-1][2])
    return found


def walkers_through(times):
    """People who cut across the queue or walk along it, at 0.7 to 1.5 m/s."""
    ways = [((-3, -4), (-4, 4)), ((-10, 0.8), (3, 0.8)), ((-6, 4), (-6, -4))]
    speeds = np.linspace(0.7, 1.5, len(times))
    return [Walker.at(time, *ways[n % 3][0]).go(*ways[n % 3][1], speeds[n]) for n, time in enumerate(times)]


def on_picture(places):
    """Return the feet and the heights, in pixels, of people seen by a camera 4 m up and 12 m from the queue."""
    x, y = np.asarray(places, float).T
    scale = 800 / (12 + y)
    return np.column_stack([960 + (x + 3.5) * scale, 300 + 4 * scale]), 1.7 * scale


def queue_scene(boxes=False):
    polygon = on_picture(AREA)[0].tolist() if boxes else AREA
    return {"format_version": 1, "zones": [{"kind": "queue", "name": "till", "polygon": polygon}]}


def queue_tracks(walkers, rate=10, jitter=0.0, boxes=False, seed=0):
    """Return points in metres, or boxes in pixels. `jitter` is in metres, across the camera's view."""
    random, tables = np.random.default_rng(seed), []
    for number, walker in enumerate(walkers, 1):
        times = np.arange(np.ceil(walker.waypoints[0][0] * rate), walker.now * rate) / rate
        places, noise = walker.places(times), random.normal(0, jitter, (len(times), 2))
        if boxes:
            feet, height = on_picture(places)
            x, y = (feet + noise * height[:, None] / 1.7).T
            columns = {"left": x - height / 6, "top": y - height, "right": x + height / 6, "bottom": y}
        else:
            columns = dict(zip("xy", (places + noise).T, strict=True))
        tables.append(pl.DataFrame({"track_id": number, "time": times, **columns}))
    return pl.concat(tables)
