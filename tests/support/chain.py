"""A scripted chain of shops, as a tracker's daily files in metres and Unix times, and the truth about it."""

import json
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

ZONE, MONDAY = ZoneInfo("Europe/Lisbon"), date(2027, 3, 22)  # the clocks go forward on the first Sunday
OPENS, HOURS_S = time(9), 9 * 3600
DOOR = {
    "format_version": 1,
    "zones": [{"kind": "entrance", "name": "door", "line": [[-2, 0], [2, 0]], "inside": [0, 3]}],
}
TILL = {
    "format_version": 1,
    "zones": [{"kind": "queue", "name": "till", "polygon": [[-1, -1], [1, -1], [1, 1], [-1, 1]]}],
}
DOORS = {"leeds": ("front", "back"), "york": ("street",)}
PROJECT = """
timezone = "Europe/Lisbon"
out = "results"

[[sites]]
name = "leeds"
hours = "Mon-Sat 9-18"
sales = "leeds.csv"

[[sites]]
name = "york"
hours = "Mon-Sat 9-18"
sales = "york.csv"
""" + "".join(
    f'\n[[cameras]]\nname = "{name}"\nsite = "{site}"\nrecordings = "{name}"\nscene = "{scene}.json"\n'
    for name, site, scene in [
        ("front", "leeds", "door"), ("back", "leeds", "door"), ("street", "york", "door"), ("till", "york", "till"),
    ]
)  # fmt: skip


def opening(day):
    return datetime.combine(day, OPENS, ZONE).timestamp()


@dataclass
class Trade:
    """One site's day. Each visitor comes and goes by any door, and every second one buys."""

    came: np.ndarray
    went: np.ndarray
    by: np.ndarray  # (2, n): the numbers of those doors
    waits: np.ndarray

    @classmethod
    def on(cls, site, day, doors, people=100):
        random = np.random.default_rng([day.toordinal(), *site.encode()])
        people += 2 * random.integers(10)
        came = opening(day) + np.linspace(30, HOURS_S - 700, people) + random.uniform(0, 20, people)
        went = came + random.uniform(200, 640, people)
        return cls(came, went, random.integers(doors, size=(2, people)), random.integers(10, 60, people))

    @property
    def most_inside(self):
        return int(((self.came <= self.came[:, None]) & (self.went > self.came[:, None])).sum(axis=1).max())


def door_tracks(trade, door, day):
    """Those who use the door cross y = 0 at their time. Someone passes outside every two minutes."""
    steps = np.arange(-2.5, 2.6, 0.25)
    passers = opening(day) + np.arange(3, HOURS_S + 100, 120).clip(max=HOURS_S - 3)
    ways = [
        (trade.came[trade.by[0] == door], 0, 1.3, 0),
        (trade.went[trade.by[1] == door], 0, -1.3, 0),
        (passers, 1.3, 0, -2),
    ]
    parts = [
        pl.DataFrame({"at": times, "kind": kind})
        .join(pl.DataFrame({"step": steps}), how="cross", maintain_order="left")
        .select(
            "at",
            "kind",
            time=pl.col("at") + pl.col("step"),
            x=dx * pl.col("step") + kind - 0.5 * (kind < 2),
            y=y + dy * pl.col("step"),
        )
        for kind, (times, dx, dy, y) in enumerate(ways)
    ]
    return pl.concat(parts).select(pl.struct("at", "kind").rank("dense").alias("track_id"), "time", "x", "y")


def till_tracks(trade):
    """Each visitor is in the queue's square for their wait: they walk in, stand, and walk on."""
    parts = []
    for number, (came, wait) in enumerate(zip(trade.came, trade.waits, strict=True), 1):
        steps = np.arange(-3.1, wait + 3, 0.25)
        x = np.interp(steps, [-3.1, 0.8, wait - 0.8, wait + 3.1], [-4.875, 0, 0, 4.875])
        parts.append(pl.DataFrame({"track_id": number, "time": came + 60 + steps, "x": x, "y": 0.0}))
    return pl.concat(parts)


def write_tracks(folder, day, table, name="{}.csv"):
    folder.mkdir(parents=True, exist_ok=True)
    table.sort("time").write_csv(path := folder / name.format(day), float_precision=3)
    return path


def write_chain(folder, days, down=None):
    """Write the project and these days' files, and return the trade by site and day. Each file of sales is replaced.

    On the day that is `down`, the back door's tracker stops at one o'clock.
    """
    folder.mkdir(exist_ok=True)
    for name, text in {"door.json": json.dumps(DOOR), "till.json": json.dumps(TILL), "chain.toml": PROJECT}.items():
        (folder / name).write_text(text)
    truth = {(site, day): Trade.on(site, day, len(doors)) for site, doors in DOORS.items() for day in days}
    for (site, day), trade in truth.items():
        for number, door in enumerate(DOORS[site]):
            table = door_tracks(trade, number, day)
            stops = opening(day) + 4 * 3600 if (door, day) == ("back", down) else np.inf
            write_tracks(folder / door, day, table.filter(pl.col("time").max().over("track_id") < stops))
        if site == "york":
            write_tracks(folder / "till", day, till_tracks(trade))
    for site in DOORS:
        sold = [datetime.fromtimestamp(at + 150, ZONE) for day in days for at in truth[site, day].came[::2]]
        (folder / f"{site}.csv").write_text("time,amount\n" + "".join(f"{at:%F %T},12.50\n" for at in sold))
    return truth


def trading_days(first, count):
    """Days from the `first` after MONDAY, without Sundays."""
    return [day for step in range(first, first + count) if (day := MONDAY + timedelta(step)).weekday() < 6]
