"""Scripted days at a door with errors planted in them, and a user who audits them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from footfall.measures.audit.outcome import score_audit
from footfall.measures.audit.parameters import AUDIT
from footfall.measures.audit.sampling import draw_audit
from footfall.project import Camera, Project
from footfall.result import ACTIVITY_COLUMNS, Result
from footfall.scene.zones import Scene, Zone
from footfall.storage.audits import Tap
from footfall.types import Footage

HOUR = 3600
DOOR = Scene((Zone("door", "entrance", ((0, 0), (9, 0), (9, 9))),))
RUSHES = ((3 * HOUR, 3.5 * HOUR), (6.5 * HOUR, 7 * HOUR))


def result_with(rows, footage=None, scene=DOOR):
    """A result of one camera, `front`, from rows of a time and an activity. Other columns may be given as a frame."""
    footage = footage or [Footage("day.mp4", 0, 8 * HOUR, digest="d", camera="front")]
    if not isinstance(rows, pl.DataFrame):
        rows = pl.DataFrame(rows, {"time": pl.Float64, "activity": pl.String}, orient="row")
    usual = {"source": pl.lit(footage[0].name), "staff": False, "start": pl.col("time") - 2, "end": pl.col("time") + 2}
    rows = rows.with_columns(**{name: value for name, value in usual.items() if name not in rows})
    activities = pl.concat([ACTIVITY_COLUMNS.to_frame(), rows], how="diagonal_relaxed")
    cameras = [
        Camera(name, [one.name for one in footage if one.camera == name], scene, site=site)
        for name, site in dict.fromkeys((one.camera, one.site) for one in footage)
    ]
    return Result(activities, *[pl.DataFrame()] * 5, footage=tuple(footage), project=Project(cameras))


@dataclass
class Day:
    result: Result
    times: np.ndarray  # of the true crossings
    inward: np.ndarray
    accuracy: float


def scripted_day(seed, parties=800, errors=0.0, rush_errors=None, blind=(0, 0), rush_share=0.3):
    """Eight hours in which parties of one to three cross. Half of the errors are misses, and half false counts."""
    random = np.random.default_rng(seed)

    def arrivals(count):
        rush = np.array(RUSHES)[random.integers(2, size=count)]
        return np.where(
            random.random(count) < rush_share, random.uniform(*rush.T), random.uniform(9, 8 * HOUR - 9, count)
        )

    def error_rates(times):
        in_rush = np.any([(times > start) & (times < end) for start, end in RUSHES], axis=0)
        return np.where(in_rush, errors if rush_errors is None else rush_errors, errors) / 2

    def is_blind(times):
        return (times > blind[0]) & (times < blind[1])

    sizes = random.choice([1, 2, 3], parties, p=[0.65, 0.25, 0.1])
    times = np.repeat(arrivals(parties), sizes) + random.uniform(0, 2, sizes.sum())
    inward = np.repeat(random.random(parties) < 0.5, sizes)
    found = (random.random(len(times)) >= error_rates(times)) & ~is_blind(times)
    false = arrivals(len(times))
    false = false[(random.random(len(false)) < error_rates(false)) & ~is_blind(false)]
    at = np.append(times[found] + random.normal(0, 0.3, found.sum()), false)
    names = np.where(np.append(inward[found], random.random(len(false)) < 0.5), "entering", "exiting")
    result = result_with(pl.DataFrame({"time": at, "activity": names}))
    return Day(result, times, inward, found.sum() / (len(times) + len(false)))


def watched(audit, day, seed, count=AUDIT.stretches, speed=4):
    """The audit after a user has tapped its first stretches, each tap late by their own reaction, give or take."""
    random, stretches = np.random.default_rng(seed), list(audit.stretches)
    reaction = random.uniform(0.25, 0.7)
    for place, stretch in enumerate(stretches[:count]):
        shown = (day.times >= stretch.play_start) & (day.times < stretch.play_end)
        times = day.times[shown] + speed * reaction * random.lognormal(0, 0.3, shown.sum())
        taps = [
            Tap(direction="in" if inward else "out", time=min(time, stretch.play_end), speed=speed)
            for time, inward in zip(times, day.inward[shown], strict=True)
        ]
        stretches[place] = stretch.model_copy(update={"taps": tuple(taps)})
    return audit.model_copy(update={"stretches": tuple(stretches)})


def audits_of(day, draws):
    """A row of the accuracy and its interval for each of many audits of a day."""
    audits = (watched(draw_audit(day.result, "front", seed=seed), day, seed + draws) for seed in range(draws))
    return np.array([(one.accuracy, *one.interval) for one in map(partial(score_audit, day.result), audits)])


KINDS = {
    "no errors": {},
    "2% errors": {"errors": 0.02},
    "10% errors": {"errors": 0.1},
    "30% errors": {"errors": 0.3},
    "errors in the rushes": {"errors": 0.01, "rush_errors": 0.4},
    "a blind hour": {"blind": (4.2 * HOUR, 5.2 * HOUR)},
    "light traffic": {"parties": 60, "errors": 0.1},
}
