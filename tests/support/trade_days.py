"""Made-up days of trade at the demo's shop front, as track files with the clock in their names."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

import footfall
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE
from support.scripted_sources import as_tracks

MONDAY = datetime(2027, 3, 1, 9)
LISBON = "Europe/Lisbon"


def _visit(*activities):
    actor = next(one for one in DEMO_ACTORS if tuple(name for name, _ in one.truth) == activities)
    return as_tracks([actor], rate=4).with_columns(pl.col("time") - pl.col("time").min())


VISITS = {
    "enters": _visit("entering"),
    "passes": _visit("passing"),
    "looks": _visit("browsing"),
    "exits": _visit("exiting"),
}


def write_recording(folder, start, seconds, visits):
    """`visits` are pairs of a kind and a second. A blip at each end stands for the footage's own start and end."""
    plan = pl.DataFrame(visits, {"kind": pl.String, "at": pl.Float64}, orient="row").with_row_index("person", 3)
    shapes = pl.concat(table.with_columns(kind=pl.lit(kind)) for kind, table in VISITS.items())
    rows = plan.join(shapes, "kind").select(
        track_id=pl.col("person").cast(pl.Int64), time=pl.col("time") + pl.col("at"), x="x", y="y"
    )
    blips = pl.DataFrame({"track_id": [1, 2], "time": [0.0, float(seconds)], "x": 5.0, "y": 5.0})
    folder.mkdir(parents=True, exist_ok=True)
    pl.concat([blips, rows]).write_csv(path := folder / f"door_{start:%Y%m%d_%H%M%S}.csv")
    return path


def steady_day(folder, opening, hours, entries_in_hour):
    """In each hour of the clock, so many enter and three times as many pass, evenly spread."""
    visits = []
    for hour in range(hours):
        count = 4 * entries_in_hour((opening + timedelta(hours=hour)).hour)
        times = 3600 * (hour + np.arange(count) / count) + 30
        visits += [("passes" if n % 4 else "enters", time) for n, time in enumerate(times.tolist())]
    return write_recording(folder, opening, 3600 * hours, visits)


def busy_at_noon(hour):
    return 12 if hour in (12, 13) else 2


def analysed_shops(folder):
    """The same trade from 9 to 17 on three days. York's camera lost Tuesday, and Wednesday's busy hours."""
    wednesday = MONDAY + timedelta(2)
    recordings = {
        "leeds": [(MONDAY + timedelta(day), 8) for day in range(3)],
        "york": [(MONDAY, 8), (wednesday, 3), (wednesday.replace(hour=14), 3)],
    }
    for name, spans in recordings.items():
        files = [steady_day(folder / "in" / name, start, hours, busy_at_noon) for start, hours in spans]
        footfall.analyze(files, scene=SCENE, timezone=LISBON, out=folder / name)
    return folder
